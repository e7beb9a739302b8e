// SPDX-License-Identifier: GPL-2.0
// The working set against the length of the window, and over time.

const LEVEL_COLOURS = ["#f2b134", "#ee7b30", "#d9481e", "#a8327d", "#6b3fa0", "#3478be", "#1f9e89", INK];

/**
 * @param {string} label
 * @param {Point[]} data
 * @param {string} colour
 * @returns {LineSet}
 */
function lineOf(label, data, colour) {
	return { label, data, borderColor: colour, backgroundColor: colour, borderWidth: 2, pointRadius: 3 };
}

/**
 * @param {Run} run
 * @param {string} prefix
 * @param {number[]} colour
 * @param {boolean} withPeaks
 * @returns {LineSet[]}
 */
function curvesOf(run, prefix, colour, withPeaks) {
	/** @type {(unit: "pages" | "lines" | "live" | "cold" | "cache" | "pages_and_cache" | "used",
	 *	key: "median" | "p95") => Point[]} */
	const points = (unit, key) => run.levels.flatMap(level => {
		const figure = level[unit];

		return figure && figure[key] ? [{
			x: level.length,
			y: figure[key],
			tip: `${level.window}: ${figure.mark}${formatBytes(figure[key])}`,
		}] : [];
	});
	const cache = points("cache", "median");
	const sum = cache.length ? points("pages_and_cache", "median") : [];

	return [
		lineOf(`${prefix}pages, median`, points("pages", "median"), shade(colour, 1)),
		lineOf("pages, 95th percentile", withPeaks ? points("pages", "p95") : [], shade(colour, 0.4)),
		{
			...lineOf(`${prefix}cache lines, median`, points("lines", "median"), shade(colour, 1)),
			borderDash: [2, 3],
		},
		lineOf("page cache, median", withPeaks ? cache : [], shade(CACHED, 1)),
		{
			...lineOf(`${prefix}pages + page cache, median`, sum, withPeaks ? "#6b3fa0" : shade(colour, 1)),
			borderDash: [9, 4],
		},
		lineOf("used, by split huge pages", withPeaks ? points("used", "median") : [], "#f2b134"),
		lineOf("live, median", withPeaks ? points("live", "median") : [], INK),
		lineOf("cold, median", withPeaks ? points("cold", "median") : [], shade(COLD, 1)),
	].filter(curve => curve.data.length);
}

/**
 * Writes the name of each marked size above its line, at the end that the curve is far from.
 * @param {{ label: string, bytes: number, align: string }[]} marks
 * @returns {ChartPlugin}
 */
function markLabels(marks) {
	return {
		id: "markLabels",
		afterDatasetsDraw({ ctx, chartArea, scales }) {
			ctx.save();
			ctx.font = `11px ${Chart.defaults.font.family}`;
			ctx.textBaseline = "bottom";
			ctx.fillStyle = QUIET;
			for (const { label, bytes, align } of marks) {
				const across = ["left", "center", "right"].indexOf(align) / 2;

				ctx.textAlign = /** @type {CanvasTextAlign} */ (align);
				ctx.fillText(label, chartArea.left + 6 + across * (chartArea.width - 12),
					scales.y.getPixelForValue(bytes) - 2);
			}
			ctx.restore();
		},
	};
}

/**
 * @param {HTMLElement} parent
 * @param {Run[]} runs
 */
