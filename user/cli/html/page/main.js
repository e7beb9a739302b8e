// SPDX-License-Identifier: GPL-2.0

const KEY_TO_MARKS =
	"~ estimate, <= upper bound, >= lower bound, <~ may be less, >~ may be more, * partial or stretched window.";

/**
 * @param {Run} run
 * @returns {(Node | string)[]}
 */
function describeRun(run) {
	const date = new Date(run.unix_time * 1000)
		.toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
	const time = formatDuration(run.run_ns / 1e9), status = run.exit_status;
	const rest = joinFacts([
		run.engine && `by the ${run.engine} engine`, run.runs > 1 && `run ${run.run} of ${run.runs}`,
		run.path, date, run.cpu, run.kernel && `Linux ${run.kernel}`,
	]);

	return [
		...status === null ? [`Recorded for ${time}`] : [
			`Ran for ${time}, with ${formatDuration(run.cpu_ns / 1e9)} of CPU; `,
			make("span", status ? "verdict larger" : "", `exit status ${status}`),
		],
		` \u00b7 ${rest}`,
	];
}

/**
 * @param {HTMLElement} parent
 * @param {Run} run
 * @param {Run | undefined} baseline
 */
function addExplorer(parent, run, baseline) {
	const isOverTime = run.levels.length > 0 || run.rss.time.length > 0;

	if (isOverTime)
		addOverview(parent, run);
	if (run.answer.length)
		addAnswer(parent, run);
	if (isOverTime)
		addTimeline(parent, run);
	addNotes(parent, run);
	addOwners(parent, run, baseline);
	addReferenced(parent, run);
	addHeat(parent, run);
	addLevels(parent, run);
	addFiles(parent, run);
	addAdvice(parent, run);
}

/**
 * @param {HTMLElement} parent
 * @param {Run} run
 */
function addCounts(parent, run) {
	addStructs(parent, run.structs || []);
	addSizes(parent, run.sizes || []);
}

/**
 * @param {HTMLElement} main
 * @param {Run} run
 */
function drawReport(main, run) {
	document.title = `wset: ${run.command}`;
	main.append(make("header", "", make("h1", "", run.command), make("p", "quiet", ...describeRun(run))));
	addExplorer(main, run, undefined);
	addRefaults(main, [run]);
	addCounts(main, run);
}

/**
 * @param {HTMLElement} main
 * @param {Run[]} runs
 * @param {Comparison} comparison
 */
function drawComparison(main, runs, comparison) {
	const header = make("header", "", make("h1", "", `${runs[0].path} \u2192 ${runs[1].path}`));
	const chosen = viewed("side") === "A" ? 0 : 1;

	document.title = `wset: ${runs[0].path} against ${runs[1].path}`;
	main.append(header);
	comparison.runs.forEach((count, side) => header.append(make("p", "quiet",
		`${"AB"[side]}: ${formatCounted(count, "run")} of ${runs[side].command} \u00b7 `,
		...describeRun(runs[side]))));
	addChanges(main, comparison);
	addComparedLevels(main, runs);
	addRefaults(main, runs);
	addPicker(main.appendChild(make("div", "controls side")), "In detail, the first run of",
		side => changeView({ side, phase: "", from: "", to: "", level: "" }))(
		runs.map((run, side) => ["AB"[side], `${"AB"[side]}: ${run.path}`]), "AB"[chosen]);
	addExplorer(main, runs[chosen], chosen ? runs[0] : undefined);
	addCounts(main, runs[chosen]);
}

function start() {
	const page = readPage(), main = document.body.appendChild(make("main", ""));
	const prefersDark = matchMedia("(prefers-color-scheme: dark)");
	const drawAll = () => {
		const top = scrollY;
		const focused = [...main.querySelectorAll("select")].findIndex(each => each.matches(":focus"));
		const footer = make("footer", "controls quiet", make("span", "", KEY_TO_MARKS));
		const theme = ["light", "dark"].includes(viewed("theme")) ? viewed("theme") : "";

		document.documentElement.className = theme || (prefersDark.matches ? "dark" : "light");
		followers.length = 1;
		Object.values(Chart.instances).forEach(chart => chart.destroy());
		main.replaceChildren();
		styleCharts();
		if (page.comparison)
			drawComparison(main, page.runs, page.comparison);
		else
			drawReport(main, page.runs[0]);
		addPicker(main.appendChild(footer), "Theme", choice => changeView({ theme: choice }, false))(
			[["", "as the system"], ["light", "light"], ["dark", "dark"]], theme);
		redraw();
		if (focused >= 0) {
			main.querySelectorAll("select")[focused].focus();
			scrollTo(0, top);
		}
	};

	document.body.append(tip);
	follow(["theme", "side"], drawAll);
	prefersDark.addEventListener("change", drawAll);
	addEventListener("hashchange", redraw);
	redraw();
}

start();
