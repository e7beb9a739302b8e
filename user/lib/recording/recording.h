/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A recording, loaded and checked. Times are the recording machine's
 * CLOCK_MONOTONIC, and PIDs are as the recorder saw them.
 */
#ifndef WSET_LIB_RECORDING_RECORDING_H
#define WSET_LIB_RECORDING_RECORDING_H

#include "lib/levels/report.h"
#include "lib/recording/bytes.h"
#include "lib/recording/format.h"
#include "lib/recording/spaces.h"
#include "lib/recording/thinning.h"

#define WSET_MAX_CACHES 8

/* A data or unified cache of the recording machine. */
struct wset_cache {
	uint32_t level;
	uint64_t bytes;
};

/* What is known when a recording begins. */
struct wset_info {
	uint64_t start_ns;
	uint64_t unix_time; /* in seconds */
	pid_t pid; /* 0 for a cgroup */
	bool attached; /* rather than started by the recorder */
	const char *command; /* with its arguments; or the cgroup's path */
	const char *kernel, *cpu;
	uint32_t run, runs; /* 1 of 1, but for --repeat */
	uint64_t series; /* random, and the same in all runs of one --repeat */
	uint32_t cache_count;
	struct wset_cache caches[WSET_MAX_CACHES]; /* smallest first */
	struct wset_thinning thinning;
};

struct wset_ending {
	uint64_t end_ns;
	/* The recorder started the program and saw it end; the rest needs that. */
	bool exited;
	uint32_t status; /* as a shell shows it */
	uint64_t user_ns, system_ns; /* with the children that it waited for */
};

/* Something that a recording lacks: all of it, or @lost items. */
struct wset_gap {
	const char *what; /* a key, such as "levels" or "ranges" */
	const char *why; /* one sentence, with the cause and the fix */
	uint64_t lost;
};

struct wset_rss {
	uint64_t time_ns, bytes;
};

enum wset_fate {
	WSET_FATE_NAMED, /* it has that path, for all that is known */
	WSET_FATE_DELETED,
	WSET_FATE_GONE, /* from that path: deleted, or renamed to who knows what */
};

/* What a file was at one time. */
struct wset_file {
	uint64_t id; /* the @file of its ranges; 0 if a mapping told of it */
	uint64_t time_ns;
	uint64_t device, inode; /* as in a mapping */
	uint32_t generation; /* 0 if not known */
	uint64_t size;
	uint32_t fate; /* enum wset_fate */
	/* No mount of the target shows it: @path is within its file system. */
	bool unmounted;
	const char *path; /* as the target sees it */
};

/* Ranges stay packed until they are read; see wset_ranges_next(). */
struct wset_run;

struct wset_ranges {
	const struct wset_run *run, *end;
	const uint8_t *at;
	uint64_t address, file;
};

struct wset_window {
	const struct wset_sample *sample;
	struct wset_ranges ranges;
	uint64_t pages; /* in the file's ranges, whether or not they are loaded */
	enum wset_lot lot;
	/* Not sampled or omitted, and none is lost: they hold all of its pages. */
	bool has_all_ranges;
	bool complete; /* that, and drawn */

	/* With WSET_LOAD_FILES: those that are READ or WRITTEN. Never sampled. */
	struct wset_ranges file_ranges;
	uint64_t cache_pages, written_pages; /* in those, loaded or not */
	/* The page cache was seen, the window is not omitted, and none is lost. */
	bool has_all_file_ranges;
	struct wset_ranges splits; /* those that are SPLIT */
};

/* What one address space had resident at one time. */
struct wset_census {
	pid_t pid;
	uint32_t execs;
	uint64_t time_ns, pages;
	struct wset_ranges ranges;
};

/* A member that has left its group. */
struct wset_leaver {
	uint64_t start_ns, end_ns;
	pid_t pid;
};

/* A member's, when it left or the recording ended. */
struct wset_last_rss {
	uint64_t bytes;
	pid_t pid;
};

struct wset_block_stats {
	uint64_t blocks, bytes, stored_bytes;
};

struct wset_recording {
	struct wset_info info;
	/* If not @whole, the file was cut short and only end_ns is set. */
	struct wset_ending ending;
	bool whole;
	/* The stretch that the windows and @rss are of: the run, unless @narrowed. */
	uint64_t from_ns, to_ns;
	bool narrowed;
	/* If so, what it is a part of; and that again, if it is freed with this. */
	const struct wset_recording *uncut;
	struct wset_recording *owned_uncut;

