// SPDX-License-Identifier: GPL-2.0
// Runs in the page of sample.c's recordings, and uses it as a reader would.

const MARKUP = "\x3c!--\x3cscript>\x3c/script><img src=x onerror=\"document.title=1\"><b>&amp";
const KIB = 1024, MIB = 1024 * KIB;

/**
 * @param {string} what
 * @param {unknown} seen
 * @param {unknown} expected
 */
function expect(what, seen, expected) {
	if (JSON.stringify(seen) !== JSON.stringify(expected))
		throw new Error(`${what}: ${JSON.stringify(seen)}, not ${JSON.stringify(expected)}`);
}

/** @type {(selector: string) => (string | null)[]} */
const textsOf = selector => [...document.querySelectorAll(selector)].map(element => element.textContent);

/**
 * @param {string} section
 * @returns {AnyChart}
 */
function chartIn(section) {
	const canvas = document.querySelector(`#${section} canvas`);
	const chart = canvas instanceof HTMLCanvasElement && Chart.getChart(canvas);

	if (!chart)
		throw new Error(`no chart in ${section}`);
	return chart;
}

/** @type {(section: string) => Block[]} */
const blocksIn = section => /** @type {Block[]} */ (/** @type {unknown} */ (chartIn(section).data.datasets[0].data));

/** @type {(section: string) => Record<string, number[]>} */
const linesIn = section => Object.fromEntries(chartIn(section).data.datasets.map(line =>
	[line.label, /** @type {Point[]} */ (line.data).map(point => point.y)]));

/** @type {() => (string | undefined)[]} */
const leaves = () => blocksIn("flame").filter(block => block.y === 2).map(block => block.label);

/**
 * @param {string} label
 * @param {string} choice
 */
function pick(label, choice) {
	for (const select of document.querySelectorAll("select")) {
		if (select.previousSibling && select.previousSibling.textContent === label) {
			select.value = choice;
			select.dispatchEvent(new Event("change"));
			return;
		}
	}
	throw new Error(`no picker for ${label}`);
}

/**
 * @param {string} name
 * @returns {Promise<void>}
 */
async function clickFrame(name) {
	const chart = chartIn("flame"), corner = chart.canvas.getBoundingClientRect();
	const [{ x, y }] = blocksIn("flame").filter(block => block.tip()[0] === name);

	chart.canvas.dispatchEvent(new MouseEvent("click", {
		clientX: corner.left + chart.scales.x.getPixelForValue((x[0] + x[1]) / 2),
		clientY: corner.top + chart.scales.y.getPixelForValue(y),
	}));
	while (chart.canvas)
		await new Promise(resolve => setTimeout(resolve, 20));
}

function checkCounts() {
	expect("names", textsOf("h3"), [MARKUP, MARKUP]);
	expect("fields", blocksIn("structs").map(({ label, y, x }) => [label, y, ...x]),
		[[MARKUP, 0, 0, 1], ["middle", 0, 8, 64], ["middle", 1, 0, 40], ["last", 1, 40, 48]]);
	expect("remarks", textsOf(".hole, .boundary"), ["hole of 7 B", "cache line 1, from byte 64"]);
	expect("sizes", chartIn("sizes").data.datasets[0].data, [90, 10]);
}

async function checkFlame() {
	pick("Window", "20 ms (level 0)");
	expect("held", leaves(), [`${MARKUP}  1 MiB`, "idle  1 MiB", "quarter  2 MiB"]);
	pick("Colour", "hot");
	expect("hot", leaves(), [`${MARKUP}  1 MiB`, "quarter  520 KiB"]);
	pick("Window", "320 ms (level 2)");
	expect("hot for longer", leaves(), [`${MARKUP}  1 MiB`, "quarter  640 KiB"]);
	pick("Colour", "cold");
	expect("cold", leaves(), ["idle  1 MiB", "quarter  1.38 MiB"]);
	await clickFrame("idle");
	expect("zoomed in", blocksIn("flame").map(block => block.x), [[0, 1], [0, 1], [0, 1]]);
	await clickFrame("all");
	expect("zoomed out", leaves().length, 2);
}

