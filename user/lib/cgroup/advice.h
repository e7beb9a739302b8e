/* SPDX-License-Identifier: GPL-2.0 */
/* The memory limits that a cgroup needs, from its working set and its counters. */
#ifndef WSET_LIB_CGROUP_ADVICE_H
#define WSET_LIB_CGROUP_ADVICE_H

#include "lib/cgroup/counters.h"

/* What memory.high and memory.max have beyond the sum. */
#define WSET_HIGH_MARGIN_PERCENT 10
#define WSET_MAX_MARGIN_PERCENT 25

/* Each is its own peak, so their sum holds even if they all come at once. */
enum wset_term {
	WSET_TERM_TOUCHED_MEMORY, /* anonymous and shared */
	WSET_TERM_TOUCHED_FILES,
	WSET_TERM_COLD, /* anonymous and shared; only swap can take it */
	WSET_TERM_TMPFS, /* not mapped */
	WSET_TERM_PAGE_CACHE, /* not mapped */
	WSET_TERM_KERNEL,
	WSET_TERM_SPIKE, /* what came and went between two readings */
	WSET_TERMS
};

/* In bytes. @high and @max are whole MiB. */
struct wset_limits {
	uint64_t terms[WSET_TERMS];
	uint64_t sum, high, max;
};

struct wset_advice {
	struct wset_limits with_swap, without_swap;
	/* Our peak before it is cut to what the cgroup held; 0 if not known. */
	uint64_t touched_bytes;
	uint64_t peak_current_bytes;
	/* While recording. */
	uint64_t refaults, limit_hits, oom_kills;
};

/*
 * @series gives our peak; if it is NULL, all that is mapped counts as touched.
 * There is at least one of the @readings.
 */
void wset_advise(struct wset_advice *advice, const struct wset_series *series,
		 const struct wset_counters *readings, size_t count);

#endif /* WSET_LIB_CGROUP_ADVICE_H */
