/* SPDX-License-Identifier: GPL-2.0 */
/* The memory limits that a cgroup needs, from what it used and its counters. */
#ifndef WSET_LIB_CGROUP_ADVICE_H
#define WSET_LIB_CGROUP_ADVICE_H

#include "lib/cgroup/charges.h"

/* What memory.high and memory.max have beyond the sum. */
#define WSET_HIGH_MARGIN_PERCENT 10
#define WSET_MAX_MARGIN_PERCENT 25

/* A shorter run says little of what a service uses now and then. */
#define WSET_SHORT_RUN_NS 60000000000ULL

/* Each is its own peak, so their sum holds even if they all come at once. */
enum wset_term {
	WSET_TERM_TOUCHED_MEMORY, /* anonymous and shared */
	WSET_TERM_TOUCHED_FILES,
	WSET_TERM_COLD, /* anonymous and shared; only swap can take it */
	WSET_TERM_TMPFS, /* not mapped */
	WSET_TERM_PAGE_CACHE, /* not mapped */
	WSET_TERM_KERNEL,
	WSET_TERM_SPIKE, /* what came and went between two readings */
	WSET_TERM_HUGETLB,
	WSET_TERM_LOCKED,
	WSET_TERM_OTHER, /* in memory.current, and not explained */
	WSET_TERM_REUSED, /* it was seen in use, and no term above has it */
	WSET_TERM_START, /* held before the recording, perhaps to start */
	/* The terms from here on are taken off. */
	WSET_TERM_SPARE, /* in the terms above, and it was seen to do without */
	WSET_TERM_LAZY_FREE,
	WSET_TERMS
};

/* In bytes. @high and @max are whole MiB. */
struct wset_limits {
	uint64_t terms[WSET_TERMS];
	uint64_t sum, high, max;
};

/* Why what was seen in use may only raise the sum. */
enum wset_doubt {
	WSET_DOUBT_NONE,
	WSET_DOUBT_UNSEEN, /* there is no curve, and no window has the cache */
	WSET_DOUBT_PRESSURE, /* reclaim took pages, which seem freed */
	WSET_DOUBT_MISSED, /* accesses were */
	WSET_DOUBT_TOO_SHORT,
};

struct wset_evidence {
	struct wset_charges charges; /* of one reading or more */
	/* Gives our peak. If NULL, all that is mapped counts as touched. */
	const struct wset_series *series;
	const struct wset_curves *curves; /* or NULL */
	const char *collector; /* from wset_find_collector() */
};

struct wset_advice {
	struct wset_limits with_swap, without_swap;
	enum wset_doubt doubts[WSET_POOLS];
	bool weighs_cache; /* by its use, not by what is charged */
	/* Our peak before it is cut to what the cgroup held; 0 if not known. */
	uint64_t touched_bytes;
};

void wset_advise(struct wset_advice *advice,
		 const struct wset_evidence *evidence);

/* The memory.max for a sum of @bytes. */
uint64_t wset_max_for(uint64_t bytes);

#endif /* WSET_LIB_CGROUP_ADVICE_H */
