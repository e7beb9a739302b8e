// SPDX-License-Identifier: GPL-2.0
// The bar that stays in sight: the whole run, and which stretch and window are chosen.

/** Of the run, for one press of an arrow key. */
const ARROW_SHARE = 0.01;

/**
 * @param {HTMLElement} strip
 * @param {Run} run
 */
function drawOutline(strip, run) {
	// The longest that still shows the run's shape.
	const level = run.levels.filter(each => each.end.length >= 60).pop() || run.levels[0];
	const lines = [
		lineOf("", level ? stepsOf(level, level.figures.needs, run) : [], "hot", { fill: "origin" }),
		lineOf("", pointsOf(run.rss, run), "quiet", { fill: "origin" }),
	].map(line => ({ ...line, borderWidth: 1 }));

	new Chart(strip.appendChild(make("canvas", "")), {
		type: "line",
		data: { datasets: lines },
		options: {
			layout: { autoPadding: false },
			scales: {
				x: { type: "linear", display: false, min: run.from, max: run.to },
				y: { display: false, min: 0, max: 1.08 * highestOf(lines) },
			},
		},
	});
}

/**
 * Dims what is beyond one end of the stretch. The arrow keys move that end.
 * @param {HTMLElement} strip
 * @param {Run} run
 * @param {"from" | "to"} end
 */
function addEnd(strip, run, end) {
	const beyond = strip.appendChild(make("div", `beyond ${end}`));
	const step = ARROW_SHARE * (run.to - run.from);

	beyond.setAttribute("role", "slider");
	beyond.setAttribute("aria-label", end === "from" ? "Start of the stretch" : "End of the stretch");
	beyond.setAttribute("aria-valuemin", String(run.from));
	beyond.setAttribute("aria-valuemax", String(run.to));
	onArrows(beyond, (across, down, event) => {
		const { from, to } = chosenStretch(run), span = { from, to };

		span[end] = clamp(span[end] + step * (across - down), run.from, run.to);
		chooseSpan(span, !event.repeat);
	});
	followStretch(run, [], stretch => {
		const share = clamp(shareOf(run, stretch[end]), 0, 1);

		beyond.style.width = `${100 * (end === "from" ? share : 1 - share)}%`;
		beyond.setAttribute("aria-valuenow", String(stretch[end]));
		beyond.setAttribute("aria-valuetext", formatMoment(stretch[end], stretch));
	});
}

/**
 * @param {HTMLElement} parent
 * @param {Run} run
 */
function addOverview(parent, run) {
	const controls = make("div", "controls"), strip = make("div", "strip"), ruler = make("div", "ruler");
	const fillStretches = addPicker(controls, "Stretch", choosePhase);
	const fillWindows = run.levels.length && addPicker(controls, "Window", level => changeView({ level }));
	/** @type {[string, string][]} */
	const stretches = run.phases.map((phase, i) => [String(i + 1), `phase ${i + 1}: ${formatSpan(phase)}`]);

	parent.appendChild(make("nav", "", controls, make("div", "outline", strip, ruler))).id = "overview";
	drawOutline(strip, run);
	addEnd(strip, run, "from");
	addEnd(strip, run, "to");
	new ResizeObserver(() => drawRuler(ruler, run)).observe(ruler);
	chooseByDragging(strip, () => ({ from: run.from, to: run.to, left: 0, right: strip.clientWidth }));
	followStretch(run, [], stretch => {
		const usable =
			run.levels.filter(level => level === stretch.level || regularWindows(level, stretch).length);

		fillStretches([["all", wholeName(run)], ...stretches,
			...stretch.key ? [] : [/** @type {[string, string]} */ (["", stretch.name])]], stretch.key);
		if (fillWindows && stretch.level)
			fillWindows(usable.map(level => [String(level.level), level.window]),
				String(stretch.level.level));
	});
}
