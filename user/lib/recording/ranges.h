/* SPDX-License-Identifier: GPL-2.0 */
/* Ranges, packed in runs that share their window and their address space. */
#ifndef WSET_LIB_RECORDING_RANGES_H
#define WSET_LIB_RECORDING_RANGES_H

#include "lib/recording/recording.h"

/* Each has its own type of block, so that none is ever taken for another. */
enum wset_run_kind {
	WSET_RUN_MAPPED,
	WSET_RUN_FILE,
	WSET_RUN_SPLIT,
	WSET_RUN_KINDS,
};

extern const enum wset_block_type wset_run_blocks[WSET_RUN_KINDS];

enum wset_run_kind wset_run_kind_of(const struct wset_range *range);

struct wset_run {
	uint8_t kind; /* enum wset_run_kind */
	bool resident;
	uint32_t level, execs;
	pid_t pid;
	uint64_t index, time_ns;
	uint64_t pages; /* of a window's, without the repeats */
	const uint8_t *start, *end;
	const struct wset_own_code *own_code; /* left out, if not NULL */
};

/* @previous is the last range in @out, unless that is empty. */
void wset_put_range(GByteArray *out, const struct wset_range *range,
		    const struct wset_range *previous);

/*
 * Checks every range of the run, which can then be unpacked without a check.
 * Returns how many pages are WRITTEN, and not among its @pages.
 */
uint64_t wset_get_run(struct wset_cursor *in, enum wset_run_kind kind,
		      struct wset_run *run);

struct wset_ranges wset_ranges_of(const struct wset_run *runs, size_t count);

#endif /* WSET_LIB_RECORDING_RANGES_H */
