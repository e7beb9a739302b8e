// SPDX-License-Identifier: GPL-2.0
// What wsetctl puts in the page. Sizes are in bytes, and times in seconds.

declare const Chart: typeof import("chart.js").Chart;
type AnyChart = import("chart.js").Chart;
type ChartPlugin = import("chart.js").Plugin;
type LineSet = import("chart.js").ChartDataset<"line", Point[]>;

interface Point {
	x: number;
	y: number;
}

interface Figure {
	/** What goes before a figure that is not exact. */
	mark: string;
	median: number;
	p95: number;
}

interface Level {
	level: number;
	window: string;
	/** In ms, or in ticks if the period is manual. */
	length: number;
	pages: Figure;
	lines: Figure | null;
	live: Figure | null;
	cold: Figure | null;
	cache: Figure | null;
	pages_and_cache: Figure | null;
	used: Figure | null;
	series: Point[];
	/** Null if the run has no page cache, or does not see it. */
	sum_series: Point[] | null;
}

interface FileLevel {
	kind: string;
	may_be_low: boolean;
	touched_bytes: number;
	mapped_bytes: number;
	cache_bytes: number | null;
	written_bytes: number | null;
}

interface FileRow {
	path: string | null;
	earlier_path: string | null;
	state: string;
	unmounted: boolean;
	size_bytes: number | null;
	/** By the level's number. */
	levels: (FileLevel | null)[];
}

interface Files {
	cache_seen: boolean;
	count: number;
	levels: (FileLevel | null)[];
	rows: FileRow[];
}

interface Band {
	addresses: string;
	bytes: number;
	/** Of its pages, per column. */
	percents: number[];
}

interface Heat {
	window: string;
	columns: [number, number][];
	mappings: { name: string; bands: Band[] }[];
	left_out: number;
}

interface FlameLevel {
	level: number;
	window: string;
	mark: string;
	/** Nothing is known to be touched, and the hot bytes are those allocated. */
	allocated: boolean;
	rows: [name: number, hot: number, cold: number][];
}

interface Flames {
	/** If not, the names are those of mappings. */
	has_stacks: boolean;
	level: number;
	names: string[];
	levels: FlameLevel[];
}

interface Frame {
	name: string;
	hot: number;
	cold: number;
	children: Map<string, Frame>;
}

interface Field {
	name: string;
	type: string;
	offset: number;
	size: number;
	/** Of a bit-field, from the start of the struct. */
	bit_offset?: number;
	bit_size?: number;
	count: number;
}

interface Struct {
	name: string;
	file: string | null;
	line: number | null;
	size: number;
	count: number;
	ratio: number;
	fields: Field[];
	advice: { text: string };
}

interface Site {
	name: string;
	file: string | null;
	line: number | null;
	count: number;
	dominant: { value: number; count: number } | null;
	buckets: { label: string; count: number }[];
}

interface RefaultRate {
	refaults_per_second: number;
	low: number;
	high: number | null;
}

interface RefaultPoint extends RefaultRate {
	limit_bytes: number;
	worst: RefaultRate;
}

interface RefaultCurve {
	knee_bytes: number;
	safe_bytes: number;
	floor_bytes: number;
	points: RefaultPoint[];
}

interface Run {
	path: string;
	command: string;
	cpu: string;
	kernel: string;
	unix_time: number;
	run_ns: number;
	manual: boolean;
	summary: string[];
	peak_rss: number;
	rss: Point[];
	caches: { level: number; bytes: number }[];
	levels: Level[];
	heat: Heat | null;
	flames: Flames;
	files?: Files;
	curve?: { with_swap: RefaultCurve; without_swap: RefaultCurve; notes: string[] };
	structs?: Struct[];
	sizes?: Site[];
}

interface RowSide {
	mean: number | null;
	kind: string;
	may_be_low: boolean;
}

interface Row {
	name: string;
	object: string | null;
	symbol: string | null;
	file: string | null;
	first_line: number | null;
	last_line: number | null;
	share_percent: number | null;
	a: RowSide | null;
	b: RowSide | null;
	difference: number | null;
	change_percent: number | null;
	margin: number | null;
	verdict: string;
	hist?: { column: string } | null;
}

interface Table {
	title: string;
	heading: string;
	unit: "ns" | "bytes" | "count";
	rows: Row[];
}

interface Comparison {
	runs: [number, number];
	summary: string[];
	notes: string[];
	tables: Table[];
}

interface Page {
	/** One; or the first of A and the first of B. */
	runs: Run[];
	comparison: Comparison | null;
}

/** A rectangle in one row of a chart. */
interface Block {
	x: [number, number];
	y: number;
	colour: string;
	tip: () => string[];
	label?: string;
	light?: boolean;
	choose?: () => void;
}
