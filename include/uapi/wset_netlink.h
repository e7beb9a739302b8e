/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The generic netlink ABI of wset.ko. Numbers are only ever appended.
 *
 * Every command needs CAP_SYS_ADMIN in the initial user namespace (EPERM).
 * There are no multicast groups. PIDs are read and written in the caller's PID
 * namespace, and a target that has no PID there does not exist for the caller.
 * Times are CLOCK_MONOTONIC. A refusal carries an extack message, except that
 * Linux 6.1 has no room for one when it refuses to start a dump.
 *
 * A "selector" is exactly one of WSET_A_ID and WSET_A_PID. A PID selects the
 * running target with that PID, or else the newest exited one. ENOENT: none.
 */
#ifndef _UAPI_WSET_NETLINK_H
#define _UAPI_WSET_NETLINK_H

#define WSET_GENL_NAME "wset"
#define WSET_GENL_VERSION 1

#define WSET_LEVELS 8
#define WSET_LEVEL_TOTAL 7 /* the levels below it are windows */
#define WSET_PAGE_SIZE 4096
#define WSET_LINE_SIZE 64
#define WSET_COMM_SIZE 16

#define WSET_PERIOD_MANUAL 0
#define WSET_PERIOD_MIN_NS 1000000ULL
#define WSET_PERIOD_DEFAULT_NS 20000000ULL
#define WSET_PERIOD_MAX_NS 3600000000000ULL
#define WSET_STEP_MIN 1
#define WSET_STEP_DEFAULT 2
#define WSET_STEP_MAX 4
#define WSET_BUDGET_EXACT 0
#define WSET_BUDGET_DEFAULT_PPM 20000 /* exact, if the period is manual */
#define WSET_BUDGET_MAX_PPM 1000000
#define WSET_SHIFT_MAX 24

enum wset_cmd {
	WSET_CMD_UNSPEC,
	/*
	 * do: PID, and any of PERIOD_NS, STEP, OPTIONS, SEED and one of
	 * BUDGET_PPM and SHIFT. Replies with ID, once tracking has begun.
	 * A thread's ID stands for its process.
	 * ESRCH: no such process, or it has exited. EINVAL: a kernel thread.
	 * EEXIST: tracked already. EBUSY: shares its memory with a target.
	 * ERANGE: a value is out of range. ENOSPC: max_targets reached.
	 * ENOMEM: out of memory, or max_memory_mb or max_target_mb reached.
	 * EAGAIN: the process kept its mmap lock busy for a minute.
	 */
	WSET_CMD_TRACK,
	/* do: a selector. Stops tracking and forgets the figures. */
	WSET_CMD_UNTRACK,
	/*
	 * do: a selector. Returns when the tick is done.
	 * EINVAL: the period is not manual. ESRCH: the target has exited.
	 * EAGAIN: the target kept its mmap lock for too long; nothing is lost.
	 */
	WSET_CMD_TICK,
	/* do: no attributes. Replies with enum wset_status_attr. */
	WSET_CMD_GET_STATUS,
	/*
	 * dump: an optional selector. One message per target, by rising ID.
	 * NLM_F_DUMP_INTR says that targets came or went meanwhile.
	 */
	WSET_CMD_GET_TARGETS,
	/* dump: a selector. Eight messages of enum wset_level_attr. */
	WSET_CMD_GET_LEVELS,
	/*
	 * dump: a selector, LEVEL and an optional FROM. One message of enum
	 * wset_sample_attr per sample that existed when the dump began, oldest
	 * first. A gap in INDEX is samples dropped meanwhile.
	 */
	WSET_CMD_GET_SAMPLES,
};

