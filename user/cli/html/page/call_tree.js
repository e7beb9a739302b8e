// SPDX-License-Identifier: GPL-2.0
// Stacks, merged by the names of their frames. Only what is drawn is ever built.

/**
 * The frames that lead to a row. A run of one name, as in a stripped library, is one step.
 * @param {Owners} owners
 * @param {Stack} stack
 * @param {boolean} bottomUp from the site that allocates, and not from main()
 * @returns {number[]}
 */
function pathOf({ frames: { names } }, { frames, site }, bottomUp) {
	return (bottomUp ? frames.slice(0, site + 1).reverse() : frames)
		.filter((frame, i, all) => !i || names[frame] !== names[all[i - 1]]);
}

/**
 * @param {Owners} owners
 * @param {Share[]} rows
 * @param {boolean} bottomUp
 * @returns {Branch}
 */
function growTree(owners, rows, bottomUp) {
	const { names, places } = owners.frames;
	/** @type {Map<Share, number[]>} */
	const paths = new Map(rows.map(row => [row, pathOf(owners, row, bottomUp)]));
	/** @type {(row: Share, depth: number) => number | undefined} */
	const stepOf = (row, depth) => (paths.get(row) || [])[depth];

	/**
	 * Rows with one path differ in some line, so each that the text lists has a frame here too.
	 * @param {Share[]} ended
	 * @returns {((row: Share) => number | undefined) | undefined}
	 */
	const firstDifference = ended => ended.length < 2 ? undefined : ended[0].frames
		.map((_, i) => (/** @type {Share} */ row) => row.frames[row.frames.length - 1 - i])
		.find(frameOf => ended.some(row => frameOf(row) !== frameOf(ended[0])));

	/** @type {(name: string, frames: number[], members: Share[], depth: number) => Branch} */
	const branch = (name, frames, members, depth) => ({
		name, frames, rows: members, ...sumOf(members),
		children() {
			const lineOfRow = firstDifference(members.filter(row => stepOf(row, depth) === undefined));
			/** @type {Map<string, { frames: number[], rows: Share[] }>} */
			const groups = new Map();

			for (const row of members) {
				const step = stepOf(row, depth);
				const next = step === undefined && lineOfRow ? lineOfRow(row) : step;

				if (next === undefined)
					continue;
				const key = step === undefined ? `at ${places[next] || names[next]}` :
					bottomUp && !depth ? nameWithPlace(owners, next) : names[next];
				const group = groups.get(key) || { frames: [], rows: [] };

				groups.set(key, group);
				group.frames.push(next);
				group.rows.push(row);
			}
			// Two files of one name would be told apart for ever.
			if (lineOfRow && groups.size === 1 && [...groups.values()][0].rows.length === members.length)
				return [];
			return [...groups].map(([key, group]) => branch(key, group.frames, group.rows, depth + 1));
		},
	});

	return branch("all", [], rows, 0);
}

/**
 * Short, and the same in any stretch: a name's part in the URL.
 * @param {Branch} branch
 * @returns {string}
 */
function keyOf({ name }) {
	let hash = 0;

	for (let i = 0; i < name.length; i++)
		hash = Math.imul(hash, 31) + name.charCodeAt(i) >>> 0;
	return hash.toString(36);
}

/**
 * @param {Branch} root
 * @param {string} zoom keys, with dots between them
 * @returns {Branch[]} from the root, as far as they lead
 */
function branchesTo(root, zoom) {
	const path = [root];

	for (const key of zoom.split(".")) {
		const next = path[path.length - 1].children().find(child => keyOf(child) === key);

		if (!next)
			break;
		path.push(next);
	}
	return path;
}
