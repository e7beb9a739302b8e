// SPDX-License-Identifier: GPL-2.0
// Names come from a target, so they enter the page as text nodes only.

const TOTAL_LEVEL = 7;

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
 * @param {string} explanation
 * @returns {HTMLElement}
 */
function addSection(parent, id, title, explanation) {
	const section = make("section", "", make("h2", "", title));

	if (explanation)
		section.append(make("p", "quiet", explanation));
	section.id = id;
	return parent.appendChild(section);
}

/**
 * @param {string[]} sentences
 * @param {string} className
 * @returns {HTMLElement}
 */
function makeList(sentences, className) {
	return make("ul", className, ...sentences.map(line => make("li", "", line)));
}

/**
 * @param {string} label
 * @param {string[]} choices
 * @param {number} chosen
 * @param {(index: number) => void} choose
 * @returns {HTMLElement}
 */
function makePicker(label, choices, chosen, choose) {
	const select = make("select", "", ...choices.map(text => new Option(text)));

	select.selectedIndex = chosen;
	select.onchange = () => choose(select.selectedIndex);
	return make("label", "", label, select);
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
	const rest = items.slice(few);

	items.slice(0, few).forEach(show);
	if (!rest.length)
		return;
	const button = make("button", "", `Show more (${rest.length} left)`);

	button.onclick = () => {
		button.remove();
		showSome(parent, rest, 2 * few, show);
	};
	parent.after(button);
}

/**
 * @param {number} amount
 * @param {number} factor
 * @param {string[]} units
 * @returns {string}
 */
function inUnits(amount, factor, units) {
	let unit = 0;

	for (; amount >= factor && unit < units.length - 1; unit++)
		amount /= factor;
	return `${amount < 1000 ? +amount.toPrecision(3) : Math.round(amount)} ${units[unit]}`;
}

/** @type {(bytes: number) => string} */
const formatBytes = bytes => inUnits(bytes, 1024, ["B", "KiB", "MiB", "GiB", "TiB"]);

/** @type {(ns: number) => string} */
const formatTime = ns => inUnits(ns, 1000, ["ns", "\u00b5s", "ms", "s"]);

/** @type {(count: number) => string} */
const formatCount = count => Math.round(count).toLocaleString("en");

/** @type {(path: string) => string} */
const baseName = path => path.slice(path.lastIndexOf("/") + 1);

/** @type {(file: string | null, line: number | null) => string} */
const formatPlace = (file, line) => file ? baseName(file) + (line ? `:${line}` : "") : "";