/* Attributes of every request, and of the replies to TRACK and GET_TARGETS. */
enum wset_attr {
	WSET_A_UNSPEC,
	WSET_A_PAD,
	WSET_A_ID, /* u64: from 1, never reused while the module is loaded */
	WSET_A_PID, /* u32 */
	WSET_A_PERIOD_NS, /* u64 */
	WSET_A_STEP, /* u32 */
	WSET_A_OPTIONS, /* u32: enum wset_option */
	WSET_A_BUDGET_PPM, /* u32: millionths of one CPU */
	WSET_A_SEED, /* u64: picks the sampled pages; random by default */
	/*
	 * u32: level 0 watches one page in 2^SHIFT, and each next level 2^STEP
	 * times as many. A request fixes it; otherwise the budget sets it.
	 */
	WSET_A_SHIFT,
	WSET_A_LEVEL, /* u32 */
	WSET_A_FROM, /* u64: the first sample index wanted */
	/* The rest are in replies only. */
	WSET_A_COMM, /* string: any bytes but NUL */
	WSET_A_STATE, /* u32: enum wset_state */
	WSET_A_PRODUCER, /* u32: enum wset_producer in wset_hints.h */
	WSET_A_START_NS, /* u64 */
	WSET_A_END_NS, /* u64: now, or the exit */
	WSET_A_TICKS, /* u64: the number of the last tick */
	WSET_A_MISSED_TICKS, /* u64: those among them that did not happen */
	WSET_A_EXECS, /* u64 */
	WSET_A_RSS_BYTES, /* u64: now, or at the exit; with hugetlb */
	WSET_A_PEAK_RSS_BYTES, /* u64 */
	WSET_A_ZERO_PAGES, /* u64: read as the zero page, so in no level */
	WSET_A_NODE_BYTES, /* u64: module memory for the bit planes */
	WSET_A_SERIES_BYTES, /* u64: module memory for the samples */
	WSET_A_SCANS, /* u64: ticks that walked; an idle tick does not */
	WSET_A_SCAN_NS, /* u64: the time that they took */
	WSET_A_FLUSHES, /* u64: TLB flushes that they sent */
	WSET_A_TABLES, /* u64: page tables that they read */
	WSET_A_CLEARED, /* u64: accessed bits that they cleared */
	WSET_A_RESET_NS, /* u64: estimate of what setting those again cost */
	WSET_A_STRANDED, /* u64: young pages found in tables that seemed idle */
	WSET_A_LOCK_MAX_NS, /* u64: the longest hold of the mmap lock */
	__WSET_A_COUNT,
	WSET_A_MAX = __WSET_A_COUNT - 1
};

enum wset_option {
	WSET_OPT_NO_SNAPSHOTS = 1 << 0, /* keep level 7 only */
	WSET_OPT_FROM_EXEC = 1 << 1, /* count from the next exec, unmarked */
	WSET_OPT_NO_IDLE_SKIP = 1 << 2, /* read every table at every tick */
	WSET_OPT_HINTED_ONLY = 1 << 3, /* WSET_HINTS_COMPLETE from the start */
};

#define WSET_OPT_ALL 0xf

enum wset_state {
	WSET_STATE_RUNNING,
	WSET_STATE_EXITED,
};

enum wset_level_attr {
	WSET_A_LEVEL_UNSPEC,
	WSET_A_LEVEL_PAD,
	WSET_A_LEVEL_NUMBER, /* u32 */
	WSET_A_LEVEL_TAKEN, /* u64: samples ever taken, dropped ones included */
	WSET_A_LEVEL_DROPPED, /* u64: so also the index of the oldest kept */
	/*
	 * Nests of enum wset_sample_attr, without INDEX; absent if there is no
	 * sample. Level 7 always has all three: the total as of its END_NS.
	 */
	WSET_A_LEVEL_LAST,
	WSET_A_LEVEL_PEAK_PAGES,
	WSET_A_LEVEL_PEAK_LINES,
	__WSET_A_LEVEL_COUNT,
	WSET_A_LEVEL_MAX = __WSET_A_LEVEL_COUNT - 1
};

enum wset_sample_attr {
	WSET_A_SAMPLE_UNSPEC,
	WSET_A_SAMPLE_PAD,
	WSET_A_SAMPLE_INDEX, /* u64: from 0 */
	WSET_A_SAMPLE_START_NS, /* u64 */
	WSET_A_SAMPLE_END_NS, /* u64 */
	WSET_A_SAMPLE_FLAGS, /* u32: enum wset_sample_flag */
	WSET_A_SAMPLE_SHIFT, /* u32: scaled up from one page in 2^SHIFT */
	WSET_A_SAMPLE_PAGES, /* nest: enum wset_figure_attr */
	WSET_A_SAMPLE_LINES, /* nest: enum wset_figure_attr */
	WSET_A_SAMPLE_HUGE_PAGES, /* u64: of PAGES, from a huge page's one bit */
	WSET_A_SAMPLE_HINTED_PAGES, /* u64: of PAGES, those that had hints */
	WSET_A_SAMPLE_HINTED_LINES, /* u64: the lines in those */
	__WSET_A_SAMPLE_COUNT,
	WSET_A_SAMPLE_MAX = __WSET_A_SAMPLE_COUNT - 1
};

