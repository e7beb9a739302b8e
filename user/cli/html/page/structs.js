// SPDX-License-Identifier: GPL-2.0
// Struct layouts, as they are and as advised.

const LINE_BYTES = 64;
/** Of a larger struct, the table has the rest. */
const DRAWN_LINES = 8;

/**
 * @param {string} title
 * @param {Layout} layout
 * @param {number} most the count of the struct's hottest field
 * @returns {HTMLElement}
 */
function drawLayout(title, { fields, size }, most) {
	const lines = Array.from({ length: clamp(Math.ceil(size / LINE_BYTES), 1, DRAWN_LINES) },
		() => make("div", "line"));

	for (const field of fields) {
		const { bit_offset = 8 * field.offset, bit_size = 8 * field.size } = field;
		const end = Math.min((bit_offset + bit_size) / 8, lines.length * LINE_BYTES);

		for (let at = bit_offset / 8; at < end; at += LINE_BYTES - at % LINE_BYTES) {
			const left = at % LINE_BYTES;
			const block = lines[Math.floor(at / LINE_BYTES)].appendChild(make("div", "block", field.name));

			placeAcross(block, left / LINE_BYTES, Math.min(LINE_BYTES - left, end - at) / LINE_BYTES);
			block.style.background = field.count ?
				shade("hot", heatOf(100 * field.count / most)) : shade("cold", 0.4);
			tipOnPointer(block, () => [field.name, field.type,
				`${formatCounted(field.size, "byte")} at ${field.offset}`,
				`${formatCount(field.count)} accesses`]);
		}
	}
	return make("figure", "", make("figcaption", "quiet", `${title}: ${formatCounted(size, "byte")}`),
		...lines,
		make("details", "", make("summary", "", formatCounted(fields.length, "field")),
			listFields(fields, size)));
}

/**
 * @param {Field[]} fields
 * @param {number} size
 * @returns {HTMLElement}
 */
function listFields(fields, size) {
	const table = make("table", "", makeHeadings(["field", "type"], ["offset", "size", "accesses"]));
	/** @type {(className: string, text: string) => void} */
	const remark = (className, text) => {
		table.appendChild(make("tr", className)).appendChild(make("td", "", text)).colSpan = 5;
	};
	let end = 0, line = 0;

	for (const field of fields) {
		if (field.offset > end)
			remark("hole", `hole of ${formatBytes(field.offset - end)}`);
		if (field.offset >= (line + 1) * LINE_BYTES) {
			line = Math.floor(field.offset / LINE_BYTES);
			remark("boundary", `cache line ${line}, from byte ${line * LINE_BYTES}`);
		}
		table.append(make("tr", "", make("td", "name", field.name), make("td", "name quiet", field.type),
			...[field.offset, field.size, field.count].map(formatCount).map(makeNumber)));
		end = Math.max(end, field.offset + field.size);
	}
	if (size > end)
		remark("hole", `padding of ${formatBytes(size - end)}`);
	return table;
}

/**
 * @param {Struct} struct
 * @returns {HTMLElement}
 */
function makeStruct(struct) {
	const most = struct.fields.reduce((count, field) => Math.max(count, field.count), 1);
	const { action, text, reorder, split } = struct.advice;
	const advised = action === "reorder" ? reorder : action === "split" ? split : null;

	return make("article", "", make("h3", "name", struct.name),
		make("p", "quiet", joinFacts([formatPlace(struct.file, struct.line),
			`${formatCount(struct.count)} accesses`, `ratio ${formatCount(struct.ratio)}`])),
		make("p", "", text),
		make("div", "halves", drawLayout("Now", struct, most), ...advised ?
			[drawLayout(action === "split" ? "The hot part, split off" : "Reordered", advised, most)] : []));
}

/**
 * @param {HTMLElement} parent
 * @param {Struct[]} structs
 */
function addStructs(parent, structs) {
	if (!structs.length)
		return;
	const section = addSection(parent, "structs", "Struct layouts", "whole run");

	addRemark(section,
		`One row is one cache line, for an object that starts on one; at most ${DRAWN_LINES} are drawn. ` +
		"The deeper the red, the more accesses; blue has none, and a gap is a hole. Those with most to gain come first.");
	const list = section.appendChild(make("div", ""));

	showSome(list, structs, 4, struct => list.append(makeStruct(struct)));
}
