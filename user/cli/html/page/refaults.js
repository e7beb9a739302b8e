// SPDX-License-Identifier: GPL-2.0
// Refaults against the memory limit, as wsetctl report --curve has them.

/** @type {(rate: number) => string} */
const formatRate = rate => (+rate.toPrecision(2)).toLocaleString("en");

/**
 * @param {RefaultPoint} point
 * @returns {string}
 */
function describeRefaults({ refaults_per_second: rate, low, high }) {
	return `~${formatRate(rate)} a second (about ${formatRate(low)} ` +
		`${high === null ? "or more" : `to ${formatRate(high)}`})`;
}

/**
 * The band is drawn only where it has both ends, and the estimate is dashed elsewhere.
 * @param {RefaultCurve} curve
 * @param {string} prefix
 * @param {number[]} colour
 * @param {boolean} withWorst
 * @returns {LineSet[]}
 */
function refaultLines({ points }, prefix, colour, withWorst) {
	const bounded = points.filter(point => point.high !== null);
	/** @type {(label: string, from: RefaultPoint[], rate: (point: RefaultPoint) => number) => LineSet} */
	const line = (label, from, rate) => ({
		...lineOf(label, from.map(point =>
			({ x: point.limit_bytes, y: rate(point), tip: describeRefaults(point) })), shade(colour, 1)),
		pointRadius: 0,
	});
	const band = { borderWidth: 0, backgroundColor: `rgba(${colour}, 0.2)` };
	const worst = points.map(point => ({ ...point, ...point.worst }));

	return [
		{
			...line(`${prefix}over the run`, points, point => point.refaults_per_second),
			segment: { borderDash: ({ p0DataIndex }) => points[p0DataIndex].high === null ? [4, 4] : [] },
		},
		{ ...line("", bounded, point => point.low), ...band },
		{ ...line("", bounded, point => point.high || 0), ...band, fill: "-1" },
		...withWorst ? [{
			...line("in the worst stretch", worst, point => point.refaults_per_second),
			borderColor: QUIET, backgroundColor: QUIET, borderWidth: 1,
		}] : [],
	];
}

/**
 * @param {HTMLElement} parent
 * @param {Run[]} runs
 * @param {"with_swap" | "without_swap"} pool
 */
function addRefaultChart(parent, runs, pool) {
	const sides = runs.flatMap(({ curve }, side) => curve ? [{
		curve: curve[pool],
		prefix: runs.length > 1 ? `${"AB"[side]}: ` : "",
		colour: side + 1 < runs.length ? COLD : HOT,
	}] : []);
	const title = `Refaults by memory limit, ${pool.replace("_", " ")}`;
	const section = addSection(parent, `refaults_${pool}`, title, sides.map(({ curve, prefix }) =>
		`${prefix}They begin below about ${formatBytes(curve.knee_bytes)}` +
		(curve.floor_bytes ? `; under ${formatBytes(curve.floor_bytes)} it is killed.` : ".")).join(" "));
	const most = 1.05 * Math.max(...sides.map(({ curve }) => curve.safe_bytes));
	const stepSize = 2 ** Math.ceil(Math.log2(most / 7));

	new Chart(addCanvas(section, title, 290), {
		type: "line",
		data: { datasets: sides.flatMap(({ curve, prefix, colour }) =>
			refaultLines(curve, prefix, colour, runs.length === 1)) },
		options: {
			interaction: { mode: "nearest", intersect: false },
			scales: {
				x: {
					type: "linear", min: 0, max: stepSize * Math.ceil(most / stepSize),
					ticks: { maxRotation: 0, stepSize, callback: value => formatBytes(+value) },
				},
				y: { min: 0, suggestedMax: 10, title: { display: true, text: "pages a second" } },
			},
			plugins: {
				legend: { labels: { filter: item => item.text !== "" } },
				tooltip: {
					filter: (_item, index) => index === 0,
					callbacks: {
						title: ([item]) => `at ${formatBytes(item.parsed.x)}`,
						label: item => /** @type {{ tip: string }} */ (item.raw).tip,
					},
				},
			},
		},
	});
}

/**
 * @param {HTMLElement} parent
 * @param {Run[]} runs
 */
function addRefaults(parent, runs) {
	const notes = runs.flatMap(({ curve }, side) => (curve ? curve.notes : [])
		.map(note => runs.length > 1 ? `${"AB"[side]}: ${note}` : note));

	if (!runs.some(run => run.curve))
		return;
	const halves = parent.appendChild(make("div", "halves"));

	addRefaultChart(halves, runs, "with_swap");
	addRefaultChart(halves, runs, "without_swap");
	parent.append(makeList(notes, "quiet"));
}