async function checkReport() {
	const curve = linesIn("curve"), cells = blocksIn("heat");
	const burst = cells.filter(cell => cell.x[0] === 0.8);

	expect("heading", textsOf("h1"), [MARKUP]);
	expect("summary", textsOf(".summary li").some(line => /^Cold/.test(line || "")), true);
	expect("medians", curve["pages, median"], [1.5, 1.5, 1.5, 2, 2].map(size => size * MIB));
	expect("live", curve["live, median"], [1.5, 1.5, 1.5, 2].map(size => size * MIB));
	expect("cold", curve["cold, median"], [2.5, 2.5, 2.5, 2].map(size => size * MIB));
	expect("marks", Object.keys(curve).slice(-3), ["peak RSS, 4 MiB", "L1 cache, 32 KiB", "L2 cache, 1 MiB"]);
	expect("page cache", curve["page cache, median"], Array(5).fill(1.25 * MIB));
	expect("sum", curve["pages + page cache, median"],
		[2.75, 2.75, 2.75, 3.25, 3.25].map(size => size * MIB));
	expect("file", textsOf("#files tr:nth-child(2) td").slice(0, 3), [`${MARKUP} `, "2 MiB", "1 MiB"]);
	expect("burst with the cache", linesIn("timeline")["20 ms"].lastIndexOf(3.25 * MIB), 41);
	pick("Count", "pages");
	expect("burst", linesIn("timeline")["20 ms"].lastIndexOf(2 * MIB), 41);
	expect("mapping", cells[0].tip()[0], MARKUP);
	// Each tick maps 1.5 MiB and reads 1.25, and the burst adds 0.5.
	expect("knee", textsOf("#refaults_with_swap p"), ["They begin below about 3.25 MiB."]);
	expect("refaults", linesIn("refaults_with_swap")["over the run"].map(Math.sign).slice(0, 1), [1]);
	// Pages 128 to 255 of 1024 lie in these of 50 bands.
	expect("burst's bands", burst.map(cell => cell.y), [6, 7, 8, 9, 10, 11, 12]);
	checkCounts();
	await checkFlame();
}

async function checkDiff() {
	expect("medians", linesIn("curve")["B: pages, median"][0] - linesIn("curve")["A: pages, median"][0], MIB);
	expect("sums", ["A", "B"].map(side => linesIn("curve")[`${side}: pages + page cache, median`][0]),
		[2.75 * MIB, 4.25 * MIB]);
	expect("grown file",
		textsOf("#changes tr").some(row => /^\x3c!--.*\+512 KiB.*larger/.test(row || "")), true);
	expect("knees", textsOf("#refaults_with_swap p"),
		["A: They begin below about 3.25 MiB. B: They begin below about 4.75 MiB."]);
	expect("grown stack", textsOf("tr").some(row => /^quarter .*\+1 MiB.*larger/.test(row || "")), true);
	expect("name", textsOf("td.name").some(name => (name || "").startsWith(MARKUP)), true);
	pick("Window", "20 ms (level 0)");
	pick("Colour", "change from A");
	expect("grown frames", blocksIn("flame").filter(block => block.y === 2).map(block => block.light),
		[false, true]);
	pick("In detail", "A: a");
	checkCounts();
	await checkFlame();
}

function checkBare() {
	expect("allocated", leaves(), [`${MARKUP}  1 MiB`, "idle  1 MiB", "quarter  2 MiB"]);
	expect("charts that need the module", textsOf("#curve, #heat, #refaults_with_swap, #files"), []);
	checkCounts();
}

/** @param {() => Promise<void> | void} check */
async function runChecks(check) {
	let verdict = "passed";

	try {
		await check();
		expect("injected elements", textsOf("img, b"), []);
		expect("scripts", document.scripts.length, 4);
		expect("requests", performance.getEntriesByType("resource"), []);
	} catch (error) {
		verdict = String(error);
	}
	document.body.append(make("output", "", verdict));
}
