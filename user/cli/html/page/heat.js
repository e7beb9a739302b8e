// SPDX-License-Identifier: GPL-2.0
// Address against time.

const LONGEST_MAPPING_NAME = 30;

/**
 * @param {string} name
 * @param {Band} band
 * @param {number} row
 * @param {[number, number][]} columns
 * @returns {Block[]}
 */
function cellsOf(name, band, row, columns) {
	/** @type {Block[]} */
	const cells = [];

	band.percents.forEach((percent, i) => {
		const [start, end] = columns[i];

		if (i && percent === band.percents[i - 1] && start <= columns[i - 1][1]) {
			cells[cells.length - 1].x[1] = end;
			return;
		}
		cells.push({
			x: [start, end],
			y: row,
			colour: percent ? shade(HOT, 0.1 + 0.9 * Math.sqrt(percent / 100)) : shade(COLD, 0.2),
			tip: () => [name, band.addresses, `${percent}% of ${formatBytes(band.bytes)} touched`],
		});
	});
	return cells;
}

/**
 * @param {string} name
 * @param {Band[]} bands
 * @returns {string}
 */
function mappingLabel(name, bands) {
	const short = baseName(name);
	const cut = short.length > LONGEST_MAPPING_NAME ? "\u2026" : "";
	const size = formatBytes(bands.reduce((sum, band) => sum + band.bytes, 0));

	return `${short.slice(0, LONGEST_MAPPING_NAME)}${cut}  ${size}`;
}

/**
 * @param {HTMLElement} parent
 * @param {Heat | null} heat
 */
function addHeat(parent, heat) {
	if (!heat || !heat.mappings.length)
		return;
	const section = addSection(parent, "heat", "Address against time",
		`The deeper the red, the more of those pages were touched in a window of ${heat.window}; blue is untouched. ` +
		"Addresses rise downwards, pages that were never used are left out, and small mappings are drawn taller than their share." +
		(heat.left_out ? ` Smaller mappings not shown: ${heat.left_out}.` : ""));
	/** @type {Block[]} */
	const blocks = [];
	const rowLabels = new Map(), rules = [];
	let rows = 0;

	for (const { name, bands } of heat.mappings) {
		// A mapping of one page needs the room of two for its name.
		const drawn = bands.length > 1 ? bands : [bands[0], bands[0]];

		rules.push(rows - 0.5);
		rowLabels.set(rows + (drawn.length - 1) / 2, mappingLabel(name, bands));
		for (const band of drawn)
			blocks.push(...cellsOf(name, band, rows++, heat.columns));
	}
	addBlocks(section, "Heat map of address against time", blocks, {
		rows, rowLabels, rules, rowHeight: rows > 50 ? 6.5 : 8, outlined: false,
		x: {
			min: heat.columns[0][0],
			max: heat.columns[heat.columns.length - 1][1],
			grid: { display: false },
			ticks: secondTicks(),
		},
	});
}
