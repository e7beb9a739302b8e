// SPDX-License-Identifier: GPL-2.0
// Uses the pages of sample.c's recordings as a reader would. page.sh makes them.
"use strict";

const { deepStrictEqual: same, match, ok } = require("assert");
const fs = require("fs");
const { withBrowser } = require("./browser.js");

const MARKUP = "<!--<script></script><img src=x onerror=\"document.title=1\"><b>&amp";
const MIB = 1024 * 1024;

const sizes = browser => browser.texts(".card .size");
const fragment = browser => browser.run(() => location.hash);
const tipLines = browser => browser.texts(".tip:not([hidden]) > *");
const frames = (browser, depth) => browser.texts(`.flame .line:nth-child(${depth + 1}) .block > *`);
const cells = (browser, section) => browser.run(id => [...document.querySelectorAll(`#${id} tr`)]
	.map(row => [...row.cells].map(cell => (cell.querySelector("summary") || cell).textContent.trim())),
section);

const pick = (browser, label, text) => browser.run((name, choice) => {
	const select =
		[...document.querySelectorAll("select")].find(each => each.previousSibling.textContent === name);

	select.value = [...select.options].find(option => option.text.startsWith(choice)).value;
	select.dispatchEvent(new Event("change"));
}, label, text);

const linesIn = (browser, section) => browser.run(id => Object.fromEntries(
	Chart.getChart(document.querySelector(`#${id} canvas`)).data.datasets
		.map(line => [line.label, line.data.map(point => point.y)])), section);

async function pointAt(browser, seconds, bytes) {
	const corner = await browser.find("#timeline canvas");
	const { x, y } = await browser.run((time, size) => {
		const { scales } = Chart.getChart(document.querySelector("#timeline canvas"));

		return { x: scales.x.getPixelForValue(time), y: scales.y.getPixelForValue(size) };
	}, seconds, bytes);

	return { x: corner.x + x, y: corner.y + y };
}

/** The most red that the heat map has in its top band, which is the start-up's memory. */
const startupHeat = browser => browser.run(() => {
	const canvas = document.querySelector("#heat canvas");
	const { data } = canvas.getContext("2d").getImageData(20, 0, canvas.width - 40, 1);

	return data.some((red, i) => i % 4 === 0 && red > data[i + 2] + 50);
});

async function expectStartup(browser) {
	same(await sizes(browser), ["3.50 MiB", "4.00 MiB", "512 KiB"]);
	same((await frames(browser, 2)).slice(0, 2), ["startup", "2.00 MiB touched, ~0 B cold"]);
	same((await cells(browser, "levels"))[1].slice(0, 2), ["20 ms", "3.50 MiB"]);
	ok(await startupHeat(browser));
}

async function expectSteady(browser) {
	same(await sizes(browser), ["1.50 MiB", "4.00 MiB", "2.50 MiB"]);
	same((await frames(browser, 2)).slice(0, 2), ["startup", "0 B touched, ~2.00 MiB cold"]);
	same((await cells(browser, "levels"))[1].slice(0, 2), ["20 ms", "1.50 MiB"]);
	ok(!await startupHeat(browser));
}

/** Nothing sticks out of the screen, and no label of an axis runs into the next. */
async function expectTidy(browser, width) {
	same(await browser.run(() => document.documentElement.scrollWidth), width);
	same(await browser.run(() => {
		const boxes = [...document.querySelectorAll(".ruler")].map(ruler =>
			[...ruler.children].map(label => label.getBoundingClientRect()));

		for (const { ctx, scales: { x } } of Object.values(Chart.instances))
			boxes.push(x.ticks.flatMap(({ label, value }) => {
				ctx.font = `12px ${Chart.defaults.font.family}`;
				const middle = x.getPixelForValue(value), half = ctx.measureText(label).width / 2;

				return label && x.options.display ? [{ left: middle - half, right: middle + half }] : [];
			}));
		return boxes.flatMap(row => row.filter((box, i) => i && box.left < row[i - 1].right));
	}), []);
}

