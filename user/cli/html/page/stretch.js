// SPDX-License-Identifier: GPL-2.0
// The chosen stretch of a run, and what the windows in it add up to.

const TOTAL_LEVEL = 7;
/** As in lib/levels/answer.c. */
const ENOUGH_WINDOWS = 3;
const SHORTEST_STRETCH = 1e-4;

/** @type {ViewKey[]} */
const STRETCH_KEYS = ["phase", "from", "to", "level"];

/**
 * @param {Float64Array} sorted
 * @param {(value: number) => boolean} isBefore
 * @returns {number} for how many of the first values it holds
 */
function countBefore(sorted, isBefore) {
	let low = 0, high = sorted.length;

	while (low < high) {
		const middle = (low + high) >> 1;

		if (isBefore(sorted[middle]))
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/**
 * @param {Timed} windows
 * @param {Span} span
 * @returns {Indices} of those that lie wholly in it
 */
function within(windows, span) {
	const first = countBefore(windows.start, time => time < span.from);

	return { first, end: Math.max(first, countBefore(windows.end, time => time <= span.to)) };
}

/** @type {(windows: Timed, span: Span) => Indices} */
const overlapping = (windows, span) => ({
	first: countBefore(windows.end, time => time <= span.from),
	end: countBefore(windows.start, time => time < span.to),
});

/**
 * @param {Level} level
 * @param {Span} span
 * @returns {number[]}
 */
function regularWindows(level, span) {
	const { first, end } = within(level, span), chosen = [];

	for (let i = first; i < end; i++)
		if (!level.irregular[i])
			chosen.push(i);
	return chosen;
}

/**
 * By nearest rank, as in the text. Null if no window has the figure.
 * @param {Series | undefined} series
 * @param {number[]} windows
 * @param {boolean} takesLarger of two in the middle
 * @returns {Ranks | null}
 */
function ranksOf(series, windows, takesLarger = false) {
	const known = series ? windows.filter(i => series.mark[i] >= 0) : [];

	if (!series || !known.length)
		return null;
	const sorted = new Float64Array(known.length);
	let mark = 0;

	known.forEach((window, i) => {
		sorted[i] = series.bytes[window];
		mark = Math.max(mark, series.mark[window]);
	});
	sorted.sort();
	/** @type {(percent: number) => Figure} */
	const rank = percent => ({ bytes: sorted[Math.ceil(sorted.length * percent / 100) - 1], mark });

	return {
		median: takesLarger ? { bytes: sorted[sorted.length >> 1], mark } : rank(50),
		p95: rank(95),
		most: rank(100),
	};
}

/**
 * With the medians of lib/levels/answer.c, where cold is what is held and not live.
 * @param {Level} level
 * @param {FigureName} name
 * @param {number[]} windows
 * @returns {Ranks | null}
 */
function levelRanks(level, name, windows) {
	const ranks = ranksOf(level.figures[name], windows, ["needs", "holds", "live"].includes(name));

	if (!ranks || name !== "cold")
		return ranks;
	const holds = medianOf(level, "holds", windows), live = medianOf(level, "live", windows);

	return holds && live && { ...ranks, median: { ...ranks.median, bytes: holds.bytes - live.bytes } };
}

/** @type {(level: Level, name: FigureName, windows: number[]) => Figure | null} */
const medianOf = (level, name, windows) => (levelRanks(level, name, windows) || { median: null }).median;

/** @type {(run: Run) => string} */
const wholeName = run => run.narrowed ? `all of ${formatSpan(run)}` : "whole run";

/**
 * @param {Run} run
 * @param {string} phase its number, "all", or "" for the one that the text report is of
 * @returns {Span & { key: string, name: string }}
 */
function phaseOf(run, phase) {
	const index = phase === "all" ? -1 : run.phases[+phase - 1] ? +phase - 1 : run.steady;
	const { from, to } = run.phases[index] || run;

	if (index < 0)
		return { from, to, key: "all", name: run.narrowed ? formatSpan(run) : "the whole run" };
	const unit = !run.manual ? "" : run.levels[0].window.endsWith(" ins") ? " in instructions" : " in ticks";
	const name = index === run.steady ? `its longest steady phase${unit}` : `phase ${index + 1}`;

	return { from, to, key: String(index + 1), name: `${name}, ${formatSpan({ from, to })}` };
}

/**
 * The level is the one asked for or else the text report's, or a shorter one if that has few windows there.
 * @param {Run} run
 * @returns {Stretch}
 */
function chosenStretch(run) {
	// The first windows may begin a moment before 0.
	const [from, to] = [+viewed("from") || run.from, viewed("to") ? +viewed("to") : run.to]
		.map(time => clamp(time, run.from, run.to));
	const span = (viewed("from") || viewed("to")) && to - from >= SHORTEST_STRETCH ?
		{ from, to, key: "", name: formatSpan({ from, to }) } : phaseOf(run, viewed("phase"));
	const isAsked = /^\d$/.test(viewed("level")), longest = isAsked ? +viewed("level") : run.level;
	const isOpening = span.key === phaseOf(run, "").key && longest === run.level;

	for (const least of isAsked || run.has_level ? [1] : [ENOUGH_WINDOWS, 1])
		for (const level of run.levels.filter(each => each.level <= longest).reverse()) {
			const windows = regularWindows(level, span);

			if (windows.length >= least)
				return { ...span, level, windows, isOpening };
		}
	return { ...span, level: run.levels[0], windows: [], isOpening };
}

/**
 * @param {Run} run
 * @param {ViewKey[]} keys those that it depends on besides
 * @param {(stretch: Stretch) => void} draw
 */
function followStretch(run, keys, draw) {
	follow([...STRETCH_KEYS, ...keys], () => draw(chosenStretch(run)));
}

/** @type {(phase: string) => void} */
const choosePhase = phase => changeView({ phase, from: "", to: "" });

/**
 * @param {Span} span
 * @param {boolean} isStep
 */
function chooseSpan({ from, to }, isStep = true) {
	const decimals = clamp(Math.ceil(3 - Math.log10(to - from)), 0, 6);

	if (to - from >= 2 * SHORTEST_STRETCH)
		changeView({ phase: "", from: +from.toFixed(decimals), to: +to.toFixed(decimals) }, isStep);
}

/**
 * Of several things that each are of one level, the one of this level or else the nearest.
 * @template {{ level: number }} Item
 * @param {Item[]} items
 * @param {number} level
 * @returns {Item}
 */
function nearestTo(items, level) {
	const distance = (/** @type {Item} */ item) => Math.abs(item.level - level);

	return items.reduce((best, item) => distance(item) < distance(best) ? item : best);
}

/**
 * The level that tables are to be of. The text's may be the total.
 * @param {Run} run
 * @param {Stretch} stretch
 * @returns {number}
 */
const tableLevel = (run, stretch) =>
	stretch.isOpening || !stretch.level ? run.table_level : stretch.level.level;
