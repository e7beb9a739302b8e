/* SPDX-License-Identifier: GPL-2.0 */
/* One address space of the hints engine: from its shadow to its levels. */
#ifndef WSET_LIB_ENGINE_SPACE_H
#define WSET_LIB_ENGINE_SPACE_H

#include "lib/engine/shadow.h"
#include "lib/engine/tracked.h"

struct space {
	struct wset_levels levels;
	struct tracked *tracked;
	struct row *member;
	struct shadow *shadow;
	int pagemap;
	uint32_t execs;
	GHashTable *nodes; /* by index */
	GArray *maps; /* read at most once a sweep, or NULL */
	bool has_runtime_area;
	uint64_t sweeps;
	uint64_t time_ns; /* of the last sweep that found it alive */
	/* The RSS that it has if only its hinted pages have come since a recount. */
	uint64_t expected_rss;
	uint64_t recount_ns; /* when that can be afforded again */
};

/* NULL, with errno, on failure. */
struct space *wset_swept_open(struct tracked *tracked, struct row *member);

/*
 * Moves its hints to level 0, and keeps up with what is resident; if @thorough,
 * whatever that costs. False if the address space has ended.
 */
bool wset_swept_sweep(struct space *space, bool thorough);
/* Tells a recorder which pages are resident. */
void wset_swept_census(struct space *space);
/* Leaves its part in each open window, and frees it. */
void wset_swept_close(struct space *space);

#endif /* WSET_LIB_ENGINE_SPACE_H */
