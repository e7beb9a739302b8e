// SPDX-License-Identifier: GPL-2.0
// Names come from a target, so they enter the page as text nodes only.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {...(Node | string)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function make(tag, className, ...children) {
	const element = document.createElement(tag);

	if (className)
		element.className = className;
	element.append(...children);
	return element;
}

/**
 * @param {HTMLElement} parent
 * @param {string} id
 * @param {string} title
 * @param {string} scope which part of the run it is of, unless it follows the stretch
 * @returns {HTMLElement}
 */
function addSection(parent, id, title, scope = "") {
	const section = make("section", "", make("h2", "", title, ...scope ? [" ", makeBadge(scope)] : []));

	section.id = id;
	return parent.appendChild(section);
}

/** @type {(text: string) => HTMLElement} */
const makeBadge = text => make("span", "badge", text);

/** @type {(parent: HTMLElement, text?: string) => HTMLElement} */
const addRemark = (parent, text = "") => parent.appendChild(make("p", "quiet", text));

/** @type {(sentences: string[], className: string) => HTMLElement} */
const makeList = (sentences, className) =>
	make("ul", className, ...sentences.map(line => make("li", "", line)));

/** @type {(text: string) => HTMLElement} */
const makeNumber = text => make("td", "number", text);

/** @type {(names: string[], numbers: string[]) => HTMLTableRowElement} */
const makeHeadings = (names, numbers) => make("tr", "",
	...names.map(text => make("th", "", text)), ...numbers.map(text => make("th", "number", text)));

/**
 * @param {string} label
 * @param {() => void} press
 * @returns {HTMLButtonElement}
 */
function makeButton(label, press) {
	const button = make("button", "", label);

	button.onclick = press;
	return button;
}

/**
 * @param {HTMLElement} parent
 * @param {string} label
 * @param {(value: string) => void} choose
 * @returns {(choices: [value: string, text: string][], chosen: string) => void} to fill it
 */
function addPicker(parent, label, choose) {
	const select = make("select", "");

	select.onchange = () => choose(select.value);
	parent.append(make("label", "", make("span", "", label), select));
	return (choices, chosen) => {
		select.replaceChildren(...choices.map(([value, text]) => new Option(text, value)));
		select.value = chosen;
	};
}

/**
 * Buttons of which one is pressed.
 * @param {HTMLElement} parent
 * @param {string} label
 * @param {[value: string, text: string][]} choices
 * @param {(value: string) => void} choose
 * @returns {(chosen: string) => void} to show which
 */
function addSwitch(parent, label, choices, choose) {
	const buttons = choices.map(([value, text]) => makeButton(text, () => choose(value)));
	const group = parent.appendChild(make("div", "switch", ...buttons));

	group.setAttribute("role", "group");
	group.setAttribute("aria-label", label);
	return chosen => buttons.forEach((button, i) =>
		button.setAttribute("aria-pressed", String(choices[i][0] === chosen)));
}

/**
 * Shows the first few items, and puts a button for more after the parent.
 * @template Item
 * @param {HTMLElement} parent
 * @param {Item[]} items
 * @param {number} few
 * @param {(item: Item) => void} show
 */
function showSome(parent, items, few, show) {
	let shown = 0;
	const showMore = () => {
		items.slice(shown, 2 * shown + few).forEach(show);
		shown = 2 * shown + few;
		button.textContent = `Show more (${formatCount(items.length - shown)} left)`;
		if (shown >= items.length)
			button.remove();
	};
	const button = makeButton("", showMore);

	button.className = "more";
	parent.after(button);
	showMore();
}

/**
 * @param {HTMLElement} element
 * @param {number} left
 * @param {number} width both are shares of its parent's width
 */
function placeAcross(element, left, width) {
	element.style.left = `${100 * left}%`;
	element.style.width = `${100 * width}%`;
}

/** @type {(value: number, low: number, high: number) => number} */
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
