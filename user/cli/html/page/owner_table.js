// SPDX-License-Identifier: GPL-2.0
// The rows behind the flame graph, as wsetctl report --stacks and --maps list them.

/**
 * @param {Owners} owners
 * @param {Share} row
 * @returns {HTMLElement}
 */
function makeStackCell(owners, row) {
	const { names, places } = owners.frames;
	const details = make("details", "", make("summary", "", nameWithPlace(owners, row.frames[row.site]),
		make("span", "quiet", callersOf(owners, row, 2).map(name => ` \u2039 ${name}`).join(""))));

	details.append(make("ol", "", ...[...row.frames].reverse().map(frame =>
		make("li", "", names[frame], " ", make("span", "quiet", places[frame])))));
	return make("td", "name", details);
}

/**
 * @param {HTMLElement} parent
 * @param {FlameView} view
 */
function drawOwnerTable(parent, { owners, focus, measure, search, matches }) {
	/** @type {(keyof Usage)[]} */
	const columns = [...owners.tables.length ? USAGES : [], ...owners.origin === "mappings" ? [] :
		[/** @type {const} */ ("allocated")]];
	const rows = focus[focus.length - 1].rows
		.filter(row => (!search || row.frames.some(matches)) && columns.some(key => row[key].bytes >= 0.5))
		.sort((a, b) => measure.width(b) - measure.width(a));
	const table = make("table", "rows", makeHeadings([owners.origin === "mappings" ? "mapping" : "stack"],
		columns.map(key => key === "allocated" ? "allocated, whole run" : key)));

	parent.append(table);
	showSome(table, rows, owners.origin === "mappings" ? 6 : 15, row =>
		table.append(make("tr", "", makeStackCell(owners, row),
			...columns.map(key =>
				makeNumber(formatFigure(key === "allocated" && !row[key].bytes ? null : row[key]))))));
	table.classList.toggle("by-use", columns.length > 3);
}
