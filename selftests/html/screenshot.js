// SPDX-License-Identifier: GPL-2.0
// screenshot.js PAGE PNG: a page's answer and first chart, as in docs/report.png. See "scripts/need picture".
"use strict";

const [page, picture] = process.argv.slice(2);

require("./browser.js").withBrowser(async browser => {
	await browser.open(page, { width: 1100 });
	await browser.screenshot(picture,
		await browser.run(() => document.getElementById("timeline").getBoundingClientRect().bottom + 8));
	require("child_process").execFileSync("pngquant",
		["--force", "--nofs", "--strip", "--output", picture, picture]);
});
