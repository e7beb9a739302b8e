// SPDX-License-Identifier: GPL-2.0
// The table of wsetctl report --files.

const FILE_STATES = new Map([["deleted", "deleted"], ["gone", "deleted or renamed"]]);

/**
 * @param {FileLevel} level
 * @param {number | null} bytes
 * @returns {HTMLElement}
 */
function makeFileCell(level, bytes) {
	return make("td", "number", formatSide({ ...level, mean: bytes }, formatBytes));
}

/**
 * @param {FileRow} row
 * @returns {HTMLElement}
 */
function makeFileRow(row) {
	const levels = row.levels.flatMap(level => level ? [level] : []);
	const total = levels[levels.length - 1];
	const remarks = [
		FILE_STATES.get(row.state),
		row.earlier_path && `was ${row.earlier_path}`,
		row.unmounted && "within its file system",
	].filter(Boolean).join("; ");

	return make("tr", "", make("td", "name", row.path || "[name lost]", " ", make("span", "quiet", remarks)),
		make("td", "number", row.size_bytes === null ? "\u2013" : formatBytes(row.size_bytes)),
		...levels.map(level => makeFileCell(level, level.touched_bytes)),
		...[total.mapped_bytes, total.cache_bytes, total.written_bytes]
			.map(bytes => makeFileCell(total, bytes)));
}

/**
 * @param {HTMLElement} parent
 * @param {Run} run
 */
function addFiles(parent, { files, levels }) {
	if (!files || !files.rows.length)
		return;
	const section = addSection(parent, "files", "Files",
		`Touched in the median window, ${files.cache_seen ? "mapped or read" : "through mappings only"}. ` +
		"The last three columns are of the whole run." +
		(files.count > files.rows.length ? ` These are the largest of ${formatCount(files.count)}.` : ""));
	const windows = levels.filter(({ level }) => files.levels[level]).map(level => level.window);
	const table = make("table", "changes", make("tr", "", make("th", "", "file"),
		...["size", ...windows, "mapped", "only read", "written"]
			.map(text => make("th", "number", text))));

	section.append(table);
	showSome(table, files.rows, 8, row => table.append(makeFileRow(row)));
}
