// SPDX-License-Identifier: GPL-2.0
// What the charts of lines share.

/** In pixels. A pointer that is further from every line is under none. */
const LINE_REACH = 40;
/** Of A and B. Red and blue stand for touched and cold. */
const SIDE_COLOURS = ["cache", "level-3"];

/** @type {(name: string) => string} */
const colourOf = name => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

/**
 * @param {"hot" | "cold"} name
 * @param {number} strength from 0, which is neutral, to 1
 * @returns {string}
 */
const shade = (name, strength) =>
	`color-mix(in srgb, var(--${name}-fill) ${Math.round(100 * strength)}%, var(--neutral))`;

function styleCharts() {
	Chart.defaults.animation = false;
	Chart.defaults.maintainAspectRatio = false;
	Chart.defaults.color = colourOf("quiet");
	Chart.defaults.borderColor = colourOf("grid");
	Chart.defaults.font.family = "system-ui, sans-serif";
	Chart.defaults.events = [];
	Chart.defaults.plugins.legend.display = false;
	Chart.defaults.plugins.tooltip.enabled = false;
}

/**
 * @param {string} label "" for one that is not to be named
 * @param {Point[]} data
 * @param {string} colour the name of one in page.css
 * @param {Partial<Line>} style
 * @returns {Line}
 */
function lineOf(label, data, colour, style = {}) {
	const borderColor = colourOf(colour);
	/** @type {(segment: { p0DataIndex: number, p1DataIndex: number }) => boolean | undefined} */
	const isFaint = segment => data[segment.p0DataIndex].isFaint || data[segment.p1DataIndex].isFaint;

	return {
		label, data, borderColor, borderWidth: 2, pointRadius: 0,
		backgroundColor: borderColor + (style.fill ? "48" : ""),
		segment: data.some(point => point.isFaint) ? {
			borderColor: segment => borderColor + (isFaint(segment) ? "50" : ""),
			backgroundColor: segment => borderColor + (isFaint(segment) ? "18" : "48"),
		} : undefined,
		...style,
	};
}

/**
 * @param {number} most
 * @returns {Axis} from 0, in steps that are round in bytes
 */
function byteAxis(most) {
	const stepSize = 2 ** Math.ceil(Math.log2(Math.max(most, 4096) / 6));

	return {
		type: "linear", min: 0, max: stepSize / 2 * (Math.floor(2 * most / stepSize) + 1),
		afterBuildTicks: axis => {
			axis.ticks = Array.from({ length: axis.max / stepSize + 1 }, (_, i) => ({ value: i * stepSize }));
		},
		ticks: { maxRotation: 0, callback: value => formatRoundBytes(+value) },
	};
}

/**
 * @param {{ x: number, y: number }} at
 * @param {{ x: number, y: number }} from
 * @param {{ x: number, y: number }} to
 * @returns {{ distance: number, share: number }} of the nearest point between the last two
 */
function nearestOnSegment(at, from, to) {
	const x = to.x - from.x, y = to.y - from.y;
	const share = clamp(((at.x - from.x) * x + (at.y - from.y) * y) / (x * x + y * y) || 0, 0, 1);

	return { distance: Math.hypot(from.x + share * x - at.x, from.y + share * y - at.y), share };
}

/** @type {(chart: LineChart) => number[]} */
const namedLines = chart => chart.data.datasets.flatMap((line, i) =>
	line.label && chart.isDatasetVisible(i) ? [i] : []);

/** @type {(chart: LineChart, line: number, point: number) => string[]} */
const describePoint = (chart, line, point) =>
	[chart.data.datasets[line].label || "", ...chart.data.datasets[line].data[point].tip()];

/**
 * The library would take the nearest point, which between two windows' ends is often another line's.
 * @param {LineChart} chart
 * @param {PointerEvent} event
 * @returns {string[] | null}
 */
function describeLineAt(chart, event) {
	const corner = chart.canvas.getBoundingClientRect();
	const at = { x: event.clientX - corner.left, y: event.clientY - corner.top };
	let best = { distance: LINE_REACH, line: -1, point: 0 };

	for (const line of namedLines(chart))
		chart.getDatasetMeta(line).data.forEach((point, i, points) => {
			const { distance, share } = nearestOnSegment(at, point, points[i + 1] || point);

			if (distance < best.distance)
				best = { distance, line, point: i + Math.round(share) };
		});
	return best.line < 0 ? null : describePoint(chart, best.line, best.point);
}

/** @param {LineChart} chart */
function walkByArrows(chart) {
	let row = 0, point = -1;

	onArrows(chart.canvas, (across, down) => {
		const lines = namedLines(chart), corner = chart.canvas.getBoundingClientRect();

		if (!lines.length)
			return;
		row = clamp(row + down, 0, lines.length - 1);
		const points = chart.getDatasetMeta(lines[row]).data;

		point = clamp(point + across, 0, points.length - 1);
		showTip(describePoint(chart, lines[row], point),
			corner.left + points[point].x, corner.top + points[point].y);
	});
}

/**
 * @param {LineChart} chart
 * @param {number} index
 * @param {Set<string>} hidden
 * @returns {HTMLElement}
 */
function makeKey(chart, index, hidden) {
	const { label = "", borderColor, borderDash } = chart.data.datasets[index];
	const show = () => {
		chart.setDatasetVisibility(index, !hidden.has(label));
		button.setAttribute("aria-pressed", String(!hidden.has(label)));
	};
	const button = makeButton(label, () => {
		if (!hidden.delete(label))
			hidden.add(label);
		show();
		chart.update();
	});

	button.style.setProperty("--line", `3px ${borderDash ? "dotted" : "solid"} ${borderColor}`);
	show();
	return button;
}

/**
 * @param {HTMLElement} parent
 * @param {string} description
 * @returns {{ chart: LineChart, holder: HTMLElement, draw: (lines: Line[], x: Axis, y: Axis) => void }}
 */
function addLineChart(parent, description) {
	const canvas = make("canvas", ""), holder = make("div", "chart", canvas), legend = make("div", "legend");
	const hidden = new Set();

	parent.append(holder, legend);
	canvas.setAttribute("role", "img");
	canvas.setAttribute("aria-label", `${description}. The arrow keys read its figures.`);
	/** @type {LineChart} */
	const chart = new Chart(canvas, { type: "line", data: { datasets: [] } });

	tipOnPointer(canvas, event => describeLineAt(chart, event));
	walkByArrows(chart);
	return { chart, holder, draw(lines, x, y) {
		chart.data.datasets = lines.filter(line => line.data.length);
		chart.options.scales = { x, y };
		legend.replaceChildren(...chart.data.datasets.flatMap((line, i) =>
			line.label ? [makeKey(chart, i, hidden)] : []));
		chart.update();
	} };
}
