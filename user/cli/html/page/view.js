// SPDX-License-Identifier: GPL-2.0
// What is in view is kept in the URL's fragment alone, so links and Back work.

/** @type {{ keys: string[], seen: string | null, draw: () => void }[]} */
const followers = [];

/** @type {() => URLSearchParams} */
const readView = () => new URLSearchParams(location.hash.slice(1));

/** @type {(key: ViewKey) => string} */
const viewed = key => readView().get(key) || "";

/**
 * @param {Partial<Record<ViewKey, string | number>>} changes "" takes a key away
 * @param {boolean} isStep whether Back is to undo it by itself
 */
function changeView(changes, isStep = true) {
	const view = readView();

	for (const [key, value] of Object.entries(changes))
		if (value === "")
			view.delete(key);
		else
			view.set(key, String(value));
	// An empty fragment would scroll to the top.
	const fragment = `#${view}`.replace(/^#$/, "#&");

	if (isStep)
		location.assign(fragment);
	else
		location.replace(fragment);
	redraw();
}

function redraw() {
	for (const follower of followers) {
		const now = JSON.stringify(follower.keys.map(key => readView().get(key)));

		if (now !== follower.seen) {
			follower.seen = now;
			hideTip();
			follower.draw();
		}
	}
}

/**
 * Has it drawn by the next redraw(), and again whenever one of the keys has changed.
 * @param {ViewKey[]} keys
 * @param {() => void} draw
 */
function follow(keys, draw) {
	followers.push({ keys, seen: null, draw });
}