const checks = {
	async "it opens on the steady phase, with the text's answer"(browser) {
		const text = fs.readFileSync("phased.txt", "utf8").replace(/\s+/g, " ");

		await browser.open("phased.html");
		await expectSteady(browser);
		for (const line of await browser.texts(".card, #answer dd:nth-of-type(-n + 2)"))
			ok(text.includes(line.replace(/^(Needs|Holds|Cold)/, "$1: ")), `${line} is not in ${text}`);
		match((await browser.texts("#answer dd"))[1], /^its longest steady phase, from 2\.[56]\d s to 8 s/);
		same((await browser.texts(".phases button")).map(text => text.replace(/.*: /, "")),
			["3.50 MiB", "1.50 MiB", "whole run"]);
		match((await browser.texts("header p"))[0], /^Ran for 8 s.*exit status 3/);
		await expectTidy(browser, 1200);
	},

	async "every chart follows a drag, and Back undoes it"(browser) {
		await browser.click(".phases button", "whole run");
		await browser.drag(await pointAt(browser, 0.2, MIB), await pointAt(browser, 2.4, MIB));
		match(await fragment(browser), /^#from=0\.(19|2)\d*&to=2\.(39|4)\d*$/);
		await expectStartup(browser);
		await browser.back();
		same(await fragment(browser), "#phase=all");
		await browser.back();
		await expectSteady(browser);
		await browser.open("phased.html", { fragment: "from=0&to=2" });
		await expectStartup(browser);
	},

	async "of two middle windows, it needs the larger, and the rest is cold"(browser) {
		// Two windows of the start-up, and two after it.
		await browser.open("phased.html", { fragment: "from=0&to=5.2&level=3" });
		same(await sizes(browser), ["3.50 MiB", "4.00 MiB", "512 KiB"]);
	},

	async "a tooltip names the line under the pointer"(browser) {
		await browser.open("phased.html");
		// Far from any window's end, where the finer lines have the nearest points.
		await browser.hover(await pointAt(browser, 4.5, 3.9 * MIB));
		same(await tipLines(browser), ["holds; blue is cold", "4.00 MiB", "3.84 s to 5.12 s"]);
		await browser.hover(await pointAt(browser, 4.5, 4.95 * MIB));
		same((await tipLines(browser)).slice(0, 2), ["memory.current", "5.00 MiB"]);
	},

	async "the flame graph zooms, searches, inverts, and has a table"(browser) {
		await browser.click(".block", "serve");
		same(await frames(browser, 3), [
			"at program.c:20", "1.00 MiB touched, ~0 B cold",
			"at program.c:21", "512 KiB touched, ~512 KiB cold",
		]);
		same(await frames(browser, 2), ["serve", "1.50 MiB touched, ~512 KiB cold"]);
		await browser.back();
		await browser.press("/", ..."SERV");
		same(await browser.texts(".found span"), ["serve", "at program.c:20", "at program.c:21"]);
		same(await browser.texts(".choice"), ["2 matching: 1.50 MiB touched, ~512 KiB cold."]);
		await browser.click("#flame button", "table");
		same((await cells(browser, "flame")).slice(1), [
			["serve (program.c:20) \u2039 main", "1.00 MiB", "~0 B", "1.00 MiB", "1.00 MiB"],
			["serve (program.c:21) \u2039 main", "512 KiB", "~512 KiB", "1.00 MiB", "1.00 MiB"],
		]);
		await browser.back();
		await browser.click("#flame button", "bottom up");
		same((await frames(browser, 1))[0], "startup (program.c:10)");
		same((await frames(browser, 2))[0], "main");
	},

	async "the keyboard does it all"(browser) {
		await browser.open("phased.html", { fragment: "from=0&to=2.6" });
		await browser.press("Tab", "Tab", "Tab", "Tab", "ArrowLeft");
		same(await fragment(browser), "#from=0&to=2.52");
		await browser.press("Tab", "Tab", "Tab", "Tab", "ArrowRight");
		same((await tipLines(browser)).slice(0, 2), ["needs, per 320 ms", "3.50 MiB"]);
		await browser.press("/", "Tab", "ArrowDown", "ArrowDown", "ArrowRight", "Enter");
		same((await frames(browser, 2)).filter((_, i) => i % 2 === 0), ["serve"]);
		await browser.press("Escape");
		await expectStartup(browser);
	},

	async "a finger does it too, on a narrow and dark screen"(browser) {
		await browser.open("phased.html", { width: 390, touch: true, dark: true });
		const { x, y, width } = await browser.find(".strip");

		await browser.touch(...[0.02, 0.1, 0.2, 0.3].map(share => ({ x: x + share * width, y: y + 10 })));
		await expectStartup(browser);
		await browser.touch(await pointAt(browser, 1, 5 * MIB));
		same((await tipLines(browser))[0], "memory.current");
		await expectTidy(browser, 390);
		same(await browser.run(() => getComputedStyle(document.body).backgroundColor), "rgb(17, 21, 25)");
	},

	async "the advice is the text's, and a stretch's has the whole run's beside it"(browser) {
		const [rows, late] = ["advice.txt", "late.txt"].map(file => fs.readFileSync(file, "utf8").split("\n")
			.filter(line => /^(memory\.\w+ \(|= Sum)/.test(line)).map(line => line.split(/ {2,}/)));

		same(rows.length, 3);
		same((await cells(browser, "advice")).slice(-3), rows);
		await browser.open("late.html");
		same((await cells(browser, "advice")).slice(-3), late);
		match((await browser.texts("#advice p"))[0],
			RegExp(`must hold the whole run.* memory.high ${rows[1][2]} and memory.max ${rows[2][2]}`));
		await expectSteady(browser);
	},

	async "the proc engine's has mappings, lines to the end, and cold in sight"(browser) {
		await browser.open("sparse.html", { width: 390 });
		same(await cells(browser, "referenced"), [
			["mapping", "resident", "per 20 ms", "per 320 ms"], ["z.so", "2.00 MiB", "~256 KiB", "~1.00 MiB"],
		]);
		same(await browser.run(() =>
			Chart.getChart(document.querySelector("#timeline canvas")).data.datasets[0].data.at(-1).x), 1.2);
		ok((await browser.find("#levels th", "cold")).right < 300);
		await expectTidy(browser, 390);
	},

	async "the heat map names no window that is longer than the run"(browser) {
		await browser.open("brief.html");
		match((await browser.texts("#heat p"))[0], /^[^.]* pages were touched\./);
	},

	async "figures keep their marks, and round as in the text"(browser) {
		await browser.open("unsure.html", { fragment: "from=0&to=0.3" });
		same(await sizes(browser), ["about 1.12 MiB"]);
		same((await cells(browser, "levels"))[1].slice(0, 2), ["20 ms", "~1.12 MiB"]);
	},

	async "it has the levels, files and curve, and names stay text"(browser) {
		await browser.open("verbose.html", { fragment: "phase=all&level=0" });
		const levels = await linesIn(browser, "levels");

		same(await browser.texts("h1, h3.name"), [MARKUP, MARKUP, MARKUP]);
		same(levels.touched, [1.5, 1.5, 1.5, 2, 2].map(size => size * MIB));
		same(levels.cold, [2.5, 2.5, 2.5, 2].map(size => size * MIB));
		same(levels["touched + page cache"], [2.75, 2.75, 2.75, 3.25, 3.25].map(size => size * MIB));
		same((await cells(browser, "files"))[1],
			[MARKUP, "1.00 MiB", "1.00 MiB", "0 B", "1.00 MiB", "0 B", "2.00 MiB"]);
		// Each tick maps 1.5 MiB and reads 1.25, and the burst adds 0.5.
		same(await browser.texts("#with_swap p"), ["They begin below about 3.25 MiB."]);
		same((await frames(browser, 2)).slice(0, 2), ["quarter", "520 KiB touched, ~1.49 MiB cold"]);
		await pick(browser, "Window", "320 ms");
		await pick(browser, "By", "cold");
		same(await frames(browser, 2), ["quarter", "~1.38 MiB", "idle", "~1.00 MiB"]);
		same(await browser.texts("img, b"), []);
		same(await browser.run(() => [document.scripts.length, performance.getEntriesByType("resource")]),
			[3, []]);
	},

	async "without the module it has allocations, structs and sizes"(browser) {
		await browser.open("bare.html");
		same(await frames(browser, 2), ["quarter", "2.00 MiB", MARKUP, "1.00 MiB", "idle", "1.00 MiB"]);
		same(await browser.texts("#levels, #heat, #refaults, #files, #answer, #notes"), []);
		same(await browser.texts("figure:first-child .block"), [MARKUP, "middle", "middle", "last"]);
		ok((await browser.texts("figure:last-child .line:nth-of-type(1) .block")).includes("last"));
		const [now, advised] = await browser.run(() =>
			[...document.querySelectorAll("figure")].map(each => each.getBoundingClientRect().toJSON()));

		ok(now.top === advised.top && now.right <= advised.left);
		same(await cells(browser, "sizes"), [["4", "", "90", "90.0%"], ["10 to 20", "", "10", "10.0%"]]);
	},

	async "a comparison keeps a name beside its change"(browser) {
		await browser.open("diff.html", { width: 390, touch: true });
		const levels = await linesIn(browser, "compared");
		const [name, change] = await browser.run(() => [...[...document.querySelectorAll("#changes tr")]
			.find(row => row.textContent.startsWith("quarter") && row.checkVisibility()).cells]
			.map(cell => ({ ...cell.getBoundingClientRect().toJSON(), text: cell.textContent })));

		ok(fs.readFileSync("diff.txt", "utf8").replace(/\s+/g, " ")
			.startsWith((await browser.texts(".summary li")).join(" ")));
		match(change.text, /^\+1\.00 MiB/);
		ok(name.left >= 0 && name.right === change.left && change.right <= 390 && name.top === change.top);
		await expectTidy(browser, 390);
		same(levels["B: touched"][0] - levels["A: touched"][0], MIB);
		same(await browser.texts("#with_swap p"),
			["A: They begin below about 3.25 MiB. B: They begin below about 4.75 MiB."]);
		await pick(browser, "By", "change from A");
		same(await browser.run(() => [...document.querySelectorAll(".flame .line:nth-child(3) .block")]
			.map(block => /hot-fill\) [1-9]/.test(block.style.background))), [true, false]);
		await pick(browser, "In detail, the first run of", "A");
		same((await sizes(browser))[0], "2.75 MiB");
		same(await browser.texts("img, b"), []);
	},
};

withBrowser(async browser => {
	for (const [name, check] of Object.entries(checks))
		await check(browser).catch(error => {
			console.error(`Failed: ${name}\n${error.stack}`);
			browser.errors = [];
			process.exitCode = 1;
		});
});
