// SPDX-License-Identifier: GPL-2.0
// A steady service. It keeps 4 MiB in arrays so large that V8 gives each a mapping
// of its own, at a random address, and replaces them for ever.
const ARRAYS = 16, ELEMENTS = 32768;
const kept = [];

require("fs").writeFileSync(process.argv[2], "ready\n");
for (let turn = 0; ; turn = (turn + 1) % ARRAYS)
	kept[turn] = new Array(ELEMENTS).fill(turn);
