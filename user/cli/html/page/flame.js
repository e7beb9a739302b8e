// SPDX-License-Identifier: GPL-2.0
// The flame graph, with its root at the top. Debian has no library for one.

/** Of the width in view; narrower frames appear on zooming in. */
const NARROWEST_FRAME = 0.003;
/** The graph ends just below the last frame this wide, so thin towers do not stretch it. */
const NOTABLE_FRAME = 0.04;
const LEAST_LABEL_PIXELS = 36;

/**
 * @typedef {object} Block
 * @property {Branch[]} path from the root to its own branch
 * @property {Branch | undefined} other its twin in A
 * @property {number} left
 * @property {number} width
 */

/**
 * @param {Branch[]} focus which is drawn at full width, with all that it calls
 * @param {Branch | undefined} baseline
 * @param {Measure} measure
 * @returns {Block[][]} by depth
 */
function layOut(focus, baseline, measure) {
	/** @type {Block[][]} */
	const rows = [];
	/** @type {(block: Block) => void} */
	const place = block => {
		const { path, other, width } = block, branch = path[path.length - 1];
		const children = focus[path.length] ? [focus[path.length]] : branch.children();
		const twins = new Map(other ? other.children().map(twin => [twin.name, twin]) : []);
		let { left } = block;

		(rows[path.length - 1] = rows[path.length - 1] || []).push(block);
		for (const child of children.sort((a, b) => measure.width(b) - measure.width(a))) {
			const share = focus[path.length] ? 1 : width * measure.width(child) / measure.width(branch);

			if (share >= NARROWEST_FRAME)
				place({ path: [...path, child], other: twins.get(child.name), left, width: share });
			left += share;
		}
	};

	place({ path: [focus[0]], other: baseline, left: 0, width: 1 });
	return rows.slice(0, 2 + rows.filter(row => row.some(block => block.width >= NOTABLE_FRAME)).length);
}

/**
 * The root has no figures: a sum of means would be a second answer beside the medians above.
 * @param {Block} block
 * @param {FlameView} view
 * @returns {string[]}
 */
function describeBlock({ path, other }, { owners, measure }) {
	const branch = path[path.length - 1], place = owners.frames.places[branch.frames[0]] || "";
	const share = formatPercent(100 * measure.width(branch) / measure.width(path[0]));

	if (path.length === 1)
		return [branch.name];
	return [
		branch.name,
		...place.startsWith("/") ? [place] : [],
		...owners.tables.length ? [describeUsage(branch)] : [],
		...branch.allocated.bytes ? [`${formatFigure(branch.allocated)} allocated in the whole run`] : [],
		...other ? [`in A: ${describeUsage(other)}`] : [],
		`${share} of the graph` + (branch.rows.length > 1 ? `, in ${formatCount(branch.rows.length)} stacks` : ""),
	];
}

/**
 * @param {Block} block
 * @param {FlameView} view
 * @returns {HTMLElement}
 */
function makeBlock(block, view) {
	const { path, other, left, width } = block, branch = path[path.length - 1];
	const element = makeButton("", () => changeView({ zoom: path.slice(1).map(keyOf).join(".") }));

	element.append(make("span", "", branch.name),
		make("small", "", path.length > 1 ? view.measure.label(branch) : ""));
	element.className = width * innerWidth < LEAST_LABEL_PIXELS ? "block unlabelled" : "block";
	element.tabIndex = -1;
	element.style.background = view.measure.colour(branch, other);
	if (view.search)
		element.classList.add(branch.frames.some(view.matches) ? "found" : "faded");
	placeAcross(element, left, width);
	tipOnPointer(element, () => describeBlock(block, view));
	element.addEventListener("focus", () => {
		const { x, y } = element.getBoundingClientRect();

		if (element.matches(":focus-visible"))
			showTip(describeBlock(block, view), x, y);
	});
	return element;
}

/**
 * @param {HTMLElement} parent
 * @param {FlameView} view
 * @param {boolean} takesFocus
 */
function drawFlame(parent, view, takesFocus) {
	const rows = layOut(view.focus, view.baseline, view.measure);
	const lines = rows.map(row => make("div", "line", ...row.map(block => makeBlock(block, view))));
	const graph = parent.appendChild(make("div", "flame", ...lines));
	/** @type {(depth: number, i: number) => HTMLElement} */
	const elementAt = (depth, i) => /** @type {HTMLElement} */ (lines[depth].children[i]);
	let depth = view.focus.length - 1, index = 0;

	onArrows(graph, (across, down) => {
		const { path } = rows[depth][index], next = clamp(depth + Math.sign(down), 0, rows.length - 1);
		const shared = Math.min(depth, next);
		const relative = rows[next].findIndex(block => block.path[shared] === path[shared]);

		if (relative < 0)
			return;
		depth = next;
		index = clamp(relative + across, 0, rows[depth].length - 1);
		elementAt(depth, index).focus();
	});
	graph.tabIndex = -1;
	graph.addEventListener("keydown", ({ key }) => key === "Escape" && changeView({ zoom: "" }));
	elementAt(depth, 0).tabIndex = 0;
	graph.scrollTop = lines[Math.max(0, depth - 3)].offsetTop;
	if (takesFocus)
		elementAt(depth, 0).focus({ preventScroll: true });
}
