// SPDX-License-Identifier: GPL-2.0
// What wsetctl puts in the page. Sizes are in bytes, and times in seconds.

declare const Chart: typeof import("chart.js").Chart;
type LineChart = import("chart.js").Chart<"line", Point[]>;
type Line = import("chart.js").ChartDataset<"line", Point[]>;
type Axis = import("chart.js").ScaleOptions<"linear" | "logarithmic">;

/** What the URL's fragment can have. */
type ViewKey = "phase" | "from" | "to" | "level" | "lines" | "order" | "form" | "by" | "search" | "zoom" |
	"side" | "theme";

/** In the file. Once it is read, each is a Float64Array. */
interface PackedColumn {
	count: number;
	unit: number;
	packed: string;
}

interface Span {
	from: number;
	to: number;
}

interface Indices {
	first: number;
	/** After the last. */
	end: number;
}

/** Windows, or runs of them, in order. */
interface Timed {
	start: Float64Array;
	end: Float64Array;
}

interface Readings {
	time: Float64Array;
	bytes: Float64Array;
}

interface Point {
	x: number;
	y: number;
	tip: () => string[];
	/** It is in none of the figures of the stretch. */
	isFaint?: boolean;
}

interface Figure {
	bytes: number;
	/** Its place in MARKS. */
	mark: number;
}

/** A figure for each window. A mark of -1 says that it has none. */
interface Series {
	bytes: Float64Array;
	mark: Float64Array;
}

interface Ranks {
	median: Figure;
	p95: Figure;
	most: Figure;
}

type FigureName = "needs" | "holds" | "cold" | "live" | "pages" | "cache" | "used" | "lines" |
	"pages_and_cache" | "written";

interface LevelOf<Value> {
	level: number;
	window: string;
	/** In ms, or in ticks if the period is manual. */
	length: number;
	figures: Partial<Record<FigureName, Value>>;
}

interface Level extends LevelOf<Series>, Timed {
	irregular: Float64Array;
}

interface Stretch extends Span {
	/** A phase's number, "all", or "" if it was dragged. */
	key: string;
	name: string;
	level: Level | undefined;
	/** The level's regular ones that lie in it. */
	windows: number[];
	/** It is what the text report is of. */
	isOpening: boolean;
}

interface FileHistory {
	mark: number;
	windows: Float64Array;
	bytes: Float64Array;
}

interface Files {
	count: number;
	blind_spot: string | null;
	/** The total is of what was touched, mapped, only read, and written. */
	rows: { path: string; remark: string | null; size: number; total: (Figure | null)[] }[];
	tables: (Timed & { level: number; window: string; rows: FileHistory[] })[];
}

interface Band {
	addresses: string;
	bytes: number;
	/** Of its pages, per column. */
	percents: Float64Array;
}

interface Referenced {
	name: string;
	resident: number;
	/** For each window. */
	touched: Figure[];
}

interface Advice {
	heading: string;
	rows: [title: string, withSwap: string, withoutSwap: string][];
	notes: string[];
}

interface Heat extends Timed {
	/** Null if none was of its full length. */
	window: string | null;
	/** Each address space that has a mapping has a copy. */
	mappings: { name: string; copies: number; bands: Band[] }[];
	left_out: number;
}

/** Its times are those of slices: runs of windows. */
interface OwnerTable extends Timed {
	level: number;
	window: string;
	has_resident: boolean;
	/** How many each slice has. */
	windows: Float64Array;
	/** For each row. */
	stacks: Float64Array;
	changes: { slice: Float64Array; row: Float64Array } & Record<"touched" | "cold" | "unused" | "held", Series>;
}

interface Owners {
	origin: "mappings" | "allocations" | "faults";
	/** A mapping stands as a frame too, whose place is its path. */
	frames: { names: string[]; places: string[] };
	stacks: Record<"depth" | "site" | "frames" | "allocated", Float64Array>;
	tables: OwnerTable[];
	/** The script keeps these here. */
	unpacked?: Stack[];
	last?: { key: string; shares: Shares };
}

