// SPDX-License-Identifier: GPL-2.0

/**
 * @param {Run} run
 * @returns {string}
 */
function describeRun(run) {
	const date = new Date(run.unix_time * 1000)
		.toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });

	return [run.path, formatTime(run.run_ns), date, run.cpu, run.kernel && `Linux ${run.kernel}`]
		.filter(Boolean).join(" \u00b7 ");
}

/**
 * @param {HTMLElement} parent
 * @param {Run} run
 * @param {Run | undefined} baseline
 */
function addDetails(parent, run, baseline) {
	addFiles(parent, run);
	addHeat(parent, run.heat);
	addFlame(parent, run.flames, baseline && baseline.flames);
	addStructs(parent, run.structs || []);
	addSizes(parent, run.sizes || []);
}

/**
 * @param {HTMLElement} main
 * @param {Run} run
 */
function drawReport(main, run) {
	const halves = make("div", "halves");

	document.title = `wset: ${run.command}`;
	main.append(make("header", "", make("h1", "", run.command), make("p", "quiet", describeRun(run))),
		makeList(run.summary, "summary"), halves);
	addCurve(halves, [run]);
	addTimeline(halves, run);
	addRefaults(main, [run]);
	addDetails(main, run, undefined);
}

/**
 * @param {HTMLElement} main
 * @param {Run[]} runs
 * @param {Comparison} comparison
 */
function drawComparison(main, runs, comparison) {
	const header = make("header", "", make("h1", "", `${runs[0].path} \u2192 ${runs[1].path}`));
	const details = make("div", "");
	/** @param {number} side */
	const show = side => {
		clearCharts(details);
		details.append(makeList(runs[side].summary, "summary"));
		addTimeline(details, runs[side]);
		addDetails(details, runs[side], side ? runs[0] : undefined);
	};

	document.title = `wset: ${runs[0].path} against ${runs[1].path}`;
	main.append(header, makeList(comparison.summary, "summary"));
	comparison.runs.forEach((count, side) => header.append(make("p", "quiet",
		`${"AB"[side]}: ${count} run${count > 1 ? "s" : ""} of ${runs[side].command} \u00b7 ` +
		describeRun(runs[side]))));
	addCurve(main, runs);
	addRefaults(main, runs);
	addTables(main, comparison);
	main.append(make("div", "controls side",
		makePicker("In detail", runs.map((run, side) => `${"AB"[side]}: ${run.path}`), 1, show)), details);
	show(1);
}

function drawPage() {
	const data = /** @type {HTMLElement} */ (document.getElementById("data"));
	const main = document.body.appendChild(make("main", ""));
	/** @type {Page} */
	const page = JSON.parse(data.textContent || "");

	if (page.comparison)
		drawComparison(main, page.runs, page.comparison);
	else
		drawReport(main, page.runs[0]);
}

drawPage();
