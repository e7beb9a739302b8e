// SPDX-License-Identifier: GPL-2.0
// The table of wsetctl report --files.

/**
 * By nearest rank. A window that is not listed had nothing of the file.
 * @param {FileHistory} history
 * @param {Indices} windows
 * @returns {Figure}
 */
function medianOfFile(history, { first, end }) {
	const [from, to] = [first, end].map(edge => countBefore(history.windows, window => window < edge));
	const sizes = new Float64Array(end - first);

	sizes.set(history.bytes.subarray(from, to));
	return { bytes: sizes.sort()[(sizes.length - 1) >> 1], mark: history.mark };
}

/**
 * @param {Run} run
 * @param {Files} files
 * @param {Stretch} stretch
 * @param {HTMLElement} parent
 */
function drawFiles(run, files, stretch, parent) {
	const found = files.tables.length ? chooseTable(files.tables, stretch, tableLevel(run, stretch)) : null;
	const chosen = found && found.isInside ? found : null;
	const rows = files.rows.map((row, i) =>
		({ ...row, median: chosen && medianOfFile(chosen.table.rows[i], chosen.indices) }))
		.sort((a, b) => a.median && b.median ? b.median.bytes - a.median.bytes : 0);
	const table = make("table", "rows", makeHeadings(["file"], [
		`touched per ${chosen ? chosen.table.window : "window"}`, `touched, ${wholeName(run)}`,
		"mapped", "only read", "written", "size",
	]));

	parent.replaceChildren(table);
	showSome(table, rows, 8, ({ path, remark, median, total, size }) => table.append(make("tr", "",
		make("td", "name", path || "[name lost]", " ", make("span", "quiet", remark || "")),
		...[median, ...total, size ? exactly(size) : null].map(formatFigure).map(makeNumber))));
}

/**
 * @param {HTMLElement} parent
 * @param {Run} run
 */
function addFiles(parent, run) {
	const { files } = run;

	if (!files || !files.rows.length)
		return;
	const section = addSection(parent, "files", "Files");

	addRemark(section,
		"The first figure is of the median window in the stretch, and the others are of the whole run." +
		(files.count > files.rows.length ? ` These are the largest of ${formatCount(files.count)}.` : "") +
		(files.blind_spot ? ` What was read may be missing: ${files.blind_spot}.` : ""));
	const holder = section.appendChild(make("div", "scrolls"));

	followStretch(run, [], stretch => drawFiles(run, files, stretch, holder));
}
