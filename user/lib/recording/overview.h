/* SPDX-License-Identifier: GPL-2.0 */
/* What a recording's levels mean: how much is cold, and what fits a cache. */
#ifndef WSET_LIB_RECORDING_OVERVIEW_H
#define WSET_LIB_RECORDING_OVERVIEW_H

#include "lib/recording/cold.h"

struct wset_fit {
	struct wset_cache cache;
	/* The longest window whose p95 in lines fits, as do all shorter; or -1. */
	int level;
	/* Even the low end of the next longer window's p95 is too large. */
	bool next_exceeds;
};

struct wset_overview {
	struct wset_cold cold[WSET_LEVEL_TOTAL];
	int cold_level; /* the one to quote, or -1 */
	int longest_level; /* that has a regular sample, or -1 */
	struct wset_fit fits[WSET_MAX_CACHES];
	size_t fit_count; /* 0 if no level has a regular sample */
};

void wset_overview_compute(struct wset_overview *overview,
			   const struct wset_recording *recording);

#endif /* WSET_LIB_RECORDING_OVERVIEW_H */
