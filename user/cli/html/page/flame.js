// SPDX-License-Identifier: GPL-2.0
// The flame graph, with its root at the top.

/** Of the width in view; narrower frames appear on zooming in. */
const NARROWEST_FRAME = 0.002;
/** The graph ends just below the last frame this wide, so thin towers do not stretch it. */
const NOTABLE_FRAME = 0.04;

/**
 * @typedef {object} Colouring
 * @property {string} name
 * @property {string} explanation
 * @property {(frame: Frame) => number} width
 * @property {(frame: Frame, baseline: Frame | undefined) => number} warmth from -1 to 1
 */

/** @type {(frame: Frame) => number} */
const hotShare = frame => frame.hot / (frame.hot + frame.cold);

/** @type {Colouring[]} */
const COLOURINGS = [{
	name: "hot and cold",
	explanation: "Width is bytes held. Red is all touched in a window, blue is all untouched.",
	width: frame => frame.hot + frame.cold,
	warmth: frame => 2 * hotShare(frame) - 1,
}, {
	name: "hot",
	explanation: "Width is bytes touched in a window. The deeper the red, the more of what is held is touched.",
	width: frame => frame.hot,
	warmth: frame => 0.2 + 0.8 * hotShare(frame),
}, {
	name: "cold",
	explanation: "Width is bytes held but not touched in a window. The deeper the blue, the more of what is held is cold.",
	width: frame => frame.cold,
	warmth: frame => 0.8 * hotShare(frame) - 1,
}];

/** @type {Colouring} */
const BY_CHANGE = {
	name: "change from A",
	explanation: "Width is bytes touched in B's first run. Red is more than in A's first run and blue is less, noise included.",
	width: frame => frame.hot,
	warmth: (frame, baseline) => baseline ? Math.max(-1, Math.min(1, 2 * (frame.hot / baseline.hot - 1))) : 1,
};

/** @type {Colouring} */
const BY_ALLOCATION = {
	name: "allocated",
	explanation: "Width is bytes allocated over the whole run. What was touched is not known: that needs the module, and exact windows.",
	width: frame => frame.hot,
	warmth: () => 0.4,
};

/**
 * @param {Flames} flames
 * @param {FlameLevel} level
 * @returns {Frame}
 */
function growTree(flames, level) {
	/** @type {(name: string) => Frame} */
	const sprout = name => ({ name, hot: 0, cold: 0, children: new Map() });
	const root = sprout("all");

	for (const [number, hot, cold] of level.rows) {
		const name = flames.names[number];
		let frame = root;

		root.hot += hot;
		root.cold += cold;
		for (const part of flames.has_stacks ? name.split(";") : [name]) {
			const child = frame.children.get(part) || sprout(part);

			frame.children.set(part, child);
			frame = child;
			frame.hot += hot;
			frame.cold += cold;
		}
	}
	return root;
}

/**
 * @param {Frame} frame
 * @param {FlameLevel} level
 * @param {Frame | undefined} baseline
 * @returns {string[]}
 */
function describeFrame(frame, level, baseline) {
	if (level.allocated)
		return [frame.name, `${formatBytes(frame.hot)} allocated`];
	return [
		frame.name,
		`${level.mark}${formatBytes(frame.hot)} touched, ${formatBytes(frame.cold)} cold`,
		...baseline ? [`in A: ${formatBytes(baseline.hot)} touched`] : [],
	];
}

/**
 * The callers of the frame in focus, at full width, and all that it calls.
 * @param {{ root: Frame, baseline: Frame | undefined, level: FlameLevel, colouring: Colouring }} view
 * @param {string[]} focus the names that lead to it from the root
 * @param {(focus: string[]) => void} zoom
 * @returns {Block[]}
 */
function layOut({ root, baseline, level, colouring }, focus, zoom) {
	/** @type {Block[]} */
	const blocks = [];
	/** @type {(frame: Frame, other: Frame | undefined, path: string[], left: number, width: number) => void} */
	const place = (frame, other, path, left, width) => {
		const warmth = colouring.warmth(frame, other);
		const inFocus = frame.children.get(focus[path.length]);

		blocks.push({
			x: [left, left + width],
			y: path.length,
			colour: shade(warmth < 0 ? COLD : HOT, Math.abs(warmth)),
			light: Math.abs(warmth) > 0.7,
			label: `${frame.name.replace(/^\/.*\//, "")}  ${formatBytes(colouring.width(frame))}`,
			tip: () => describeFrame(frame, level, other),
			choose: () => zoom(path),
		});
		const zoomed = inFocus && colouring.width(inFocus) > 0 ? inFocus : null;
		const children = zoomed ? [zoomed] : [...frame.children.values()];

		for (const child of children.sort((a, b) => a.name.localeCompare(b.name))) {
			const share = zoomed ? 1 : width * colouring.width(child) / colouring.width(frame);

			if (share >= NARROWEST_FRAME)
				place(child, other && other.children.get(child.name), [...path, child.name], left, share);
			left += share;
		}
	};

	if (colouring.width(root))
		place(root, baseline, [], 0, 1);
	const depth = blocks.reduce((most, { x, y }) =>
		x[1] - x[0] < NOTABLE_FRAME ? most : Math.max(most, y), 0);

	return blocks.filter(block => block.y <= depth + 2);
}

/**
 * @param {HTMLElement} parent
 * @param {Flames} flames
 * @param {Flames | undefined} other A's, if these are B's
 */
function addFlame(parent, flames, other) {
	if (!flames.levels.length)
		return;
	const title = flames.has_stacks ? "Memory by stack" : "Memory by mapping";
	const section = addSection(parent, "flame", title, "");
	const colourings = flames.levels[0].allocated ? [BY_ALLOCATION] :
		[...COLOURINGS, ...other ? [BY_CHANGE] : []];
	const windows = flames.levels.map(each =>
		each.level === TOTAL_LEVEL ? "the whole run" : `${each.window} (level ${each.level})`);
	const body = make("div", "");
	let level = flames.levels.find(each => each.level === flames.level) || flames.levels[0];
	let colouring = colourings[0];
	/** @type {string[]} */
	let focus = [];

	const draw = () => {
		const twin = other && other.levels.find(each =>
			each.window === level.window && each.allocated === level.allocated);
		const baseline = other && twin && growTree(other, twin);
		const comparable = baseline || colouring !== BY_CHANGE;
		const root = growTree(flames, level);
		const blocks = comparable ? layOut({ root, baseline, level, colouring }, focus, path => {
			focus = path;
			draw();
		}) : [];

		clearCharts(body);
		body.append(make("p", "quiet", blocks.length ?
			`${colouring.explanation} ${flames.has_stacks ? "Click a frame to zoom in and see deeper, or the top one to zoom out." : "Record with --stacks to see whose memory it is."}` :
			"There is nothing to draw in this window."));
		if (blocks.length)
			addBlocks(body, title, blocks, {
				rows: 1 + blocks.reduce((most, block) => Math.max(most, block.y), 0),
				rowHeight: 18, outlined: true, x: { display: false, min: 0, max: 1 },
			});
	};

	section.append(make("div", "controls",
		makePicker("Window", windows, flames.levels.indexOf(level), index => {
			level = flames.levels[index];
			draw();
		}),
		makePicker("Colour", colourings.map(each => each.name), 0, index => {
			colouring = colourings[index];
			draw();
		})), body);
	draw();
}
