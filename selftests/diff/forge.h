/* SPDX-License-Identifier: GPL-2.0 */
/* Writes the recording of an imagined run, whose every figure is known. */
#ifndef SELFTESTS_DIFF_FORGE_H
#define SELFTESTS_DIFF_FORGE_H

#include "lib/recording/writer.h"

#define FORGE_PID 4242
#define FORGE_START_NS (1000 * MSEC)
#define FORGE_OWNERS 4
#define FORGE_FILES 4

/* main() calls it, and it allocates one block of at most 512 pages. */
struct forged_owner {
	const char *function;
	uint32_t line;
	unsigned int held,
		hot; /* pages; the first @hot are touched in every window */
};

/* The first @read of its 512 pages are read in every window. */
struct forged_file {
	const char *path;
	unsigned int read;
	bool extra; /* and as many more as the run's @extra says */
};

/*
 * Memory beside the owners', of which there are figures but no addresses. The
 * run first fills @filled pages, evenly over @startup ticks. It then loops over
 * the first @hot, at @speed pages a tick; if that is 0, over all in each tick.
 */
struct forged_life {
	unsigned int startup, filled, hot, speed;
};

/* What is 0 has a default. */
struct forgery {
	unsigned int ticks; /* 32 */
	unsigned int period_ms; /* 20 */
	unsigned int step; /* 2 */
	bool manual, attached, without_module, with_stacks, with_live;
	bool by_proc; /* so with no addresses; but the windows have no gaps */
	unsigned int run, runs, series;
	uint64_t address; /* of the heap */
	const char *command, *heap_name; /* "program", "[heap]" */
	struct forged_owner owners[FORGE_OWNERS];
	/* Without any, the page cache is not seen. */
	struct forged_file files[FORGE_FILES];
	uint32_t unseen;
	/* Pages that the first owner touches beyond its hot ones, in each tick. */
	const unsigned int *extra;
	/* Pages that it touches once, after the last whole window. */
	unsigned int late;
	struct forged_life life;
	uint32_t flags; /* of every sample */
	unsigned int doubt; /* each figure is an estimate, within this */
	bool cut_short;
	uint32_t status;
	unsigned int hinted_lines; /* in every touched page */
	void (*add_blocks)(struct wset_writer *writer);
};

void forge(const char *path, struct forgery forgery);

#endif /* SELFTESTS_DIFF_FORGE_H */
