// SPDX-License-Identifier: GPL-2.0
// The limits to set on a cgroup, as wsetctl report --advise has them.

/**
 * @param {HTMLElement} parent
 * @param {Run} run
 */
function addAdvice(parent, { advice }) {
	if (!advice)
		return;
	const section = addSection(parent, "advice", "Limits to set", "whole run");
	const rows =
		advice.rows.map(([title, ...sizes]) => make("tr", /^(=|memory\.)/.test(title) ? "chosen" : "",
			make("td", "", title), ...sizes.map(makeNumber)));

	addRemark(section, advice.heading);
	section.append(make("table", "", makeHeadings([""], ["with swap", "without swap"]), ...rows),
		makeList(advice.notes, "quiet"));
}
