// SPDX-License-Identifier: GPL-2.0
// screenshot.js PAGE PNG: the top of a page, down to its flame graph, as in docs/report.png.
"use strict";

require("./browser.js").withBrowser(async browser => {
	await browser.open(process.argv[2], { width: 1000, height: 1400 });
	await browser.screenshot(process.argv[3],
		await browser.run(() => document.getElementById("flame").getBoundingClientRect().bottom + 10));
});
