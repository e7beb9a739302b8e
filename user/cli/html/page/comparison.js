// SPDX-License-Identifier: GPL-2.0
// The tables of wsetctl diff.

/** @type {Record<Table["unit"], (amount: number) => string>} */
const FORMATS = { ns: ns => formatDuration(ns / 1e9), bytes: formatBytes, count: formatCount };
const KIND_MARKS = new Map([["estimate", "~"], ["bound", "<="], ["lower_bound", ">="]]);

/**
 * @param {RowSide | null} side
 * @param {(amount: number) => string} format
 * @returns {string}
 */
function formatSide(side, format) {
	if (!side || side.mean === null)
		return "\u2013";
	return (side.may_be_low ? ">~" : KIND_MARKS.get(side.kind) || "") + format(side.mean);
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
 * A narrow screen has no room for the "wide" cells, and gets their gist under the name.
 * @param {Row} row
 * @param {Table} table
 * @returns {HTMLElement}
 */
function makeRow(row, table) {
	const format = FORMATS[table.unit], name = makeName(row, table.heading === "stack");
	const [a, b] = [row.a, row.b].map(side => formatSide(side, format));
	const margin = row.margin === null ? "" : `\u00b1${format(row.margin)}`;
	const percent = formatSigned(row.change_percent, formatPercent);
	const makeVerdict = () => make("span", `verdict ${row.verdict.replace(/ /g, "-")}`, row.verdict);
	const makeWide = (/** @type {string} */ text) => make("td", "number wide", text);

	name.append(make("div", "narrow quiet", joinFacts([`${a} \u2192 ${b}`, percent, margin])));
	return make("tr", "", name,
		make("td", "number change", formatSigned(row.difference, format), make("div", "narrow", makeVerdict())),
		...[percent, margin, a, b, row.share_percent === null ? "" : formatPercent(row.share_percent)].map(makeWide),
		make("td", "wide", makeVerdict()),
		...row.hist === undefined ? [] : [make("td", "hist wide", row.hist ? row.hist.column : "")]);
}

/**
 * @param {HTMLElement} parent
 * @param {Comparison} comparison
 */
function addTables(parent, comparison) {
	const section = addSection(parent, "changes", "What changed");

	addRemark(section, "Means, with the share that each row has of A. A difference is real where it exceeds its margin.");
	for (const table of comparison.tables) {
		const element = make("table", "rows", make("tr", "", make("th", "", table.title),
			make("th", "number change", "B \u2212 A"),
			...["change", "margin", "A", "B", "share"].map(text => make("th", "number wide", text)),
			make("th", "wide ruling", "verdict"),
			...table.rows[0].hist === undefined ? [] : [make("th", "hist wide", "noise")]));

		section.append(element);
		showSome(element, table.rows, 6, row => element.append(makeRow(row, table)));
	}
	section.append(makeList(comparison.notes, "quiet"));
}
