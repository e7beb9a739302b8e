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
 * running target with that PID, or else the newest exited one; of one process's
 * targets, the one without WSET_OPT_OWNED comes first. ENOENT: none.
 *
 * A target is a process or a group: a process tree, or a cgroup with those below
 * it. A group's figures are the union of its members'. Where a command says so,
 * WSET_A_MEMBER beside the selector asks about one of those instead. Targets
 * may overlap, and each has the figures that it would have alone.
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
#define WSET_CGROUP_SIZE 1024 /* with the NUL */
#define WSET_RANGE_PAGES 512
#define WSET_PATH_SIZE 4096 /* with the NUL */
#define WSET_MAX_SPLITS 96
#define WSET_IDLE_AGES 8
/* clang-format off */
#define WSET_IDLE_SECONDS { 0, 1, 5, 10, 60, 600, 3600, 86400 }
/* clang-format on */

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
	 * EEXIST: tracked already, and neither target is WSET_OPT_OWNED.
	 * ERANGE: a value is out of range. ENOSPC: max_targets reached.
	 * ENOMEM: out of memory, or max_memory_mb or max_target_mb reached.
	 * EAGAIN: the process kept its mmap lock busy for a minute.
	 *
	 * CGROUP in place of PID tracks a cgroup. ENOENT: no such cgroup.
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
	 * dump: an optional selector, and then an optional MEMBER. One message
	 * per target, by rising ID. NLM_F_DUMP_INTR says that targets came or
	 * went meanwhile.
	 */
	WSET_CMD_GET_TARGETS,
	/*
	 * dump: a selector and an optional MEMBER. Eight messages of enum
	 * wset_level_attr.
	 */
	WSET_CMD_GET_LEVELS,
	/*
	 * dump: a selector, LEVEL, and optionally MEMBER and FROM. One message
	 * of enum wset_sample_attr per sample that existed when the dump began,
	 * oldest first. A gap in INDEX is samples dropped meanwhile.
	 */
	WSET_CMD_GET_SAMPLES,
	/*
	 * do: a selector. Ends the tracking as an exit would, and keeps the
	 * figures. If a process is exiting just then, the state follows soon.
	 */
	WSET_CMD_STOP,
	/*
	 * dump: a selector and an optional FROM, the first member number wanted.
	 * Messages as for GET_TARGETS, by rising MEMBER: all that run, and the
	 * newest max_exited of the others. A process has no members.
	 */
	WSET_CMD_GET_MEMBERS,
	/*
	 * dump: a selector and an optional FROM. Forgets the ranges whose SERIAL
	 * is below FROM, and sends the others, as enum wset_range_attr. A
	 * window's ranges exist before its sample does. Ranges that nobody reads
	 * fill the target's memory for history, and later ones are lost.
	 */
	WSET_CMD_GET_RANGES,
	/*
	 * do: a selector. Takes WSET_OPT_OWNED from a target that has exited, so
	 * that its figures outlast its owner. EBUSY: it still runs.
	 */
	WSET_CMD_DISOWN,
	/*
	 * do: a selector and an optional FINAL, after which no more are split.
	 * Maps a sample of the target's huge pages by small entries, and replies
	 * with a SPLIT for each that is so now, WSET_MAX_SPLITS at most. No module
	 * can map them huge again, so the caller does that for those that are DUE,
	 * with MADV_COLLAPSE. It asks again at once after each, and otherwise a
	 * few times a second. EINVAL: the target lacks WSET_OPT_SPLIT_HUGE.
	 * ESRCH: it has ended; those of the last reply are still split.
	 */
	WSET_CMD_SPLIT_HUGE,
	/*
	 * do: a selector. Replies with an IDLE for each of WSET_IDLE_SECONDS, and
	 * with END_NS, the time of the tick that they are of: the last, unless
	 * counting anew would take over 0.5% of a CPU. An address space that has
	 * ended since is left out. EINVAL: the target has no snapshots.
	 * ENODATA: it has had no tick. ESRCH: it has ended.
	 */
	WSET_CMD_GET_IDLE,
};

/*
 * What a target has cost: X(NAME, name, number, how two combine, description,
 * the part of the total cost that its time is, JSON key). Each is the u64
 * attribute WSET_A_NAME. A scan is charged to one of the targets that it served,
 * and a fork, exec, unmap or exit to all that have the process.
 */