	/* With no engine, @report has only the PID, name, times and RSS. */
	bool has_levels;
	struct wset_report report;
	/* windows[k][i] is of report.series[k].samples[i]. The total has none. */
	struct wset_window *windows[WSET_LEVEL_TOTAL];
	struct wset_census *censuses; /* by time */
	size_t census_count;
	struct wset_report *members; /* a group's, in the order of joining */
	size_t member_count;
	struct wset_leaver *leavers; /* by their end */
	size_t leaver_count;
	struct wset_last_rss *last_rss;
	size_t last_rss_count;

	bool has_owners; /* WSET_LOAD_OWNERS was asked for, or implied */
	struct wset_spaces *spaces;
	/* With WSET_LOAD_FILES. In the file's order; one file can have several. */
	struct wset_file *files;
	size_t file_count;
	struct wset_rss *rss; /* by time */
	size_t rss_count;
	struct wset_gap *gaps;
	size_t gap_count;

	uint64_t file_bytes, whole_bytes; /* the latter is in whole blocks */
	/* By type. Types that this version skips are under 0. */
	struct wset_block_stats block_stats[WSET_BLOCK_TYPES];
	struct wset_storage *storage;
};

enum wset_fault {
	WSET_FAULT_SYSTEM, /* @detail is an errno */
	WSET_FAULT_EMPTY,
	WSET_FAULT_FOREIGN,
	WSET_FAULT_NEWER, /* @detail is its version */
	WSET_FAULT_TRUNCATED, /* before its first whole block */
	WSET_FAULT_CHECKSUM, /* @detail is the block's offset, here and below */
	WSET_FAULT_MALFORMED,
};

struct wset_failure {
	enum wset_fault fault;
	uint64_t detail;
};

/* What grows with the processes, and so is checked but loaded only on request. */
enum wset_load {
	/*
	 * @spaces, the globals' blocks, and the ranges of brief members. With
	 * levels, they are always loaded if there are stacks, as the summary names
	 * owners, or if the preloaded library must be deducted.
	 */
	WSET_LOAD_OWNERS = 1 << 0,
	WSET_LOAD_MEMBERS = 1 << 1,
	WSET_LOAD_BLOCKS = 1
			   << 2, /* of any type, for wset_recording_blocks() */
	WSET_LOAD_FILES = 1 << 3, /* @files, and the windows' @file_ranges */
	WSET_LOAD_EACH = (1 << 4) - 1,
	WSET_LOAD_FEW_OWNERS = 1 << 4, /* the owners, if that takes little */
};

/* Whether what measured it could tell which pages were touched. */
static inline bool
wset_recording_has_addresses(const struct wset_recording *recording)
{
	return recording->has_levels &&
	       recording->report.target.engine != WSET_ENGINE_PROC;
}

/* Each returns NULL and fills @failure, or a recording, perhaps not whole. */
struct wset_recording *wset_recording_open_parts(const char *path,
						 unsigned int parts,
						 struct wset_failure *failure);
struct wset_recording *wset_recording_open(const char *path,
					   struct wset_failure *failure);
struct wset_recording *wset_recording_parse(const void *data, size_t size,
					    struct wset_failure *failure);
void wset_recording_free(struct wset_recording *recording);

/* The unpacked blocks of @type, in the file's order. Copy one to read it. */
const struct wset_cursor *
wset_recording_blocks(const struct wset_recording *recording,
		      enum wset_block_type type, size_t *count);

/* The last census of that address space up to @time_ns, or its first, or NULL. */
const struct wset_census *
wset_recording_census(const struct wset_recording *recording, pid_t pid,
		      uint32_t execs, uint64_t time_ns);

/* Whether @path is a plain file that begins as a recording does. */
bool wset_is_recording(const char *path);

/* NULL for a type that this version skips. */
const char *wset_block_name(uint32_t type);

uint64_t wset_recording_run_ns(const struct wset_recording *recording);

static inline uint64_t
wset_recording_stretch_ns(const struct wset_recording *recording)
{
	return recording->to_ns - recording->from_ns;
}

/* Run 1 of a --repeat is in @path, and run N in "@path.N". For g_free(). */
char *wset_run_path(const char *path, unsigned int run);

/* A range, and the room that its @lines point to. */
struct wset_unpacked {
	struct wset_range range;
	uint64_t lines[WSET_RANGE_PAGES];
};

/*
 * Takes the next range from a copy of a window's or a census's @ranges. Those of
 * one address space come together, in no promised order. @serial is 0, and so
 * is the time of a file's range.
 */
bool wset_ranges_next(struct wset_ranges *ranges, struct wset_unpacked *next);

unsigned int wset_bitmap_count(const uint64_t bitmap[WSET_RANGE_WORDS]);

#endif /* WSET_LIB_RECORDING_RECORDING_H */
