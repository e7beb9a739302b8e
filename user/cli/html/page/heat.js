// SPDX-License-Identifier: GPL-2.0
// Address against time.

const BAND_PIXELS = 5;
const LEAST_MAPPING_PIXELS = 21;

/** @type {(percent: number) => number} */
const heatOf = percent => 0.15 + 0.85 * Math.sqrt(percent / 100);

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Heat} heat
 * @param {Band[]} bands
 * @param {Span} span
 */
function paintBands(canvas, heat, bands, span) {
	const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
	const { first, end } = overlapping(heat, span);
	const untouched = colourOf("untouched"), hot = colourOf("hot");

	context.clearRect(0, 0, canvas.width, canvas.height);
	for (let column = first; column < end; column++) {
		const [left, right] = [heat.start[column], heat.end[column]]
			.map(time => Math.round(canvas.width * clamp(shareOf(span, time), 0, 1)));
		// A thinned recording's windows are far apart, and narrower than a pixel.
		const width = Math.max(3, right - left);

		context.globalAlpha = 1;
		context.fillStyle = untouched;
		context.fillRect(left, 0, width, bands.length);
		context.fillStyle = hot;
		bands.forEach(({ percents: { [column]: percent } }, row) => {
			context.globalAlpha = percent && heatOf(percent);
			context.fillRect(left, row, width, 1);
		});
	}
}

/**
 * @param {HTMLElement} map
 * @param {Run} run
 * @param {Heat} heat
 * @param {Heat["mappings"][0]} mapping
 */
function addMapping(map, run, heat, { name, copies, bands }) {
	const canvas = make("canvas", ""), size = bands.reduce((sum, band) => sum + band.bytes, 0);
	const label = make("div", "mapping",
		make("span", "name", baseName(name)),
		make("span", "quiet", formatBytes(size) + (copies > 1 ? ` in ${formatCount(copies)} copies` : "")));
	/** @type {(row: number, column: number) => string[]} */
	const describe = (row, column) => [
		name, `${bands[row].percents[column]}% of ${formatBytes(bands[row].bytes)} touched`,
		bands[row].addresses, formatSpan({ from: heat.start[column], to: heat.end[column] }),
	];
	/** @type {Span} */
	let span = run;
	let row = 0, column = -1;

	map.append(label, canvas);
	label.title = name;
	Object.assign(canvas, { width: 1200, height: bands.length });
	canvas.style.height = `${Math.max(LEAST_MAPPING_PIXELS, BAND_PIXELS * bands.length)}px`;
	canvas.setAttribute("role", "img");
	canvas.setAttribute("aria-label", `Touched pages of ${name}. The arrow keys read its figures.`);
	tipOnPointer(canvas, event => {
		const box = canvas.getBoundingClientRect();
		const [from, to] = [-1, 1].map(reach =>
			span.from + (span.to - span.from) * (event.clientX + reach - box.left) / box.width);
		const { first, end } = overlapping(heat, { from, to });
		const band = Math.floor(bands.length * (event.clientY - box.top) / box.height);

		return first < end ? describe(clamp(band, 0, bands.length - 1), first) : null;
	});
	onArrows(canvas, (across, down) => {
		const { first, end } = overlapping(heat, span), box = canvas.getBoundingClientRect();

		row = clamp(row + down, 0, bands.length - 1);
		column = clamp(column + across, first, end - 1);
		if (first < end)
			showTip(describe(row, column), box.left + box.width * shareOf(span, heat.start[column]),
				box.top + box.height * row / bands.length);
	});
	followStretch(run, [], stretch => paintBands(canvas, heat, bands, span = stretch));
}

/**
 * @param {HTMLElement} parent
 * @param {Run} run
 */
function addHeat(parent, run) {
	const { heat } = run;

	if (!heat || !heat.mappings.length)
		return;
	const section = addSection(parent, "heat", "Address against time");
	const map = make("div", "map"), ruler = make("div", "ruler");

	addRemark(section, "The deeper the red, the more of those pages " +
		(heat.window ? `a window of ${heat.window} touched. ` : "were touched. ") +
		"Addresses rise downwards, pages that were never used are left out, and small mappings are drawn taller than their share." +
		(heat.mappings.some(mapping => mapping.copies > 1) ?
			" Each process has a copy of its own, and a new one at each exec; sizes are their sums." : "") +
		(heat.left_out ? ` Mappings not shown: ${heat.left_out}.` : ""));
	section.append(map);
	for (const mapping of heat.mappings)
		addMapping(map, run, heat, mapping);
	map.append(ruler);
	chooseByDragging(map, () => ({ ...chosenStretch(run), left: ruler.offsetLeft, right: map.clientWidth }));
	followStretch(run, [], stretch => drawRuler(ruler, stretch));
	new ResizeObserver(() => drawRuler(ruler, chosenStretch(run))).observe(ruler);
}
