// SPDX-License-Identifier: GPL-2.0
// Headless Chromium with no network, worked through its DevTools pipe: the input is real.
"use strict";

const { spawn } = require("child_process");
const fs = require("fs");
const os = require("os");
const path = require("path");
const { pathToFileURL } = require("url");

const KEY_CODES = {
	Tab: 9, Enter: 13, Escape: 27, ArrowLeft: 37, ArrowUp: 38, ArrowRight: 39, ArrowDown: 40,
};

class Browser {
	constructor() {
		this.profile = fs.mkdtempSync(path.join(os.tmpdir(), "wset-browser-"));
		// The sandbox refuses to run as root.
		this.process = spawn("chromium-headless-shell", [
			"--no-sandbox", "--disable-gpu", "--no-zygote", "--hide-scrollbars", "--disable-lcd-text",
			"--remote-debugging-pipe",
			"--host-resolver-rules=MAP * ~NOTFOUND", `--user-data-dir=${this.profile}`, "about:blank",
		], {
			stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"],
			env: { ...process.env, HOME: this.profile },
		});
		this.ended = new Promise(resolve => this.process.on("close", resolve));
		this.replies = [];
		this.errors = [];
		this.onLoad = () => null;
		let unread = "";

		this.process.stdio[4].setEncoding("utf8").on("data", text => {
			const messages = (unread + text).split("\0");

			unread = messages.pop();
			messages.forEach(message => this.take(JSON.parse(message)));
		});
	}

	take({ id, result, error, method, params }) {
		if (id)
			this.replies[id - 1](error ? Promise.reject(new Error(error.message)) : result);
		else if (method === "Page.loadEventFired")
			this.onLoad();
		else if (method === "Runtime.exceptionThrown")
			this.errors.push(params.exceptionDetails.exception.description);
	}

	send(method, params = {}) {
		const reply = new Promise(resolve => this.process.stdio[3].write(
			`${JSON.stringify({ id: this.replies.push(resolve), method, params, sessionId: this.session })}\0`));

		return Promise.race([reply, this.ended.then(() => Promise.reject(new Error("Chromium has ended")))]);
	}

	async open(file, { fragment = "", width = 1200, height = 900, dark = false, touch = false } = {}) {
		if (!this.session) {
			const { targetId } = await this.send("Target.createTarget", { url: "about:blank" });

			this.session = (await this.send("Target.attachToTarget", { targetId, flatten: true })).sessionId;
			await this.send("Page.enable");
			await this.send("Runtime.enable");
			await this.send("Performance.enable");
		}
		await this.send("Emulation.setDeviceMetricsOverride",
			{ width, height, deviceScaleFactor: 1, mobile: touch });
		await this.send("Emulation.setTouchEmulationEnabled", { enabled: touch });
		await this.send("Emulation.setEmulatedMedia",
			{ features: [{ name: "prefers-color-scheme", value: dark ? "dark" : "light" }] });
		const loaded = new Promise(resolve => { this.onLoad = resolve; });

		// With a new query it is loaded again, even if only the fragment differs.
		await this.send("Page.navigate",
			{ url: `${pathToFileURL(file)}?${this.replies.length}#${fragment}` });
		await loaded;
		await this.settle();
	}

	/** Runs the function in the page. */
	async run(action, ...values) {
		const { result, exceptionDetails } = await this.send("Runtime.evaluate", {
			expression: `(${action})(...${JSON.stringify(values)})`, returnByValue: true, awaitPromise: true,
		});

		if (exceptionDetails || this.errors.length)
			throw new Error(this.errors[0] || exceptionDetails.exception.description);
		return result.value;
	}

	settle() {
		return this.run(() => new Promise(resolve => requestAnimationFrame(() => setTimeout(resolve))));
	}

	texts(selector) {
		return this.run(all => [...document.querySelectorAll(all)].map(each => each.textContent), selector);
	}

	/** Brings the first whose text begins so into view, and gives its place. */
	find(selector, text = "") {
		return this.run((all, start) => {
			const element =
				[...document.querySelectorAll(all)].find(each => each.textContent.startsWith(start));

			if (!element)
				throw new Error(`no ${all} has "${start}"`);
			element.scrollIntoView({ block: "center" });
			return element.getBoundingClientRect().toJSON();
		}, selector, text);
	}

	mouse(type, { x, y }, buttons = 1) {
		return this.send("Input.dispatchMouseEvent",
			{ type, x, y, buttons, button: buttons ? "left" : "none", clickCount: 1 });
	}

	async hover(point) {
		await this.mouse("mouseMoved", point, 0);
	}

	async drag(from, to) {
		await this.mouse("mousePressed", from);
		await this.mouse("mouseMoved", to);
		await this.mouse("mouseReleased", to);
	}

	async click(selector, text) {
		const { x, y, width, height } = await this.find(selector, text);
		const middle = { x: x + width / 2, y: y + height / 2 };

		await this.drag(middle, middle);
	}

	/** A finger goes down at the first point, and lifts at the last. */
	async touch(...points) {
		for (const [i, point] of points.entries())
			await this.send("Input.dispatchTouchEvent",
				{ type: i ? "touchMove" : "touchStart", touchPoints: [point] });
		await this.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
		await this.settle();
	}

	/** Each is a key's name or a letter. */
	async press(...keys) {
		for (const key of keys)
			for (const type of ["keyDown", "keyUp"])
				await this.send("Input.dispatchKeyEvent", {
					type, key, windowsVirtualKeyCode: KEY_CODES[key],
					text: key === "Enter" ? "\r" : KEY_CODES[key] ? "" : key,
				});
	}

	back() {
		return this.run(() => new Promise(resolve => {
			addEventListener("popstate", () => setTimeout(resolve, 30), { once: true });
			history.back();
		}));
	}

	async screenshot(file, height) {
		const whole = await this.run(() => document.body.getBoundingClientRect().toJSON());
		const { data } = await this.send("Page.captureScreenshot", {
			captureBeyondViewport: !height,
			clip: { x: 0, y: 0, width: whole.width, height: height || whole.height, scale: 1 },
		});

		fs.writeFileSync(file, data, "base64");
	}
}

/** Ends the browser after it, and the process with a failure if it throws. */
exports.withBrowser = async use => {
	const browser = new Browser();

	try {
		await use(browser);
	} catch (error) {
		console.error(error);
		process.exitCode = 1;
	}
	browser.session = undefined;
	await browser.send("Browser.close").catch(() => null);
	await browser.ended;
	fs.rmSync(browser.profile, { recursive: true, force: true, maxRetries: 5 });
};