interface Stack {
	/** Outermost first. */
	frames: number[];
	/** Which of them is the innermost outside the allocator. */
	site: number;
}

type Usage = Record<"touched" | "cold" | "held" | "allocated", Figure>;
type Share = Stack & Usage;

interface Shares {
	rows: Share[];
	table: OwnerTable | null;
	/** The windows that they are of lie in the stretch. */
	isInside: boolean;
	scope: string;
}

interface Branch extends Usage {
	name: string;
	/** The one that it stands for in each of its rows. */
	frames: number[];
	rows: Share[];
	children(): Branch[];
}

/** What the width and colour of a frame stand for. */
interface Measure {
	key: string;
	name: string;
	explanation: string;
	width: (usage: Usage) => number;
	label: (usage: Usage) => string;
	colour: (usage: Usage, other: Usage | undefined) => string;
}

interface FlameView {
	owners: Owners;
	measure: Measure;
	/** From the root to the branch that is zoomed in on. */
	focus: Branch[];
	baseline: Branch | undefined;
	search: string;
	matches: (frame: number) => boolean;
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

interface Layout {
	size: number;
	fields: Field[];
}

interface Struct extends Layout {
	name: string;
	file: string | null;
	line: number | null;
	count: number;
	ratio: number;
	advice: { action: string; text: string; reorder: Layout | null; split: Layout | null };
}

interface Bucket {
	min: number;
	max: number;
	count: number;
}

interface Site {
	name: string;
	file: string | null;
	line: number | null;
	count: number;
	dominant: { value: number; count: number } | null;
	buckets: Bucket[];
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

interface Run extends Span {
	path: string;
	command: string;
	cpu: string;
	kernel: string;
	/** Unless it is the module. */
	engine: string | null;
	unix_time: number;
	run: number;
	runs: number;
	run_ns: number;
	cpu_ns: number;
	exit_status: number | null;
	manual: boolean;
	/** The command line chose a stretch, and the page has no more. */
	narrowed: boolean;

	/** The text report's lines, the levels of its answer and of its tables, and its phase or -1. */
	answer: string[];
	notes: string[];
	level: number;
	has_level: boolean;
	/** Its owners are summed over processes. */
	is_summed: boolean;
	table_level: number;
	steady: number;
	phases: (Span & Figure)[];
	phase_window: string;

	rss: Readings;
	/** A cgroup's memory.current. */
	current: Readings;
	caches: { level: number; bytes: number }[];
	levels: Level[];
	total: LevelOf<Figure> | null;
	owners: Owners;
	heat?: Heat;
	files?: Files;
	/** The proc engine's, in place of owners. */
	referenced?: { windows: string[]; rows: Referenced[] };
	/** Of the whole run. */
	advice?: Advice;
	/** Of the stretch or the window that the command chose. */
	chosen_advice?: Advice;
	/** It was left out for the time that it takes. */
	lacks_curve?: true;
	curve?: { with_swap: RefaultCurve; without_swap: RefaultCurve; notes: string[] };
	structs?: Struct[];
	sizes?: Site[];
}

/** In the words of the text. */
interface Row {
	name: string;
	/** A stack's is its every frame, with semicolons between. */
	path?: string;
	a: string;
	b: string;
	difference: string;
	change: string;
	verdict: string;
	margin?: string;
	share?: string;
	hist?: string;
}

interface Table {
	title: string;
	rows: Row[];
}

interface Comparison {
	runs: [number, number];
	gate: string[];
	summary: string[];
	/** So many of the summary's lines say what changed most. */
	lead: number;
	notes: string[];
	/** So many of the notes change how a figure is read. */
	cautions: number;
	leading: Table[];
	tables: Table[];
}

interface Page {
	/** One; or the first of A and the first of B. */
	runs: Run[];
	comparison: Comparison | null;
}
