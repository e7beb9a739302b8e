// SPDX-License-Identifier: GPL-2.0
// The sizes that each site copied or allocated.

/** @type {(bucket: Bucket) => string} */
const formatBounds = ({ min, max }) => formatCount(min) + (max > min ? ` to ${formatCount(max)}` : "");

/**
 * @param {Site} site
 * @returns {HTMLElement}
 */
function makeSite({ name, file, line, count, dominant, buckets }) {
	const most = Math.max(...buckets.map(bucket => bucket.count));
	// Rounded down, so that only all of them is 100%.
	const percentOf = (/** @type {number} */ part) => formatPercent(Math.floor(1000 * part / count) / 10);
	const rows = buckets.map(bucket => {
		const bar = make("div", "bar");

		bar.style.width = `${100 * bucket.count / most}%`;
		return make("tr", "", makeNumber(formatBounds(bucket)), make("td", "bars", bar),
			makeNumber(formatCount(bucket.count)), makeNumber(percentOf(bucket.count)));
	});

	return make("article", "", make("h3", "name", name), make("p", "quiet", joinFacts([
		formatPlace(file, line), formatCounted(count, "call"),
		dominant && `${percentOf(dominant.count)} are ${dominant.value}`,
	])), make("table", "", ...rows));
}

/**
 * @param {HTMLElement} parent
 * @param {Site[]} sites
 */
function addSizes(parent, sites) {
	if (!sites.length)
		return;
	const section = addSection(parent, "sizes", "Size ranges", "whole run");

	addRemark(section,
		"Calls by size, the busiest sites first. A range has the least and the greatest size seen in it.");
	const grid = section.appendChild(make("div", "thirds"));

	showSome(grid, sites, 6, site => grid.append(makeSite(site)));
}
