// SPDX-License-Identifier: GPL-2.0
// Struct layouts and size ranges.

const LINE_BYTES = 64;
/** Of a larger struct, the table has the rest. */
const DRAWN_LINES = 8;

/**
 * @param {Struct} struct
 * @returns {Block[]}
 */
function fieldBlocks(struct) {
	const most = struct.fields.reduce((count, field) => Math.max(count, field.count), 1);
	/** @type {Block[]} */
	const blocks = [];

	for (const field of struct.fields) {
		const { bit_offset = 8 * field.offset, bit_size = 8 * field.size } = field;
		const end = Math.min((bit_offset + bit_size) / 8, DRAWN_LINES * LINE_BYTES);
		const strength = Math.sqrt(field.count / most);

		for (let at = bit_offset / 8; at < end; at += LINE_BYTES - at % LINE_BYTES) {
			const left = at % LINE_BYTES;

			blocks.push({
				x: [left, Math.min(LINE_BYTES, left + end - at)],
				y: Math.floor(at / LINE_BYTES),
				colour: field.count ? shade(HOT, 0.1 + 0.9 * strength) : shade(COLD, 0.25),
				light: strength > 0.7,
				label: field.name,
				tip: () => [`${field.name}: ${formatCount(field.count)} accesses`],
			});
		}
	}
	return blocks;
}

/**
 * @param {Struct} struct
 * @returns {HTMLElement}
 */
function makeLayout(struct) {
	const table = make("table", "", make("tr", "", make("th", "", "field"), make("th", "", "type"),
		...["offset", "size", "accesses"].map(text => make("th", "number", text))));
	/** @type {(className: string, text: string) => void} */
	const remark = (className, text) => {
		table.appendChild(make("tr", className)).appendChild(make("td", "", text)).colSpan = 5;
	};
	let end = 0, line = 0;

	for (const field of struct.fields) {
		if (field.offset > end)
			remark("hole", `hole of ${formatBytes(field.offset - end)}`);
		if (field.offset >= (line + 1) * LINE_BYTES) {
			line = Math.floor(field.offset / LINE_BYTES);
			remark("boundary", `cache line ${line}, from byte ${line * LINE_BYTES}`);
		}
		table.append(make("tr", "", make("td", "name", field.name), make("td", "name quiet", field.type),
			...[field.offset, field.size, field.count]
				.map(number => make("td", "number", formatCount(number)))));
		end = Math.max(end, field.offset + field.size);
	}
	if (struct.size > end)
		remark("hole", `padding of ${formatBytes(struct.size - end)}`);
	return table;
}

/**
 * @param {HTMLElement} parent
 * @param {Struct} struct
 */
function addStruct(parent, struct) {
	const rows = Math.max(1, Math.min(DRAWN_LINES, Math.ceil(struct.size / LINE_BYTES)));
	const article = parent.appendChild(make("article", "", make("h3", "", struct.name), make("p", "quiet",
		`${formatPlace(struct.file, struct.line)} \u00b7 ${formatCount(struct.size)} bytes \u00b7 ` +
		`${formatCount(struct.count)} accesses \u00b7 ratio ${formatCount(struct.ratio)}`)));

	addBlocks(article, `Layout of ${struct.name}`, fieldBlocks(struct), {
		rows, rowHeight: 26, outlined: true,
		rowLabels: new Map(Array.from({ length: rows }, (_, row) => [row, `line ${row}`])),
		rules: Array.from({ length: rows }, (_, row) => row - 0.5),
		x: { min: 0, max: LINE_BYTES, ticks: { stepSize: 8 }, grid: { drawOnChartArea: false } },
	});
	article.append(make("p", "", struct.advice.text),
		make("details", "", make("summary", "", `All ${struct.fields.length} fields`), makeLayout(struct)));
}

/**
 * @param {HTMLElement} parent
 * @param {Struct[]} structs
 */
function addStructs(parent, structs) {
	if (!structs.length)
		return;
	const list = addSection(parent, "structs", "Struct layouts",
		`One row is one cache line, for an object that starts on one; at most ${DRAWN_LINES} are drawn. ` +
		"The deeper the red, the more accesses; blue has none, and white is a hole. Those with most to gain come first.")
		.appendChild(make("div", ""));

	showSome(list, structs, 4, struct => addStruct(list, struct));
}

/**
 * @param {HTMLElement} parent
 * @param {Site} site
 */
function addSite(parent, site) {
	const { dominant, buckets } = site;
	const article = parent.appendChild(make("article", "", make("h3", "", site.name), make("p", "quiet", [
		formatPlace(site.file, site.line),
		`${formatCount(site.count)} call${site.count === 1 ? "" : "s"}`,
		dominant ? `${Math.floor(100 * dominant.count / site.count)}% are ${dominant.value}` : "",
	].filter(Boolean).join(" \u00b7 "))));

	new Chart(addCanvas(article, `Sizes of ${site.name}`, 150), {
		type: "bar",
		data: {
			labels: buckets.map(bucket => bucket.label.replace(/.*\((\w+)\)/, "$1")),
			datasets: [{
				data: buckets.map(bucket => bucket.count),
				backgroundColor: shade(COLD, 0.85),
				maxBarThickness: 40,
			}],
		},
		options: {
			scales: { x: { grid: { display: false } }, y: { ticks: { maxTicksLimit: 4, precision: 0 } } },
			plugins: {
				legend: { display: false },
				tooltip: { callbacks: { title: ([item]) => buckets[item.dataIndex].label } },
			},
		},
	});
}

/**
 * @param {HTMLElement} parent
 * @param {Site[]} sites
 */
function addSizes(parent, sites) {
	if (!sites.length)
		return;
	const grid = addSection(parent, "sizes", "Size ranges", "Calls by size, the busiest sites first.")
		.appendChild(make("div", "thirds"));

	showSome(grid, sites, 6, site => addSite(grid, site));
}
