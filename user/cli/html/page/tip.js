// SPDX-License-Identifier: GPL-2.0
// The one tooltip, for the pointer, a finger and the keyboard alike.

const TIP_GAP = 14;
const tip = make("div", "tip");

tip.setAttribute("role", "status");
tip.hidden = true;

/**
 * @param {string[]} lines the first is its title
 * @param {number} x
 * @param {number} y both in the viewport
 */
function showTip([title, ...lines], x, y) {
	const room = document.documentElement.clientWidth;

	tip.replaceChildren(make("strong", "", title), ...lines.map(line => make("div", "", line)));
	tip.hidden = false;
	tip.style.left = "0";
	// Above, where no finger hides it.
	const top = y - tip.offsetHeight - TIP_GAP;

	tip.style.left = `${clamp(x + TIP_GAP, 0, Math.max(0, room - tip.offsetWidth - 4))}px`;
	tip.style.top = `${scrollY + (top < 0 ? y + 2 * TIP_GAP : top)}px`;
}

function hideTip() {
	tip.hidden = true;
}

/**
 * @param {HTMLElement} element
 * @param {(event: PointerEvent) => string[] | null} describe
 */
function tipOnPointer(element, describe) {
	/** @param {PointerEvent} event */
	const show = event => {
		const lines = describe(event);

		if (lines)
			showTip(lines, event.clientX, event.clientY);
		else
			hideTip();
	};

	element.addEventListener("pointermove", show);
	element.addEventListener("pointerdown", show);
	element.addEventListener("pointercancel", hideTip);
	element.addEventListener("blur", hideTip);
	// A finger leaves as it lifts, which is when the tip is read.
	element.addEventListener("pointerleave", event => event.pointerType === "touch" || hideTip());
}

/** @type {Record<string, [across: number, down: number] | undefined>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/**
 * Makes it a stop of the Tab key.
 * @param {HTMLElement} element
 * @param {(across: number, down: number, event: KeyboardEvent) => void} move ten times as far with Shift
 */
function onArrows(element, move) {
	element.tabIndex = 0;
	element.addEventListener("keydown", event => {
		const arrow = ARROWS[event.key], steps = event.shiftKey ? 10 : 1;

		// With those, an arrow is the browser's Back.
		if (!arrow || event.altKey || event.metaKey)
			return;
		event.preventDefault();
		move(steps * arrow[0], steps * arrow[1], event);
	});
}
