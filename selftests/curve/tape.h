/* SPDX-License-Identifier: GPL-2.0 */
/* Records an imagined run, page by page, at every level as the module would. */
#ifndef SELFTESTS_CURVE_TAPE_H
#define SELFTESTS_CURVE_TAPE_H

#include "cli/invoke.h"
#include "lib/cgroup/counters.h"

#define SECOND (1000 * MSEC)
#define PAGES(mib) ((mib)*MIB / PAGE)

/* A process has so many pages, which are anonymous until it maps others. */
#define TAPE_PAGES PAGES(1024)
#define TAPE_PROCESSES 2

/* The caller sets the first part, and zeroes the rest. */
struct tape {
	uint64_t period_ns; /* 0 for 100 ms */
	uint64_t seed;
	unsigned int thinning; /* its shift */
	bool sees_cache;
	bool has_live; /* the first process's; open windows then end as partial */
	uint64_t tick_instructions; /* then the period is manual */
	bool has_second; /* a second process */
	/* These may change from tick to tick. */
	unsigned int process; /* the one that acts */
	unsigned int shift;
	uint32_t flags; /* of the samples */
	bool loses_ranges; /* of level 0 */

	int fd;
	struct wset_writer *writer;
	uint64_t ticks;
	struct tape_state *state;
};

void tape_begin(struct tape *tape);

/* Shared, from page @offset of the file. */
void tape_map(struct tape *tape, const char *path, uint64_t inode,
	      uint64_t offset, uint64_t first, uint64_t count);
void tape_touch(struct tape *tape, uint64_t first, uint64_t count);
/* Of the one file that it reads, which is "/data". */
void tape_read(struct tape *tape, uint64_t first, uint64_t count);
void tape_write(struct tape *tape, uint64_t first, uint64_t count);
/* Pages that are there, and that nobody touches. */
void tape_reside(struct tape *tape, uint64_t first, uint64_t count);
void tape_free(struct tape *tape, uint64_t first, uint64_t count);
void tape_exit(struct tape *tape);

/* Each tick ends with a census. */
void tape_tick(struct tape *tape);
/* So many ticks, each of which touches those pages. */
void tape_loop(struct tape *tape, unsigned int ticks, uint64_t first,
	       uint64_t count);

/* Returns the recording's path. */
const char *tape_end(struct tape *tape);
/* What "wsetctl report --json @options" makes of it; or without --json. */
json_t *tape_json(struct tape *tape, const char *options);
struct invocation tape_report(struct tape *tape, const char *options);

#endif /* SELFTESTS_CURVE_TAPE_H */