function addCurve(parent, runs) {
	// Ticks and milliseconds do not share an axis.
	const drawn = runs.filter(run => run.levels.length && run.manual === runs[0].manual);
	const prefix = (/** @type {Run} */ run) => runs.length > 1 ? `${"AB"[runs.indexOf(run)]}: ` : "";
	const curves = drawn.flatMap(run =>
		curvesOf(run, prefix(run), prefix(run) === "A: " ? COLD : HOT, runs.length === 1));

	if (!curves.length)
		return;
	const section = addSection(parent, "curve", "Working set by window length",
		"Distinct memory touched in a window. A window fits the caches that lie above it.");
	const highest = drawn.reduce((most, run) => run.peak_rss > most.peak_rss ? run : most);
	const marks = [
		{ name: `${prefix(highest)}peak RSS`, bytes: highest.peak_rss, align: "center" },
		...drawn[0].caches.map(({ level, bytes }) => ({
			name: `L${level} cache`, bytes, align: bytes > curves[0].data[0].y ? "left" : "right",
		})),
	].filter(mark => mark.bytes)
		.map(mark => ({ ...mark, label: `${mark.name}, ${formatBytes(mark.bytes)}` }));
	const windows = new Map(drawn.flatMap(run => run.levels.map(level => [level.length, level.window])));
	const span = [Math.min(...windows.keys()) / 1.4, Math.max(...windows.keys()) * 1.4];
	const powers = curves.flatMap(curve => curve.data.map(point => point.y))
		.concat(marks.map(mark => mark.bytes)).map(Math.log2);
	const [low, high] = [Math.floor(Math.min(...powers) - 0.3), Math.ceil(Math.max(...powers) + 0.8)];

	new Chart(addCanvas(section, "Working set by window length", 290), {
		type: "line",
		data: { datasets: [...curves, ...marks.map(mark => ({
			...lineOf(mark.label, span.map(x => ({ x, y: mark.bytes })),
				mark.align === "center" ? INK : "#9aa5b1"),
			borderDash: [6, 4], borderWidth: 1, pointRadius: 0, pointHitRadius: 0,
		}))] },
		options: {
			scales: {
				x: {
					type: "logarithmic", min: span[0], max: span[1],
					afterBuildTicks: axis => {
						axis.ticks = [...windows.keys()].sort((a, b) => a - b).map(value => ({ value }));
					},
					ticks: { maxRotation: 0, callback: value => windows.get(+value) },
				},
				y: {
					type: "logarithmic", min: 2 ** low, max: 2 ** high,
					afterBuildTicks: axis => {
						axis.ticks = [];
						for (let power = low + low % 2; power <= high; power += 2)
							axis.ticks.push({ value: 2 ** power });
					},
					ticks: { callback: value => formatBytes(+value) },
				},
			},
			plugins: {
				legend: { labels: { filter: item => (item.datasetIndex || 0) < curves.length } },
				tooltip: { callbacks: {
					title: ([item]) => item.dataset.label || "",
					label: item => /** @type {{ tip: string }} */ (item.raw).tip,
				} },
			},
		},
		plugins: [markLabels(marks)],
	});
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Run} run
 * @param {boolean} withCache
 */
function drawTimeline(canvas, run, withCache) {
	/** @type {LineSet[]} */
	const lines = [
		...run.levels.map(level => {
			const { mark } = withCache && level.pages_and_cache || level.pages;
			const series = withCache && level.sum_series || level.series;

			return {
				...lineOf(level.window + (mark && ` (${mark})`), series, LEVEL_COLOURS[level.level]),
				stepped: /** @type {"after"} */ ("after"),
			};
		}),
		{ ...lineOf("RSS", run.rss, "#b8c2cc"), fill: true, backgroundColor: "#b8c2cc30" },
	].filter(line => line.data.length).map(line => ({ ...line, borderWidth: 1.5, pointRadius: 0 }));
	const most = Math.max(1, ...lines.flatMap(line => line.data.map(point => point.y)));
	const stepSize = 2 ** Math.ceil(Math.log2(most / 7));

	new Chart(canvas, {
		type: "line",
		data: { datasets: lines },
		options: {
			interaction: { mode: "nearest", intersect: false },
			scales: {
				x: { type: "linear", min: 0, max: run.run_ns / 1e9, ticks: secondTicks() },
				y: { min: 0, ticks: { stepSize, callback: value => formatBytes(+value) } },
			},
			plugins: { tooltip: { callbacks: {
				title: ([item]) => `at ${formatTime(item.parsed.x * 1e9)}`,
				label: item => `${item.dataset.label}: ${formatBytes(item.parsed.y)}`,
			} } },
		},
	});
}

/**
 * @param {HTMLElement} parent
 * @param {Run} run
 */
function addTimeline(parent, run) {
	const hasCache = run.levels.some(level => level.sum_series);
	const title = run.levels.length ? "Levels over time" : "Resident size over time";
	const section = addSection(parent, "timeline", title, run.levels.length ?
		"Pages touched in each window, and the resident size. Click a name to hide its line." : "");
	const holder = make("div", "");
	/** @param {number} choice */
	const draw = choice => {
		clearCharts(holder);
		drawTimeline(addCanvas(holder, title, hasCache ? 255 : 290), run, hasCache && !choice);
	};

	if (hasCache)
		section.append(make("div", "controls",
			makePicker("Count", ["pages + page cache", "pages"], 0, draw)));
	section.append(holder);
	draw(0);
}
