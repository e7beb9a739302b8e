// SPDX-License-Identifier: GPL-2.0
// The tables of wsetctl diff.

/** @type {(className: string, text?: string) => HTMLElement} */
const makeWide = (className, text = "") => make("td", `${className} wide`, text);

/** @type {(row: Row) => HTMLElement} */
const makeVerdict = ({ verdict }) => make("span", `verdict ${verdict.replace(/ /g, "-")}`, verdict);

/**
 * A narrow screen has no room for the wide cells, and gets their gist under the name.
 * @param {Row} row
 * @returns {HTMLElement}
 */
function makeRow(row) {
	const margin = row.margin && `\u00b1${row.margin}`;
	const name = make("td", "name", row.name,
		make("div", "narrow quiet", joinFacts([`${row.a} \u2192 ${row.b}`, row.change, margin])));

	name.title = (row.path || "").split(";").reverse().join("\n");
	return make("tr", "", name,
		make("td", "number change", row.difference, make("div", "narrow", makeVerdict(row))),
		...[row.change, margin, row.a, row.b, row.share].map(text => makeWide("number", text)),
		make("td", "wide", makeVerdict(row)), ...row.hist === undefined ? [] : [makeWide("hist", row.hist)]);
}

/**
 * @param {HTMLElement} parent
 * @param {Table} table
 */
function addTable(parent, { title, rows }) {
	const element = parent.appendChild(make("table", "rows", make("tr", "", make("th", "", title),
		make("th", "number change", "B \u2212 A"),
		...["change", "margin", "A", "B", "share of A"].map(text => make("th", "number wide", text)),
		make("th", "wide ruling", "verdict"),
		...rows.some(row => row.hist !== undefined) ? [make("th", "hist wide", "noise")] : [])));

	showSome(element, rows, title ? 8 : rows.length, row => element.append(makeRow(row)));
}

/**
 * @param {HTMLElement} parent
 * @param {Comparison} comparison
 */
function addChanges(parent, { gate, summary, lead, notes, cautions, leading, tables }) {
	parent.append(makeList([...gate, ...summary.slice(0, lead)], "summary"));
	const section = addSection(parent, "changes", "What changed");
	const rest = make("details", "", make("summary", "", `All ${formatCounted(tables.length, "table")}`));

	addRemark(section, "A difference is real where it exceeds its margin.");
	leading.forEach(table => addTable(section, table));
	section.append(makeList([...notes.slice(0, cautions), ...summary.slice(lead)], "quiet"), rest);
	tables.forEach(table => addTable(rest, table));
	rest.append(makeList(notes.slice(cautions), "quiet"));
}
