// SPDX-License-Identifier: GPL-2.0
// Refaults against the memory limit, as wsetctl report --curve has them.

/** @type {(rate: number) => string} */
const formatRate = rate => (+rate.toPrecision(2)).toLocaleString("en");

/** @type {(point: RefaultPoint) => string[]} */
const describeRefaults = ({ limit_bytes, refaults_per_second: rate, low, high }) => [
	`~${formatRate(rate)} a second (about ${formatRate(low)} ${high === null ? "or more" : `to ${formatRate(high)}`})`,
	`at a limit of ${formatBytes(limit_bytes)}`,
];

/**
 * The band is drawn only where it has both ends, and the estimate is dashed elsewhere.
 * @param {RefaultCurve} curve
 * @param {string} prefix
 * @param {string} colour
 * @returns {Line[]}
 */
function refaultLines({ points }, prefix, colour) {
	const bounded = points.filter(point => point.high !== null);
	const worst = points.map(point => ({ ...point, ...point.worst }));
	/** @type {(from: RefaultPoint[], rate?: (point: RefaultPoint) => number) => Point[]} */
	const plot = (from, rate = point => point.refaults_per_second) =>
		from.map(point => ({ x: point.limit_bytes, y: rate(point), tip: () => describeRefaults(point) }));

	return [
		lineOf(`${prefix}over the run`, plot(points), colour, {
			segment: { borderDash: ({ p0DataIndex }) => points[p0DataIndex].high === null ? [4, 4] : [] },
		}),
		lineOf("", plot(bounded, point => point.low), colour, { borderWidth: 0 }),
		lineOf("", plot(bounded, point => point.high || 0), colour, { borderWidth: 0, fill: "-1" }),
		lineOf("in the worst stretch", prefix ? [] : plot(worst), "quiet", { borderWidth: 1 }),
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
		colour: runs.length > 1 ? SIDE_COLOURS[side] : "hot",
	}] : []);
	const title = pool === "with_swap" ? "With swap" : "Without swap";
	const article = parent.appendChild(make("article", "", make("h3", "", title)));

	article.id = pool;
	addRemark(article, sides.map(({ curve, prefix }) =>
		`${prefix}They begin below about ${formatBytes(curve.knee_bytes)}` +
		(curve.floor_bytes ? `; under ${formatBytes(curve.floor_bytes)} it is killed.` : ".")).join(" "));
	addLineChart(article, `Refaults by memory limit. ${title}`).draw(
		sides.flatMap(({ curve, prefix, colour }) => refaultLines(curve, prefix, colour)),
		byteAxis(1.05 * Math.max(...sides.map(({ curve }) => curve.safe_bytes))),
		{ min: 0, suggestedMax: 10, title: { display: true, text: "pages a second" } });
}

/**
 * @param {HTMLElement} parent
 * @param {Run[]} runs
 */
function addRefaults(parent, runs) {
	const notes = runs.flatMap(({ curve }, side) => (curve ? curve.notes : [])
		.map(note => runs.length > 1 ? `${"AB"[side]}: ${note}` : note));

	if (runs.some(run => run.lacks_curve))
		addRemark(parent,
			"The refault curve of so long a run takes a while: wsetctl report --curve --html has it.");
	if (!runs.some(run => run.curve))
		return;
	const section = addSection(parent, "refaults", "Refaults by memory limit",
		runs.length > 1 ? "each side's first run" : wholeName(runs[0]));
	const halves = section.appendChild(make("div", "halves"));

	addRefaultChart(halves, runs, "with_swap");
	addRefaultChart(halves, runs, "without_swap");
	section.append(makeList(notes, "quiet"));
}
