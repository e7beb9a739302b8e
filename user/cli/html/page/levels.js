// SPDX-License-Identifier: GPL-2.0
// The working set against the length of the window, as a chart and as a table.

/** @typedef {[label: string, figure: FigureName, rank: keyof Ranks, colour: string, dash?: number[]]} Statistic */

/** @type {Statistic[]} */
const STATISTICS = [
	["touched", "pages", "median", "hot"],
	["touched, 95th percentile", "pages", "p95", "level-0"],
	["touched, most", "pages", "most", ""],
	["cache lines", "lines", "median", "hot", [2, 3]],
	["used of huge pages", "used", "median", "level-3"],
	["live", "live", "median", ""],
	["page cache", "cache", "median", "cache"],
	["touched + page cache", "pages_and_cache", "median", "level-4", [9, 4]],
	["written", "written", "median", ""],
	["cold", "cold", "median", "cold"],
];

/**
 * @typedef {object} LevelRow
 * @property {{ window: string, length: number }} level
 * @property {number} windows 0 for the total
 * @property {(Figure | null)[]} figures one for each of STATISTICS
 */

/**
 * @param {Run} run
 * @param {Span} span
 * @returns {LevelRow[]}
 */
function levelRows(run, span) {
	const { total } = run;
	/** @type {LevelRow[]} */
	const rows = run.levels.map(level => {
		const windows = regularWindows(level, span);
		/** @type {Map<FigureName, Ranks | null>} */
		const ranked = new Map();

		return { level, windows: windows.length, figures: STATISTICS.map(([, name, rank]) => {
			const ranks = ranked.get(name) || levelRanks(level, name, windows);

			ranked.set(name, ranks);
			return ranks && ranks[rank];
		}) };
	}).filter(row => row.windows);

	if (total)
		rows.push({ level: total, windows: 0, figures: STATISTICS.map(([, name, rank]) =>
			rank === "median" && total.figures[name] || null) });
	return rows;
}

/** @type {(rows: LevelRow[], column: number) => Point[]} */
const pointsByWindow = (rows, column) => rows.flatMap(({ level, windows, figures: { [column]: figure } }) =>
	figure && figure.bytes ? [{
		x: level.length, y: figure.bytes,
		tip: () => [formatFigure(figure), windows ? `per window of ${level.window}` : "in the whole run"],
	}] : []);

/** @type {(run: Run, column: number) => boolean} */
const isTelling = (run, column) => !STATISTICS[column][1].endsWith("cache") || readsFiles(run);

/**
 * The sizes are named in the legend, where they cannot overprint.
 * @param {ReturnType<typeof addLineChart>["draw"]} draw
 * @param {Line[]} curves
 * @param {LevelRow[]} rows
 * @param {Run["caches"]} caches
 */
function drawByWindow(draw, curves, rows, caches) {
	const windows = new Map(rows.map(({ level }) => [level.length, level.window]));
	const ends = [Math.min(...windows.keys()) / 1.4, Math.max(...windows.keys()) * 1.4];
	const sizes = caches.map(({ level, bytes }) => lineOf(`L${level}, ${formatRoundBytes(bytes)}`,
		ends.map(x => ({ x, y: bytes, tip: () => ["a cache of the recording machine"] })),
		"quiet", { borderWidth: 1, borderDash: [2 * level, 4] }));
	const powers = [...curves, ...sizes].flatMap(line => line.data.map(point => Math.log2(point.y)));
	const low = Math.floor(Math.min(20, ...powers) - 0.3), high = Math.ceil(Math.max(12, ...powers) + 0.3);

	draw([...curves, ...sizes], {
		type: "logarithmic", min: ends[0], max: ends[1],
		afterBuildTicks: axis => {
			axis.ticks = [...windows.keys()].sort((a, b) => a - b).map(value => ({ value }));
		},
		afterFit: thinOutLabels,
		ticks: { maxRotation: 0, autoSkip: false, callback: value => windows.get(+value) },
	}, {
		type: "logarithmic", min: 2 ** low, max: 2 ** high,
		afterBuildTicks: axis => {
			axis.ticks = [];
			for (let power = low + low % 2; power <= high; power += 2)
				axis.ticks.push({ value: 2 ** power });
		},
		ticks: { callback: value => formatRoundBytes(+value) },
	});
}