/* clang-format off */
#define WSET_COUNTERS(X)                                                       \
	X(SCANS, scans, 25, sum, "ticks that were not idle",                   \
	  NONE, "scans")                                                       \
	X(SCAN_NS, scan_ns, 26, sum, "the time that ticks took",               \
	  SCAN, "scan_ns")                                                     \
	X(FLUSHES, flushes, 27, sum, "TLB flushes sent",                       \
	  NONE, "flushes")                                                     \
	X(TABLES, tables, 28, sum, "page tables read",                         \
	  NONE, "tables_read")                                                 \
	X(CLEARED, cleared, 29, sum, "accessed bits cleared",                  \
	  NONE, "bits_cleared")                                                \
	X(RESET_NS, reset_ns, 30, sum, "estimated time to set bits again",     \
	  TARGET, "estimated_reset_ns")                                        \
	X(STRANDED, stranded, 31, sum, "young pages in seemingly idle tables", \
	  NONE, "stranded_pages")                                              \
	X(LOCK_MAX_NS, lock_max_ns, 32, max, "longest hold of the mmap lock",  \
	  NONE, "lock_max_ns")                                                 \
	X(FLUSH_NS, flush_ns, 38, sum, "estimated time to refill TLBs",        \
	  TARGET, "estimated_flush_ns")                                        \
	X(FORK_NS, fork_ns, 40, sum, "time spent at forks",                    \
	  EVENT, "fork_ns")                                                    \
	X(EXEC_NS, exec_ns, 41, sum, "time spent at execs",                    \
	  EVENT, "exec_ns")                                                    \
	X(UNMAP_NS, unmap_ns, 42, sum, "time spent at unmaps",                 \
	  EVENT, "unmap_ns")                                                   \
	X(EXIT_NS, exit_ns, 43, sum, "time spent at exits",                    \
	  EVENT, "exit_ns")
/* clang-format on */

#define WSET_COUNTER_ATTR(NAME, name, number, ...) WSET_A_##NAME = number,

/* Attributes of every request, and of the replies that describe a target. */
enum wset_attr {
	WSET_A_UNSPEC,
	WSET_A_PAD,
	WSET_A_ID, /* u64: from 1, never reused while the module is loaded */
	WSET_A_PID, /* u32: a tree's is its root's; a cgroup's is 0 */
	WSET_A_PERIOD_NS, /* u64 */
	WSET_A_STEP, /* u32 */
	WSET_A_OPTIONS, /* u32: enum wset_option */
	WSET_A_BUDGET_PPM, /* u32: millionths of one CPU */
	WSET_A_SEED, /* u64: picks the sampled pages; shared by default */
	/*
	 * u32: level 0 watches one page in 2^SHIFT, and each next level 2^STEP
	 * times as many. A request fixes it; otherwise the budget sets it.
	 */
	WSET_A_SHIFT,
	WSET_A_LEVEL, /* u32 */
	WSET_A_FROM, /* u64: the first sample index wanted */
	/* These, up to SERIES_BYTES, are in replies only. */
	WSET_A_COMM, /* string: any bytes but NUL */
	WSET_A_STATE, /* u32: enum wset_state */
	WSET_A_PRODUCER, /* u32: enum wset_producer in wset_hints.h */
	WSET_A_START_NS, /* u64 */
	WSET_A_END_NS, /* u64: now, or the exit */
	WSET_A_TICKS, /* u64: the number of the last tick */
	WSET_A_MISSED_TICKS, /* u64: those among them that did not happen */
	WSET_A_EXECS, /* u64 */
	/* u64: now, or at the exit; with hugetlb. A group's is a plain sum. */
	WSET_A_RSS_BYTES,
	WSET_A_PEAK_RSS_BYTES, /* u64 */
	WSET_A_ZERO_PAGES, /* u64: read as the zero page, so in no level */
	WSET_A_NODE_BYTES, /* u64: module memory for the bit planes */
	WSET_A_SERIES_BYTES, /* u64: module memory for the samples */
	/* string: a path from the root of cgroup v2, such as /system.slice */
	WSET_A_CGROUP = 33,
	WSET_A_MEMBER, /* u64: from 1, in the order of joining; ID is the group's */
	/* The rest are in replies only, and the first two for groups only. */
	WSET_A_PROCESSES, /* u64: members ever */
	WSET_A_RUNNING, /* u64: members now */
	WSET_A_RANGES_LOST, /* u64 */
	WSET_A_UNSEEN = 39, /* u32: enum wset_unseen */
	/* clang-format off */
	WSET_COUNTERS(WSET_COUNTER_ATTR)
	/* u64: resident at the last tick, and left out on the word of hints */
	WSET_A_EXCLUDED_BYTES = 44,
	/* clang-format on */
	WSET_A_FINAL, /* flag, in a request */
	WSET_A_SPLIT, /* nest: enum wset_split_attr; it can be repeated */
	WSET_A_IDLE, /* nest: enum wset_idle_attr; it is repeated */
	__WSET_A_COUNT,
	WSET_A_MAX = __WSET_A_COUNT - 1
};

