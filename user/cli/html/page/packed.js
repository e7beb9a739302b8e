// SPDX-License-Identifier: GPL-2.0
// Reads the columns of numbers that cli/html/packed.c writes.

/**
 * @param {PackedColumn} column
 * @returns {Float64Array}
 */
function unpack({ count, unit, packed }) {
	const bytes = atob(packed), values = new Float64Array(count);
	let at = 0;
	const readNumber = () => {
		for (let number = 0, weight = 1; ; weight *= 128) {
			const byte = bytes.charCodeAt(at++);

			number += (byte & 127) * weight;
			if (!(byte & 128))
				return number;
		}
	};

	for (let i = 0, value = 0; i < count;) {
		const step = readNumber(), end = i + (step ? 1 : readNumber());

		value += step % 2 ? -(step + 1) / 2 : step / 2;
		// Dividing gives the very number that a time's digits stand for.
		for (const scaled = unit < 1 ? value / Math.round(1 / unit) : value * unit; i < end; i++)
			values[i] = scaled;
	}
	return values;
}

/** @returns {Page} */
function readPage() {
	const data = /** @type {HTMLElement} */ (document.getElementById("data"));

	return JSON.parse(data.textContent || "", (_key, value) =>
		value && typeof value.packed === "string" ? unpack(value) : value);
}
