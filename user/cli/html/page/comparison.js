// SPDX-License-Identifier: GPL-2.0
// The tables of wsetctl diff.

const FORMATS = { ns: formatTime, bytes: formatBytes, count: formatCount };
const MARKS = new Map([["estimate", "~"], ["bound", "<="], ["lower_bound", ">="]]);

/**
 * @param {RowSide | null} side
 * @param {(amount: number) => string} format
 * @returns {string}
 */
function formatSide(side, format) {
	if (!side || side.mean === null)
		return "\u2013";
	return (side.may_be_low ? ">~" : MARKS.get(side.kind) || "") + format(side.mean);
}

/**
 * @param {number | null} amount
 * @param {(amount: number) => string} format
 * @returns {string}
 */
function formatSigned(amount, format) {
	if (amount === null)
		return "";
	return amount ? (amount > 0 ? "+" : "\u2212") + format(Math.abs(amount)) : "0";
}

/** @type {(percent: number) => string} */
const formatPercent = percent => `${percent.toFixed(1)}%`;

/**
 * @param {Row} row
 * @param {boolean} isStack
 * @returns {HTMLElement}
 */
function makeName(row, isStack) {
	const frames = isStack ? row.name.split(";").reverse() : [row.name];
	const site = Math.max(0, frames.indexOf(row.symbol || ""));
	const shown = frames.slice(site, site + 5).map((frame, i) => i < 4 ? frame : "\u2026");
	const lastLine = row.last_line === row.first_line ? "" : `\u2013${row.last_line}`;
	const source = [
		formatPlace(row.file, row.first_line) + lastLine,
		row.object && !row.name.includes(baseName(row.object)) ? `in ${baseName(row.object)}` : "",
	].join(" ");
	const cell = make("td", "name", shown.join(" \u2039 "), " ", make("span", "quiet", source));

	cell.title = frames.join("\n");
	return cell;
}

/**
 * @param {Row} row
 * @param {Table} table
 * @returns {HTMLElement}
 */
function makeRow(row, table) {
	const format = FORMATS[table.unit];
	const numbers = [
		row.share_percent === null ? "" : formatPercent(row.share_percent),
		formatSide(row.a, format),
		formatSide(row.b, format),
		formatSigned(row.difference, format),
		row.margin === null ? "" : `\u00b1${format(row.margin)}`,
		formatSigned(row.change_percent, formatPercent),
	];

	return make("tr", "", makeName(row, table.heading === "stack"),
		...numbers.map(text => make("td", "number", text)),
		make("td", "verdict", make("span", row.verdict.replace(/ /g, "-"), row.verdict)),
		...row.hist === undefined ? [] : [make("td", "hist", row.hist ? row.hist.column : "")]);
}

/**
 * @param {HTMLElement} parent
 * @param {Comparison} comparison
 */
function addTables(parent, comparison) {
	const section = addSection(parent, "changes", "What changed",
		"Means, with the share that each row has of A. A difference is real where it exceeds its margin.");

	for (const table of comparison.tables) {
		const element = make("table", "changes", make("tr", "", make("th", "", table.title),
			...["share", "A", "B", "B \u2212 A", "margin", "change"].map(text => make("th", "number", text)),
			make("th", "verdict", "verdict"),
			...table.rows[0].hist === undefined ? [] : [make("th", "hist", "noise")]));

		section.append(element);
		showSome(element, table.rows, 8, row => element.append(makeRow(row, table)));
	}
	section.append(makeList(comparison.notes, "quiet"));
}
