// SPDX-License-Identifier: GPL-2.0
// The table of wsetctl report --maps, for the proc engine.

/**
 * @param {HTMLElement} parent
 * @param {Run} run
 */
function addReferenced(parent, { referenced }) {
	if (!referenced)
		return;
	const section = addSection(parent, "referenced", "Mappings", "whole run");
	const table = make("table", "rows",
		makeHeadings(["mapping"], ["resident", ...referenced.windows.map(window => `per ${window}`)]));

	addRemark(section, "The most that was resident, and the median touched per window.");
	section.append(make("div", "scrolls", table));
	showSome(table, referenced.rows, 8, ({ name, resident, touched }) => {
		const label = make("td", "name", baseName(name));

		label.title = name;
		table.append(make("tr", "", label,
			...[exactly(resident), ...touched].map(formatFigure).map(makeNumber)));
	});
}
