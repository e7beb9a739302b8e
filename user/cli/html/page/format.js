// SPDX-License-Identifier: GPL-2.0
// Numbers as cli/render/format.c writes them, so that the page and the text agree.

/** From the strongest to the weakest, as in cli/html/packed.c. */
const MARKS = ["", "<=", ">=", "~", "<~", ">~"];
const BYTE_UNITS = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];

/**
 * @param {number} bytes
 * @returns {string}
 */
function formatBytes(bytes) {
	let unit = 0;

	for (; bytes >= 1023.5; unit++)
		bytes /= 1024;
	const decimals = unit ? +(bytes < 99.95) + +(bytes < 9.995) : 0;
	const scaled = bytes * 10 ** decimals;
	// printf() rounds a tie to the even digit, and sizes in pages often tie.
	const rounded = Math.round(scaled) - +(scaled % 2 === 0.5);

	return `${(rounded / 10 ** decimals).toFixed(decimals)} ${BYTE_UNITS[unit]}`;
}

/** @type {(bytes: number) => string} */
const formatRoundBytes = bytes => formatBytes(bytes).replace(/\.0+ /, " ");

/** @type {(figure: Figure | null) => string} */
const formatFigure = figure => figure ? MARKS[figure.mark] + formatBytes(figure.bytes) : "\u2013";

/**
 * @param {number} seconds
 * @returns {string}
 */
function formatDuration(seconds) {
	/** @type {[name: string, seconds: number, from: number][]} */
	const units = [["h", 3600, 3600], ["min", 60, 600], ["s", 1, 1], ["ms", 1e-3, 1e-3]];
	const [name, size] = units.find(([, , from]) => seconds >= from) || units[seconds ? 3 : 2];

	return `${+(seconds / size).toPrecision(4)} ${name}`;
}

/**
 * A time since the start, with enough digits to tell it from others in a span.
 * @param {number} seconds
 * @param {Span} span
 * @returns {string}
 */
function formatMoment(seconds, span) {
	const decimals = clamp(Math.ceil(2 - Math.log10(span.to - span.from)), 0, 6);
	const time = +seconds.toFixed(decimals);
	/** @type {(part: number) => string} */
	const padded = part => (part < 10 ? "0" : "") + +part.toFixed(decimals);

	if (span.to < 600 || time < 0)
		return `${time} s`;
	return `${Math.floor(time / 3600)}:${padded(Math.floor(time / 60) % 60)}:${padded(time % 60)}`;
}

/** @type {(span: Span) => string} */
const formatSpan = span =>
	[span.from, span.to].map(time => formatMoment(Math.max(time, 0), span)).join(" to ");

/** @type {(count: number) => string} */
const formatCount = count => Math.round(count).toLocaleString("en");

/** @type {(count: number, noun: string) => string} */
const formatCounted = (count, noun) => `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @type {(percent: number) => string} */
const formatPercent = percent => `${percent.toFixed(1)}%`;

/** @type {(path: string) => string} */
const baseName = path => path.slice(path.lastIndexOf("/") + 1);

/** @type {(file: string | null, line: number | null) => string} */
const formatPlace = (file, line) => file ? baseName(file) + (line ? `:${line}` : "") : "";

/** @type {(parts: (string | false | null | undefined)[]) => string} */
const joinFacts = parts => parts.filter(Boolean).join(" \u00b7 ");
