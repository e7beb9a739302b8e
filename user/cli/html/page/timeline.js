// SPDX-License-Identifier: GPL-2.0
// Memory over time.

/** About one for every two pixels, however long the stretch is. */
const MAX_STEPS = 500;

/**
 * @param {Indices} indices
 * @param {Float64Array} values
 * @returns {(Indices & { highest: number })[]} few enough groups to draw
 */
function groupsOf({ first, end }, values) {
	const count = end - first, kept = clamp(count, 0, MAX_STEPS);

	return Array.from({ length: kept }, (_, i) => {
		const [from, to] = [i, i + 1].map(edge => first + Math.floor(edge * count / kept));
		let highest = from;

		for (let j = from; j < to; j++)
			highest = values[j] > values[highest] ? j : highest;
		return { first: from, end: to, highest };
	});
}

/**
 * @param {Level} level
 * @param {Series | undefined} series
 * @param {Span} span
 * @returns {Point[]} both ends of each window
 */
function stepsOf(level, series, span) {
	if (!series)
		return [];
	return groupsOf(overlapping(level, span), series.bytes).flatMap(({ first, end, highest }) => {
		const from = level.start[first], to = level.end[end - 1];
		const figure = { bytes: series.bytes[highest], mark: series.mark[highest] };
		const isFaint = level.end.length <= MAX_STEPS &&
			(level.irregular[highest] > 0 || from < span.from || to > span.to);
		const tip = () => [
			formatFigure(figure) + (level.irregular[highest] ? "* (the window was not regular)" : ""),
			(end - first > 1 ? `the most of ${end - first} windows, ` : "") + formatSpan({ from, to }),
		];

		return figure.mark < 0 ? [] : [from, to].map(x => ({ x, y: figure.bytes, tip, isFaint }));
	});
}

/**
 * @param {Readings} readings
 * @param {Span} span
 * @returns {Point[]} two for each, since a reading stands until the next
 */
function pointsOf({ time, bytes }, span) {
	const { first, end } = within({ start: time, end: time }, span);

	return groupsOf({ first: Math.max(0, first - 1), end }, bytes).flatMap(group => {
		const y = bytes[group.highest];
		const tip = () => [formatBytes(y), `read at ${formatMoment(time[group.highest], span)}`];

		return [time[group.first], group.end < end ? time[group.end] : span.to].map(x => ({ x, y, tip }));
	});
}

/**
 * The proc engine's windows have gaps, in which the last one stands.
 * @param {Point[]} points
 * @param {Span} span
 * @returns {Point[]}
 */
function carriedOn(points, span) {
	const last = points[points.length - 1];

	return last && last.x < span.to ? [...points, {
		x: span.to, y: last.y, isFaint: true, tip: () => ["not measured since:", ...last.tip()],
	}] : points;
}

/** @type {(run: Run) => boolean} */
const readsFiles = ({ total }) => {
	const { cache = exactly(), pages = exactly() } = total ? total.figures : {};

	return cache.bytes > pages.bytes / 10;
};

/**
 * @param {Run} run
 * @param {Stretch} stretch
 * @returns {Line[]}
 */
function needsOverTime(run, stretch) {
	const { level } = stretch, [shortest] = run.levels;

	if (!level)
		return [];
	const { needs, live, holds } = level.figures;
	const apart = live && readsFiles(run);
	/** @type {(of: Level, series: Series | undefined) => Point[]} */
	const steps = (of, series) => {
		const points = stepsOf(of, series, stretch);

		return run.engine === "proc" ? carriedOn(points, stretch) : points;
	};

	return [
		lineOf(`needs, per ${level.window}`, steps(level, needs),
			apart ? "cache" : "hot", { fill: !apart && "origin" }),
		...apart ? [lineOf("live: that, less page cache", steps(level, live), "hot",
			{ fill: "origin" })] : [],
		lineOf("holds; blue is cold", steps(level, holds), "cold", { fill: "-1" }),
		lineOf(`touched per ${shortest.window}`,
			level === shortest ? [] : steps(shortest, shortest.figures.pages),
			"level-0", { borderWidth: 1 }),
	];
}

/** @type {(run: Run, stretch: Stretch) => Line[]} */
const levelsOverTime = (run, stretch) => run.levels.map(level => lineOf(`touched per ${level.window}`,
	stepsOf(level, level.figures.pages, stretch), `level-${level.level}`, { borderWidth: 1.5 }));

/** @type {(lines: Line[]) => number} */
const highestOf = lines => Math.max(0, ...lines.flatMap(line => line.data.map(point => point.y)));

/**
 * @param {HTMLElement} parent
 * @param {Run} run
 */
function addPhases(parent, run) {
	if (!run.phases.length)
		return;
	const list = parent.appendChild(make("div", "phases",
		make("span", "quiet", `Steady phases (touched in windows of ${run.phase_window}):`)));
	const press = addSwitch(list, "Phases", [
		...run.phases.map(/** @returns {[string, string]} */ (phase, i) =>
			[String(i + 1), `${formatSpan(phase)}: ${formatFigure(phase)}`]),
		["all", wholeName(run)],
	], choosePhase);

	followStretch(run, [], stretch => press(stretch.key));
}

/**
 * @param {HTMLElement} parent
 * @param {Run} run
 */
function addTimeline(parent, run) {
	const section = addSection(parent, "timeline", "Memory over time");
	const controls = section.appendChild(make("div", "controls"));
	const press = run.levels.length > 1 && addSwitch(controls, "Lines",
		[["", "needs and cold"], ["levels", "every window length"]], lines => changeView({ lines }));
	const { chart, holder, draw } = addLineChart(section, "Memory over time");

	addRemark(controls, "Drag to choose a stretch; Back undoes it." +
		(run.levels.length ? " Faint windows are cut off, and do not count." : "") +
		(run.engine === "proc" ? " Between windows, and after the last, nothing was measured." : ""));
	addPhases(section, run);
	chooseByDragging(holder, () =>
		({ ...chart.chartArea, from: chart.scales.x.min, to: chart.scales.x.max }));
	followStretch(run, ["lines"], stretch => {
		const choice = viewed("lines") === "levels" ? "levels" : "";
		const lines = [
			...(choice ? levelsOverTime : needsOverTime)(run, stretch),
			lineOf("RSS", pointsOf(run.rss, stretch), "quiet", { borderWidth: 1 }),
			lineOf("memory.current", pointsOf(run.current, stretch), "ink",
				{ borderWidth: 1.5, borderDash: [5, 3] }),
		];

		if (press)
			press(choice);
		draw(lines, timeAxis(stretch), byteAxis(highestOf(lines)));
	});
}
