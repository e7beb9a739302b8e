// SPDX-License-Identifier: GPL-2.0
// Whose memory it is: the controls of the flame graph and its table.

/** @type {(key: keyof Usage, colour: string, explanation: string) => Measure} */
const measureOf = (key, colour, explanation) => ({
	key, name: key, explanation,
	width: usage => usage[key].bytes, label: usage => formatFigure(usage[key]), colour: () => colour,
});

/** @type {Measure} */
const BY_BOTH = {
	key: "", name: "touched and cold",
	explanation: "Red is touched in a window; blue is cold: resident, but not touched.",
	width: usage => usage.touched.bytes + usage.cold.bytes,
	label: describeUsage,
	colour: usage => `linear-gradient(90deg, var(--hot-fill) ${
		100 * usage.touched.bytes / BY_BOTH.width(usage)}%, var(--cold-fill) 0)`,
};
const BY_TOUCHED = measureOf("touched", "var(--hot-fill)", "Width is bytes touched in a window.");
const BY_COLD = measureOf("cold", "var(--cold-fill)", "Width is bytes resident but not touched in a window.");
const BY_ALLOCATED = measureOf("allocated", "var(--neutral)", "");

/** @type {Measure} */
const BY_CHANGE = {
	...BY_TOUCHED, key: "change", name: "change from A",
	explanation: "Width is bytes touched in B. Red is more than in A and blue is less, noise included.",
	colour: (usage, other) => {
		const growth = other ? clamp(2 * (usage.touched.bytes / other.touched.bytes - 1), -1, 1) : 1;

		return shade(growth < 0 ? "cold" : "hot", Math.abs(growth));
	},
};

/**
 * @param {HTMLElement} controls
 * @returns {HTMLInputElement}
 */
function addSearch(controls) {
	const input = controls.appendChild(make("input", ""));

	Object.assign(input, { type: "search", placeholder: "Search  ( / )" });
	input.setAttribute("aria-label", "Search functions and files");
	// One search is one step back, however many letters it has.
	input.oninput = () => changeView({ search: input.value }, !viewed("search"));
	document.onkeydown = event => {
		if (event.key === "/" && event.target !== input) {
			event.preventDefault();
			input.focus();
		}
	};
	return input;
}

/**
 * @param {FlameView} view
 * @returns {string}
 */
function describeChoice({ owners, focus, search, matches, measure }) {
	const branch = focus[focus.length - 1];
	const rows = branch.rows.filter(row => measure.width(row) && (!search || row.frames.some(matches)));
	const what = [focus.length > 1 && `In ${branch.name}`, search && `${formatCount(rows.length)} matching`];
	const sum = search ? sumOf(rows) : branch;

	if (!what.some(Boolean))
		return "";
	return `${what.filter(Boolean).join(", ")}: ` +
		(owners.tables.length ? `${describeUsage(sum)}.` : `${formatFigure(sum.allocated)} allocated.`);
}

/**
 * A's, over its own steady phase, if it has windows of the same length.
 * @param {Run} run
 * @param {OwnerTable | null} table B's
 * @param {boolean} bottomUp
 * @returns {Branch | undefined}
 */
function baselineOf(run, table, bottomUp) {
	const twin = run.owners.tables.find(each => table && each.window === table.window);
	const shares = twin &&
		sharesOf(run.owners, phaseOf(run, viewed("phase") === "all" ? "all" : ""), twin.level);

	return shares && shares.table === twin ? growTree(run.owners, shares.rows, bottomUp) : undefined;
}

/**
 * @param {HTMLElement} parent
 * @param {Run} run
 * @param {Run | undefined} other A, if this is B
 */
function addOwners(parent, run, other) {
	const { owners } = run, byStack = owners.origin !== "mappings", hasUse = owners.tables.length > 0;

	if (!owners.stacks.depth.length)
		return;
	const section = addSection(parent, "flame", byStack ? "Memory by stack" : "Memory by mapping",
		hasUse ? "" : "whole run");
	const controls = section.appendChild(make("div", "controls"));
	const measures = [...hasUse ? [BY_BOTH, BY_TOUCHED, BY_COLD] : [], ...byStack ? [BY_ALLOCATED] : [],
		...hasUse && other ? [BY_CHANGE] : []];
	const pressOrder = byStack && addSwitch(controls, "Order", [["", "top down"], ["bottom-up", "bottom up"]],
		order => changeView({ order, zoom: "" }));
	const pressForm = byStack && addSwitch(controls, "Form", [["", "graph"], ["table", "table"]],
		form => changeView({ form }));
	const fillMeasures = addPicker(controls, "By", by => changeView({ by }));
	const gotten = owners.origin === "faults" ? "first touched" : "allocated";
	const input = addSearch(controls), remark = addRemark(section);
	const choice = section.appendChild(make("p", "choice")), body = section.appendChild(make("div", ""));

	followStretch(run, ["order", "form", "by", "search", "zoom"], stretch => {
		const { rows, table, scope } = sharesOf(owners, stretch, tableLevel(run, stretch));
		const bottomUp = viewed("order") === "bottom-up";
		const measure = measures.find(each => each.key === viewed("by")) || measures[0];
		const search = viewed("search").toLowerCase(), asTable = byStack && viewed("form") === "table";
		const found = owners.frames.names.map((name, i) =>
			`${name} ${owners.frames.places[i]}`.toLowerCase().includes(search));
		const root = growTree(owners, rows, bottomUp), hadFocus = body.contains(document.activeElement);
		/** @type {FlameView} */
		const view = {
			owners, measure, search, matches: frame => found[frame],
			focus: branchesTo(root, viewed("zoom")).filter((branch, i) => !i || measure.width(branch)),
			baseline: other && measure === BY_CHANGE ? baselineOf(other, table, bottomUp) : undefined,
		};

		if (pressOrder && pressForm) {
			pressOrder(bottomUp ? "bottom-up" : "");
			pressForm(asTable ? "table" : "");
		}
		fillMeasures(measures.map(each => [each.key, each.name]), measure.key);
		input.value = viewed("search");
		remark.textContent = [
			measure === BY_ALLOCATED ? `Bytes ${gotten} in the whole run.` : scope,
			asTable ? "" : measure.explanation,
			hasUse ? "" : "What was touched is not known: that needs the module or hints, and exact windows.",
			byStack ? "" : "Record with --stacks to see whose memory it is.",
		].join(" ").trim();
		choice.replaceChildren(describeChoice(view),
			...view.focus.length > 1 ? [makeButton("Zoom out", () => changeView({ zoom: "" }))] : []);
		body.replaceChildren();
		if (asTable)
			drawOwnerTable(body, view);
		else if (measure === BY_CHANGE && !view.baseline)
			addRemark(body,
				"A has no windows of this length; give --window to compare at one that both have.");
		else if (measure.width(root))
			drawFlame(body, view, hadFocus);
		else
			addRemark(body, "There is nothing to draw.");
		// Their graph is one row, which leaves room.
		if (!byStack)
			drawOwnerTable(body, view);
	});
}