enum wset_sample_flag {
	/* Open at exit, or over a quarter shorter than its level's window. */
	WSET_SAMPLE_PARTIAL = 1 << 0,
	/* Over a quarter longer than its level's window. */
	WSET_SAMPLE_STRETCHED = 1 << 1,
	/* The process called exec in this window. */
	WSET_SAMPLE_EXEC = 1 << 2,
	/* Reclaim or another monitor cleared accessed bits. */
	WSET_SAMPLE_DISTURBED = 1 << 3,
	/* An allocation failed, or memory or hints were out of reach. */
	WSET_SAMPLE_INCOMPLETE = 1 << 4,
	/* max_memory_mb or max_target_mb was reached. */
	WSET_SAMPLE_LIMITED = 1 << 5,
	/* hugetlb tables are shared, and show other processes' accesses too. */
	WSET_SAMPLE_SHARED_TABLES = 1 << 6,
	/* Some huge pages are of 1 GiB, which lowers the low end. */
	WSET_SAMPLE_GIGANTIC = 1 << 7,
};

/* Samples with these flags stay out of medians and percentiles. */
#define WSET_SAMPLE_IRREGULAR (WSET_SAMPLE_PARTIAL | WSET_SAMPLE_STRETCHED)
/* Samples with these flags may have missed accesses, and have no high end. */
#define WSET_SAMPLE_MAY_BE_LOW                            \
	(WSET_SAMPLE_DISTURBED | WSET_SAMPLE_INCOMPLETE | \
	 WSET_SAMPLE_LIMITED | WSET_SAMPLE_SHARED_TABLES)

enum wset_figure_attr {
	WSET_A_FIGURE_UNSPEC,
	WSET_A_FIGURE_PAD,
	WSET_A_FIGURE_KIND, /* u32: enum wset_kind */
	WSET_A_FIGURE_VALUE, /* u64 */
	WSET_A_FIGURE_LOW, /* u64 */
	WSET_A_FIGURE_HIGH, /* u64: absent under WSET_SAMPLE_MAY_BE_LOW */
	__WSET_A_FIGURE_COUNT,
	WSET_A_FIGURE_MAX = __WSET_A_FIGURE_COUNT - 1
};

enum wset_kind {
	WSET_KIND_EXACT, /* LOW and HIGH are VALUE */
	WSET_KIND_ESTIMATE, /* sampled, with a 95% interval; or may be low */
	WSET_KIND_BOUND, /* VALUE is HIGH: huge pages, or lines without hints */
};

enum wset_status_attr {
	WSET_A_STATUS_UNSPEC,
	WSET_A_STATUS_PAD,
	WSET_A_STATUS_RUNNING, /* u64 */
	WSET_A_STATUS_MAX_TARGETS, /* u64: the limit on RUNNING */
	WSET_A_STATUS_EXITED, /* u64 */
	WSET_A_STATUS_MAX_EXITED, /* u64: the limit on EXITED */
	WSET_A_STATUS_EVICTED, /* u64: exited targets forgotten at that limit */
	WSET_A_STATUS_MEMORY_BYTES, /* u64 */
	WSET_A_STATUS_MAX_MEMORY_BYTES, /* u64 */
	WSET_A_STATUS_MAX_TARGET_BYTES, /* u64 */
	WSET_A_STATUS_LIMIT_HITS, /* u64: allocations refused at those two */
	WSET_A_STATUS_TIMERS, /* u64: hrtimers that are running */
	__WSET_A_STATUS_COUNT,
	WSET_A_STATUS_MAX = __WSET_A_STATUS_COUNT - 1
};

#endif /* _UAPI_WSET_NETLINK_H */
