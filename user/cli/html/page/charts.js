// SPDX-License-Identifier: GPL-2.0
// What the charts share.

const INK = "#1f2933";
const QUIET = "#66727f";
const HOT = [217, 72, 30];
const COLD = [52, 120, 190];
const CACHED = [31, 158, 137];
const PALE = [243, 240, 234];

Chart.defaults.animation = false;
Chart.defaults.maintainAspectRatio = false;
Chart.defaults.color = QUIET;
Chart.defaults.borderColor = "#eceff2";
Chart.defaults.font.family = "system-ui, sans-serif";
Chart.defaults.plugins.legend.position = "bottom";
Chart.defaults.plugins.legend.labels.boxHeight = 0;
Chart.defaults.plugins.legend.labels.boxWidth = 22;
Chart.defaults.plugins.tooltip.displayColors = false;

/**
 * @param {number[]} colour
 * @param {number} strength from 0, which is pale, to 1
 * @returns {string}
 */
function shade(colour, strength) {
	return `rgb(${PALE.map((pale, i) => Math.round(pale + (colour[i] - pale) * strength))})`;
}

/**
 * @param {HTMLElement} parent
 * @param {string} description
 * @param {number} height
 * @returns {HTMLCanvasElement}
 */
function addCanvas(parent, description, height) {
	const canvas = make("canvas", "");

	canvas.setAttribute("role", "img");
	canvas.setAttribute("aria-label", description);
	parent.appendChild(make("div", "chart", canvas)).style.height = `${height}px`;
	return canvas;
}

/** @returns {{ includeBounds: false, maxRotation: 0, callback: (value: number | string) => string }} */
function secondTicks() {
	return { includeBounds: false, maxRotation: 0, callback: value => `${+(+value).toPrecision(6)} s` };
}

/** @param {HTMLElement} parent */
function clearCharts(parent) {
	for (const chart of Object.values(Chart.instances))
		if (parent.contains(chart.canvas))
			chart.destroy();
	parent.replaceChildren();
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {string} text
 * @param {number} room in pixels
 * @returns {string}
 */
function shorten(context, text, room) {
	const width = context.measureText(text).width;
	const letters = Math.floor(text.length * room / width) - 2;

	if (width <= room)
		return text;
	return letters < 2 ? "" : `${text.slice(0, letters)}\u2026`;
}

/**
 * @param {Block[]} blocks
 * @returns {ChartPlugin}
 */
function blockLabels(blocks) {
	return {
		id: "blockLabels",
		afterDatasetsDraw({ ctx, scales: { x, y } }) {
			ctx.save();
			ctx.font = `12px ${Chart.defaults.font.family}`;
			ctx.textBaseline = "middle";
			for (const block of blocks) {
				if (!block.label)
					continue;
				const [left, right] = block.x.map(end => x.getPixelForValue(end));

				ctx.fillStyle = block.light ? "white" : INK;
				ctx.fillText(shorten(ctx, block.label, right - left - 8),
					left + 4, y.getPixelForValue(block.y) + 1);
			}
			ctx.restore();
		},
	};
}

/**
 * Floating bars, in rows from the top down: a flame graph, a heat map, a struct.
 * @param {HTMLElement} parent
 * @param {string} description
 * @param {Block[]} blocks
 * @param {{ rows: number, rowHeight: number, outlined: boolean,
 *	x: import("chart.js").ScaleOptions<"linear">,
 *	rowLabels?: Map<number, string>, rules?: number[] }} form
 */
function addBlocks(parent, description, blocks, form) {
	const axisHeight = form.x.display === false ? 0 : form.x.title ? 50 : 28;
	const { rowLabels = new Map(), rules = [] } = form;
	/** @type {import("chart.js").ChartConfiguration<"bar", Block[]>} */
	const configuration = {
		type: "bar",
		data: { datasets: [{
			data: blocks,
			backgroundColor: blocks.map(block => block.colour),
			barThickness: form.rowHeight,
			borderColor: "white",
			borderWidth: form.outlined ? 0.7 : 0,
			borderSkipped: false,
			inflateAmount: form.outlined ? 0 : 0.4,
		}] },
		options: {
			indexAxis: "y",
			layout: { autoPadding: false },
			scales: {
				x: { ...form.x, type: "linear", afterFit: axis => { axis.height = axisHeight; } },
				y: {
					type: "linear",
					display: rowLabels.size > 0,
					reverse: true,
					offset: false,
					min: -0.5,
					max: form.rows - 0.5,
					afterBuildTicks: axis => {
						axis.ticks = [...rowLabels.keys(), ...rules].map(value => ({ value }));
					},
					afterFit: axis => { axis.paddingTop = axis.paddingBottom = 0; },
					ticks: { autoSkip: false, color: INK, callback: value => rowLabels.get(value) || "" },
					grid: {
						offset: false,
						z: 1,
						color: line => line.tick && rules.includes(line.tick.value) ? QUIET : "transparent",
					},
				},
			},
			onClick: (_event, [hit]) => {
				// Not at once: the chart that is handling this may be replaced.
				if (hit)
					setTimeout(blocks[hit.index].choose || (() => null));
			},
			plugins: {
				legend: { display: false },
				tooltip: {
					filter: (_item, index) => index === 0,
					callbacks: { title: () => "", label: item => blocks[item.dataIndex].tip() },
				},
			},
		},
		plugins: [blockLabels(blocks)],
	};

	new Chart(addCanvas(parent, description, form.rows * form.rowHeight + axisHeight), configuration);
}
