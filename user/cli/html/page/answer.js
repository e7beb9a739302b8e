// SPDX-License-Identifier: GPL-2.0
// The answer. The page opens with the text report's own lines; other stretches get their like.

/** For each of MARKS, as in cli/render/answer.c. */
const MARK_WORDS = ["_", "at most _", "at least _", "about _", "_ or less", "_ or more"];
const SIZE_LINE = /^(\w+): (?:(about |at most |at least |a peak RSS of )?([\d.]+ \w*B)( or \w+)?\.? ?)?(.*)/;
const MAX_OWNERS = 3;
/** Of what is resident. */
const LEAST_OWNER = 0.05;

/** @type {(figure: Figure) => string} */
const inWords = figure => MARK_WORDS[figure.mark].replace("_", formatBytes(figure.bytes));

/**
 * @param {Run} run
 * @param {Stretch} stretch
 * @returns {string[]} each is "Label: text"
 */
function sizeLines(run, { level, windows }) {
	const needs = level && levelRanks(level, "needs", windows);

	if (!level || !needs)
		return ["Needs: not known, as no whole window lies in this stretch. Widen it."];
	const holds = medianOf(level, "holds", windows), cold = medianOf(level, "cold", windows);
	const cache = medianOf(level, "cache", windows);
	const varies = needs.most.bytes > 1.1 * needs.median.bytes;
	const readsMuch = cache && cache.bytes > needs.median.bytes / 10;
	// What wset could not see holds for any stretch, and is said without a figure.
	const caveats = (run.answer[0] || "").match(/(?<=\.) [^.\d]+\.(?= |$)/g) || [];
	const lines = [`Needs: ${inWords(needs.median)} in a typical window of ${level.window}` +
		(varies ? `; ${inWords(needs.most)} in the busiest here.` : ".") +
		(readsMuch ? ` Of that, ${inWords(cache)} is page cache that it reads.` : "") + caveats.join("")];

	if (holds && holds.bytes)
		lines.push(`Holds: ${inWords(holds)} resident${readsMuch ? ", besides the page cache" : ""}.`);
	if (holds && holds.bytes && cold)
		lines.push(`Cold: ${inWords(cold)} (${(100 * cold.bytes / holds.bytes).toFixed(0)}%) ` +
			"is resident, but not touched in such a window.");
	return lines;
}

/**
 * @param {string} line
 * @returns {HTMLElement}
 */
function makeCard(line) {
	const [, label, before = "", size = "", after = "", rest] = SIZE_LINE.exec(line) || [];

	return make("div", `card ${label.toLowerCase()}`, make("h2", "", label),
		make("div", "size", before, make("strong", "", size), after), " ", make("p", "", rest));
}

/**
 * Why the owners can be far from the cold memory above them, as in cli/report/whose.c.
 * @param {Run} run
 * @param {Stretch} stretch
 * @param {number} owned the cold bytes of all owners
 * @returns {string}
 */
function ownersCaveats(run, { level, windows }, owned) {
	const series = level && level.figures.cold, typical = level && medianOf(level, "cold", windows);

	if (!series || !typical)
		return "";
	const known = windows.filter(i => series.mark[i] >= 0);
	const mean = known.reduce((sum, i) => sum + series.bytes[i], 0) / known.length;
	const others = mean > 1.1 * typical.bytes ? "more" : typical.bytes > 1.1 * mean ? "less" : "";

	return (others && ` Those are means, and some windows have ${others}.`) +
		(run.is_summed && owned > 1.1 * mean ?
			" Here a shared page counts in each process that maps it." : "");
}

/**
 * @param {Run} run
 * @param {Stretch} stretch
 * @returns {(Node | string)[]} the coldest owners, each a way to its place in the flame graph
 */
function coldOwners(run, stretch) {
	const { owners } = run, { rows, table, isInside } = sharesOf(owners, stretch, tableLevel(run, stretch));

	if (!table || !table.has_resident || !isInside)
		return [];
	const { touched, cold } = sumOf(rows), isOwnLevel = stretch.level && table.level === stretch.level.level;
	const opening = stretch.isOpening ? "about" : "on average, about";
	const parts = rows.filter(row => row.cold.bytes > LEAST_OWNER * (touched.bytes + cold.bytes))
		.sort((a, b) => b.cold.bytes - a.cold.bytes).slice(0, MAX_OWNERS).flatMap((row, i) => {
			const frame = row.frames[row.site], name = nameWithPlace(owners, frame);
			const place = owners.frames.places[frame], isMapping = !place || place.startsWith("/");
			const link = make("a", "", name);

			link.href = "#";
			link.onclick = event => {
				event.preventDefault();
				changeView({ search: isMapping ? name : place, zoom: "", by: "cold" });
				/** @type {HTMLElement} */ (document.getElementById("flame")).scrollIntoView();
			};
			return [`${i ? ";" : opening} ${formatBytes(row.cold.bytes)} ${isMapping ? "in" : "from"} `,
				link];
		});

	if (!parts.length)
		return [];
	if (isOwnLevel)
		return [...parts, `.${ownersCaveats(run, stretch, cold.bytes)}`];
	return [...parts, table.level === TOTAL_LEVEL ? "." : `, per window of ${table.window}.`];
}

/**
 * @param {HTMLElement} parent
 * @param {Run} run
 */
function addAnswer(parent, run) {
	const section = parent.appendChild(make("section", ""));
	/** @type {(label: string, ...text: (Node | string)[]) => HTMLElement[]} */
	const fact = (label, ...text) => text.length ? [make("dt", "", label), make("dd", "", ...text)] : [];
	const limits = (run.advice ? run.advice.rows.slice(-2) : [])
		.map(([title, , withoutSwap]) => `${title.split(" ")[0]} ${withoutSwap}`);

	section.id = "answer";
	section.setAttribute("aria-live", "polite");
	followStretch(run, [], stretch => {
		const lines = stretch.isOpening ? run.answer : sizeLines(run, stretch);
		const when = lines.find(line => line.startsWith("When:")) || `When: ${stretch.name}.`;
		const cold = lines.find(line => line.startsWith("Cold:"));
		const owners = cold && cold.startsWith("Cold: not known") ? [] : coldOwners(run, stretch);

		if (owners.length && !cold)
			owners.push(" That is cold: resident, but not touched.");
		section.replaceChildren(
			make("div", "cards", ...lines.filter(line => /^(Needs|Holds|Cold):/.test(line)).map(makeCard)),
			make("dl", "", ...fact("Whose", ...owners), ...fact("When", when.slice(6)),
				...fact("Limits", ...limits.length ?
					[`${limits.join(", ")}, without swap. `, makeBadge("whole run")] : [])));
	});
}

/**
 * @param {HTMLElement} parent
 * @param {Run} run
 */
function addNotes(parent, run) {
	if (run.notes.length)
		parent.appendChild(makeList(run.notes, "notes quiet")).id = "notes";
}