enum wset_option {
	WSET_OPT_NO_SNAPSHOTS = 1 << 0, /* keep level 7 only */
	WSET_OPT_FROM_EXEC = 1 << 1, /* count from the next exec, unmarked */
	WSET_OPT_NO_IDLE_SKIP = 1 << 2, /* read every table at every tick */
	WSET_OPT_HINTED_ONLY = 1 << 3, /* WSET_HINTS_COMPLETE from the start */
	WSET_OPT_CHILDREN = 1 << 4, /* a group: PID and all its descendants */
	WSET_OPT_RANGES = 1
			  << 5, /* keep them for GET_RANGES; needs snapshots */
	/* It is untracked when the requester's socket closes, and takes no name. */
	WSET_OPT_OWNED = 1 << 6,
	WSET_OPT_NO_CACHE = 1 << 7, /* leave the page cache out */
	WSET_OPT_FILE_RANGES = 1 << 8, /* with RANGES: the page cache's too */
	WSET_OPT_SPLIT_HUGE = 1 << 9, /* allow that command; needs snapshots */
};

#define WSET_OPT_ALL 0x3ff

/* What a target is known to do that accessed bits do not show. */
enum wset_unseen {
	WSET_UNSEEN_GUEST = 1 << 0, /* it runs a KVM virtual machine */
	/* It uses read(), and this kernel or NO_CACHE hides which pages. */
	WSET_UNSEEN_READS = 1 << 1,
	/* It has had a file of tmpfs open to read, whose reads nothing shows. */
	WSET_UNSEEN_TMPFS = 1 << 2,
};

enum wset_state {
	WSET_STATE_RUNNING,
	WSET_STATE_EXITED, /* or stopped; a member may have left its cgroup */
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
	WSET_A_LEVEL_PEAK_LIVE, /* u64: the largest value of any sample's LIVE */
	/* u64, where there is CACHE: likewise for that, and for PAGES plus that. */
	WSET_A_LEVEL_PEAK_CACHE,
	WSET_A_LEVEL_PEAK_SUM,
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
	/* u64, for groups only. The rest of PAGES is anonymous. */
	WSET_A_SAMPLE_FILE_PAGES,
	WSET_A_SAMPLE_SHARED_PAGES, /* shmem, tmpfs and shared hugetlb */
	/*
	 * Nests of enum wset_figure_attr, in pages. Of those that were mapped
	 * and resident at END_NS, the window had touched LIVE, and not COLD.
	 * Both are absent if the end of the tracking closed the window.
	 */
	WSET_A_SAMPLE_LIVE,
	WSET_A_SAMPLE_COLD,
	WSET_A_SAMPLE_RECOUNTED_PAGES, /* u64: of PAGES, perhaps counted twice */
	/*
	 * The rest are nests of enum wset_figure_attr, in pages. No member's
	 * sample has them, nor a window's PEAK_PAGES and PEAK_LINES.
	 *
	 * CACHE is the page cache that was used through read() and its kin, and is
	 * not in PAGES. WRITTEN was turned dirty, in whole folios, and is in
	 * neither. Both are absent where the page cache cannot be seen, and lack
	 * HIGH if some of it was not, whatever FLAGS says.
	 */
	WSET_A_SAMPLE_CACHE,
	WSET_A_SAMPLE_WRITTEN,
	/*
	 * PAGES, with each huge page worth the small ones that were touched in it:
	 * an estimate from those that were split for the whole window, if any was.
	 */
	WSET_A_SAMPLE_USED,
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
	/* Somebody else cleared accessed bits, and we do not know which. */
	WSET_SAMPLE_DISTURBED = 1 << 3,
	/* An allocation failed, or memory or hints were out of reach. */
	WSET_SAMPLE_INCOMPLETE = 1 << 4,
	/* max_memory_mb or max_target_mb was reached. */
	WSET_SAMPLE_LIMITED = 1 << 5,
	/* hugetlb tables are shared, and show other processes' accesses too. */
	WSET_SAMPLE_SHARED_TABLES = 1 << 6,
	/* Some huge pages are of 1 GiB, which lowers the low end. */
	WSET_SAMPLE_GIGANTIC = 1 << 7,
	/* HIGH also has pages whose bits reclaim, a monitor or a collapse took. */
	WSET_SAMPLE_WIDENED = 1 << 8,
	/* SHIFT was raised to stay within max_memory_mb and max_target_mb. */
	WSET_SAMPLE_THINNED = 1 << 9,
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
	WSET_KIND_ESTIMATE, /* sampled (a 95% interval), widened, or may be low */
	WSET_KIND_BOUND, /* VALUE is HIGH: huge or recounted pages; no hints */
};

