// SPDX-License-Identifier: GPL-2.0
// time_opening.js PAGE: the seconds until it is drawn, and the CPU time of its thread in those.
"use strict";

require("./browser.js").withBrowser(async browser => {
	const cpuTime = async () => (await browser.send("Performance.getMetrics")).metrics
		.find(({ name }) => name === "ThreadTime").value;

	await browser.open(process.argv[2]);
	const wall = await browser.run(() => performance.now() / 1000);

	console.log([wall, await cpuTime()].map(seconds => seconds.toFixed(3).padStart(7)).join(" "));
});