/**
 * The library takes ticks to be evenly spaced, but the total can be next to the longest window.
 * @param {import("chart.js").Scale} axis
 */
function thinOutLabels(axis) {
	const pixelsPerPower = (axis.chart.width - 70) / Math.log(axis.max / axis.min);
	let taken = Infinity;

	for (const tick of [...axis.ticks].reverse()) {
		const middle = pixelsPerPower * Math.log(tick.value);
		const half = axis.ctx.measureText(String(tick.label)).width / 2 + 6;

		if (middle + half > taken)
			tick.label = "";
		else
			taken = middle - half;
	}
}

/**
 * These come first in the table, since a narrow screen shows no more.
 * @type {(column: number) => boolean}
 */
const isLeading = column => ["touched", "cold"].includes(STATISTICS[column][0]);

/**
 * @param {Run} run
 * @param {LevelRow[]} rows
 * @param {Level | undefined} chosen
 * @returns {HTMLElement}
 */
function makeLevelTable(run, rows, chosen) {
	const columns = [...STATISTICS.keys()].filter(i => isTelling(run, i) && rows.some(({ figures }) => {
		const figure = figures[i];

		return figure && (figure.bytes || STATISTICS[i][1] === "cold");
	})).sort((a, b) => +isLeading(b) - +isLeading(a));

	return make("table", "", makeHeadings(["window"], [...columns.map(i => STATISTICS[i][0]), "windows"]),
		...rows.map(({ level, windows, figures }) => make("tr", level === chosen ? "chosen" : "",
			make("td", "", windows ? level.window : makeBadge(wholeName(run))),
			...columns.map(i => makeNumber(formatFigure(figures[i]))),
			makeNumber(windows ? formatCount(windows) : ""))));
}

/**
 * @param {HTMLElement} parent
 * @param {Run} run
 */
function addLevels(parent, run) {
	if (!run.total)
		return;
	const section = addSection(parent, "levels", "Working set by window length");

	addRemark(section,
		"Distinct memory touched in the median window. A window fits the caches that lie above it. " +
		"The total is of the whole run.");
	const { draw } = addLineChart(section, "Working set by window length");
	const holder = section.appendChild(make("div", "scrolls"));

	followStretch(run, [], stretch => {
		const rows = levelRows(run, stretch);
		const curves = STATISTICS.flatMap(([label, , , colour, borderDash], i) =>
			colour && isTelling(run, i) ?
				[lineOf(label, pointsByWindow(rows, i), colour, { pointRadius: 3, borderDash })] : []);

		drawByWindow(draw, curves, rows, run.caches);
		holder.replaceChildren(makeLevelTable(run, rows, stretch.level));
	});
}

/**
 * @param {HTMLElement} parent
 * @param {Run[]} runs
 */
function addComparedLevels(parent, runs) {
	// Ticks and milliseconds do not share an axis.
	const sides = runs.map(run => run.manual === runs[0].manual ? levelRows(run, phaseOf(run, "")) : []);
	/** @type {Partial<Record<FigureName, Partial<Line>>>} */
	const styles = {
		pages: {}, lines: { borderDash: [2, 3] }, pages_and_cache: { borderDash: [9, 4] },
		cold: { borderDash: [4, 4], pointStyle: "triangle", pointRadius: 5 },
	};
	const curves = sides.flatMap((rows, side) => STATISTICS.flatMap(([label, name, rank], i) =>
		rank === "median" && styles[name] && isTelling(runs[side], i) ?
			[lineOf(`${"AB"[side]}: ${label}`, pointsByWindow(rows, i), SIDE_COLOURS[side],
				{ pointRadius: 3, ...styles[name] })] : []));

	if (!curves.some(curve => curve.data.length))
		return;
	const section = addSection(parent, "compared", "Working set by window length", "each side's first run");

	addRemark(section, "Medians of the longest steady phase. The total is of the whole run.");
	drawByWindow(addLineChart(section, "Working sets of A and B").draw, curves, sides.flat(), runs[0].caches);
}