/*
 * A range says which pages of an aligned 2 MiB one address space touched in one
 * window. Bitmaps are eight u64: page 64 * i + j is bit j of the i-th.
 *
 * An exact sample's pages are those of its ranges, less the repeats. The ranges
 * of a sampled window hold only some of what it touched. Level 7 has none: it is
 * the union of the others, and in a group also pages that were replaced.
 *
 * A range with FILE is of that file, not of an address space: ADDRESS is an
 * offset, and PID and EXECS are 0. Such ranges are never sampled.
 */
enum wset_range_attr {
	WSET_A_RANGE_UNSPEC,
	WSET_A_RANGE_PAD,
	WSET_A_RANGE_SERIAL, /* u64: from 0; a gap is ranges that were lost */
	WSET_A_RANGE_FLAGS, /* u32: enum wset_range_flag */
	WSET_A_RANGE_LEVEL, /* u32 */
	WSET_A_RANGE_INDEX, /* u64: of the target's sample at that level */
	WSET_A_RANGE_PID, /* u32 */
	WSET_A_RANGE_EXECS, /* u32: by that process before this address space */
	WSET_A_RANGE_TIME_NS, /* u64: of that address space's latest scan */
	WSET_A_RANGE_ADDRESS, /* u64 */
	WSET_A_RANGE_BITMAP, /* bitmap */
	/* bitmap, if any: pages that the window has from another mapping too */
	WSET_A_RANGE_REPEATS,
	/* If any has hints, a u64 per page of BITMAP: a bit per line, or 0. */
	WSET_A_RANGE_LINES,
	WSET_A_RANGE_FILE, /* u64: stands for one file, and is never 0 */
	/* These are for WSET_RANGE_NAME. */
	WSET_A_RANGE_DEVICE, /* u32: of the file system, as in mountinfo */
	WSET_A_RANGE_INODE, /* u64 */
	WSET_A_RANGE_GENERATION, /* u32 */
	WSET_A_RANGE_SIZE, /* u64: in bytes; for a write, from before it */
	/*
	 * string: from the root of its file system, not of a mount; under
	 * overlayfs, of the layer's. One with no leading slash is only the end.
	 */
	WSET_A_RANGE_PATH,
	__WSET_A_RANGE_COUNT,
	WSET_A_RANGE_MAX = __WSET_A_RANGE_COUNT - 1
};

enum wset_range_flag {
	/* The pages come from a huge page's one bit. */
	WSET_RANGE_HUGE = 1 << 0,
	/*
	 * Not touched but resident, at TIME_NS; LEVEL and INDEX are 0. All the
	 * ranges of one such census have that time. If the process has run, one
	 * is taken at its first tick, at each manual one, when level 3 closes
	 * (less often if it would cost over 0.5% of a CPU), and at the end.
	 */
	WSET_RANGE_RESIDENT = 1 << 1,
	/* Of a file. REPEATS are those that the window has from a mapping. */
	WSET_RANGE_READ = 1 << 2,
	/* Likewise; REPEATS are those that it has mapped or read. */
	WSET_RANGE_WRITTEN = 1 << 3,
	/*
	 * No pages, but what FILE is. It comes before that file's first range, may
	 * be repeated, and comes anew at a tick's first use that finds a change.
	 */
	WSET_RANGE_NAME = 1 << 4,
	WSET_RANGE_DELETED = 1 << 5, /* with NAME: it has no link left */
	/*
	 * The small pages that were touched in a huge page that was split for the
	 * whole window, if any. They add nothing: a HUGE range has all 512.
	 */
	WSET_RANGE_SPLIT = 1 << 6,
};

/* A huge page that is mapped by small entries. */
enum wset_split_attr {
	WSET_A_SPLIT_UNSPEC,
	WSET_A_SPLIT_PAD,
	WSET_A_SPLIT_PID, /* u32 */
	WSET_A_SPLIT_ADDRESS, /* u64 */
	WSET_A_SPLIT_DUE, /* flag: it has been watched for long enough */
	__WSET_A_SPLIT_COUNT,
	WSET_A_SPLIT_MAX = __WSET_A_SPLIT_COUNT - 1
};

/*
 * The mapped and resident pages that the target has not touched for so long. VALUE
 * and LOW have those that are known to be so; HIGH also has those that may be, such
 * as the small pages of a touched huge one, and all from before the tracking.
 */
enum wset_idle_attr {
	WSET_A_IDLE_UNSPEC,
	WSET_A_IDLE_PAD,
	WSET_A_IDLE_SECONDS, /* u32: at least; with 0, it is all of them */
	WSET_A_IDLE_PAGES, /* nest: enum wset_figure_attr */
	__WSET_A_IDLE_COUNT,
	WSET_A_IDLE_MAX = __WSET_A_IDLE_COUNT - 1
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
