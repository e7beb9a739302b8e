// SPDX-License-Identifier: GPL-2.0
// archive.js SECONDS: builds 32 MiB that it never reads, and loops over 8 MiB.
"use strict";

/** @returns {Buffer[]} */
function load_archive() {
	const archive = [];

	for (let i = 0; i < 32; i++)
		archive.push(Buffer.alloc(1 << 20, i + 1));
	return archive;
}

/** @param {number} seconds */
function serve(seconds) {
	const hot = Buffer.alloc(8 << 20, 1);
	const end = Date.now() + seconds * 1000;

	do {
		for (let offset = 0; offset < hot.length; offset += 4096)
			hot[offset] ^= 1;
	} while (Date.now() < end);
}

module.exports = load_archive();
serve(Number(process.argv[2]));
