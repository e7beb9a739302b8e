// SPDX-License-Identifier: GPL-2.0
// What each stack or mapping had in the mean window of a stretch.

/** @type {("touched" | "cold" | "held")[]} */
const USAGES = ["touched", "cold", "held"];

/** @type {(bytes?: number) => Figure} */
const exactly = (bytes = 0) => ({ bytes, mark: 0 });

/** @type {() => Usage} */
const noUsage = () => ({ touched: exactly(), cold: exactly(), held: exactly(), allocated: exactly() });

/**
 * @param {Usage[]} usages
 * @returns {Usage}
 */
function sumOf(usages) {
	const sum = noUsage();

	for (const usage of usages)
		for (const key of /** @type {(keyof Usage)[]} */ (Object.keys(sum))) {
			sum[key].bytes += usage[key].bytes;
			sum[key].mark = Math.max(sum[key].mark, usage[key].mark);
		}
	return sum;
}

/**
 * @param {Owners} owners
 * @returns {Stack[]}
 */
function stacksOf(owners) {
	const { depth, site, frames } = owners.stacks;
	let end = 0;

	owners.unpacked = owners.unpacked || Array.from(depth, (count, i) => ({
		frames: Array.from(frames.subarray(end, end += count)), site: site[i],
	}));
	return owners.unpacked;
}

/**
 * A change stands from its slice until the same row's next change.
 * @param {OwnerTable} table
 * @param {Indices} slices
 * @param {Usage[]} usages by stack, to add to
 * @returns {number} how many windows the means are over
 */
function addMeans({ windows, stacks, changes }, { first, end }, usages) {
	const before = [0], until = stacks.map(() => end), unused = usages.map(() => 0);

	windows.forEach((count, i) => before.push(before[i] + count));
	const count = before[end] - before[first];

	for (let i = countBefore(changes.slice, slice => slice < end); i--;) {
		const row = changes.row[i], from = Math.max(first, changes.slice[i]);
		const weight = before[until[row]] - before[from], usage = usages[stacks[row]];

		until[row] = from;
		unused[stacks[row]] += changes.unused.bytes[i] * weight;
		for (const key of weight ? USAGES : []) {
			usage[key].bytes += changes[key].bytes[i] * weight;
			usage[key].mark = Math.max(usage[key].mark, changes[key].mark[i]);
		}
	}
	usages.forEach((usage, stack) => {
		// A census knows nothing of the frees since.
		usage.cold.bytes = Math.min(usage.cold.bytes, unused[stack]);
		for (const key of USAGES)
			usage[key].bytes = Math.round(usage[key].bytes / count);
	});
	return count;
}

/**
 * Of the tables that have windows in the span, the one nearest to a level; or else those that overlap it.
 * @template {Timed & { level: number }} Item
 * @param {Item[]} tables
 * @param {Span} span
 * @param {number} level
 * @returns {{ table: Item, indices: Indices, isInside: boolean }}
 */
function chooseTable(tables, span, level) {
	const inside = tables.filter(each => within(each, span).first < within(each, span).end);
	const isInside = inside.length > 0, table = nearestTo(isInside ? inside : tables, level);

	return { table, indices: (isInside ? within : overlapping)(table, span), isInside };
}

/**
 * @param {Owners} owners
 * @param {Span} span
 * @param {number} level
 * @returns {Shares}
 */
function sharesOf(owners, span, level) {
	const key = `${span.from} ${span.to} ${level}`;

	if (!owners.last || owners.last.key !== key)
		owners.last = { key, shares: findShares(owners, span, level) };
	return owners.last.shares;
}

/** @type {typeof sharesOf} */
function findShares(owners, span, level) {
	const rows = stacksOf(owners).map((stack, i) =>
		({ ...stack, ...noUsage(), allocated: exactly(owners.stacks.allocated[i]) }));

	if (!owners.tables.length)
		return { rows, table: null, isInside: false, scope: "" };
	const { table, indices: { first, end }, isInside } = chooseTable(owners.tables, span, level);

	if (first >= end)
		return { rows, table, isInside, scope: `No window of ${table.window} here has its pages.` };
	const windows = formatCounted(addMeans(table, { first, end }, rows), "window");
	const scope = table.level === TOTAL_LEVEL ? "In the whole run." :
		`The mean of ${windows} of ${table.window}, ${formatSpan({ from: table.start[first], to: table.end[end - 1] })}` +
		(isInside ? "." : ", which is more than the stretch.");

	return { rows, table, isInside, scope: scope + (table.level === level ? "" :
		" A page that is made with --verbose has shorter and longer windows too.") };
}

/** @type {(owners: Owners, frame: number) => string} */
const nameWithPlace = ({ frames: { names, places } }, frame) =>
	/^[^/].*:\d+$/.test(places[frame]) ? `${names[frame]} (${places[frame]})` : names[frame];

/** @type {(owners: Owners, stack: Stack, count: number) => string[]} */
const callersOf = (owners, { frames, site }, count) =>
	frames.slice(Math.max(0, site - count), site).reverse().map(frame => owners.frames.names[frame]);

/** @type {(usage: Usage) => string} */
const describeUsage = ({ touched, cold }) => `${formatFigure(touched)} touched, ${formatFigure(cold)} cold`;
