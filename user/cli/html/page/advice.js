// SPDX-License-Identifier: GPL-2.0
// The limits to set on a cgroup, as wsetctl report --advise has them.

/**
 * @param {HTMLElement} parent
 * @param {Run} run
 */
function addAdvice(parent, run) {
	const advice = run.chosen_advice || run.advice;

	if (!advice || !run.advice)
		return;
	const section = addSection(parent, "advice", "Limits to set",
		run.chosen_advice ? wholeName(run) : "whole run");
	const rows =
		advice.rows.map(([title, ...sizes]) => make("tr", /^(=|memory\.)/.test(title) ? "chosen" : "",
			make("td", "", title), ...sizes.map(makeNumber)));

	if (run.chosen_advice) {
		const [high, max] = run.advice.rows.slice(-2).map(([, , withoutSwap]) => withoutSwap);

		section.append(make("p", "chosen",
			`These are of the chosen ${run.narrowed ? "stretch" : "window"} alone. A limit must hold the ` +
			`whole run, which without swap needs memory.high ${high} and memory.max ${max}.`));
	}
	addRemark(section, advice.heading);
	section.append(make("table", "", makeHeadings([""], ["with swap", "without swap"]), ...rows),
		makeList(advice.notes, "quiet"));
}
