/* SPDX-License-Identifier: GPL-2.0 */
/* Goes through a recording step by step, and keeps each page's last touch. */
#ifndef WSET_LIB_CURVE_REPLAY_H
#define WSET_LIB_CURVE_REPLAY_H

#include "lib/curve/objects.h"

#define WSET_REPLAY_PARTS (WSET_LOAD_OWNERS | WSET_LOAD_FILES)
/* About 200 MiB of records, for 128 GiB in dense use. More is sampled. */
#define WSET_REPLAY_CHUNKS (1U << 19)

/* The two sets of pages that reclaim can choose from. */
enum wset_pool {
	WSET_POOL_ALL, /* with swap */
	WSET_POOL_FILES, /* without */
	WSET_POOLS
};

/* Pages whose last touch was in one @step, or in none if that is 0. */
struct wset_cohort {
	uint32_t step;
	uint64_t pages[WSET_POOLS];
	/* What sampling adds to the variance of the count of all returns. */
	double variance[WSET_POOLS];
};

/* What happened in one step. The arrays are of struct wset_cohort. */
struct wset_events {
	uint32_t step;
	const GArray *touched, *freed; /* in that order */
	/* First touches of what may have been in use before the recording. */
	uint64_t discovered[WSET_POOLS];
};

struct wset_replay {
	const struct wset_recording *recording;
	struct wset_steps steps;
	struct wset_objects *objects;
	/* Pages are drawn in lots that stand for this many; 1 if all count. */
	uint64_t lot_pages;
	/* So far, the most at one time: anonymous and shared; drawn in lots. */
	uint64_t peak_held_pages, peak_sampled_pages[WSET_POOLS];
};

struct wset_replay_plan {
	size_t max_chunks; /* 0 for WSET_REPLAY_CHUNKS */
	/* Whether a page that a fork has shared counts in each process. */
	bool keeps_repeats;
	/* May be NULL. Step 1 can come again: what came before is then void. */
	void (*take)(const struct wset_replay *replay,
		     const struct wset_events *events, void *context);
	void *context;
};

/*
 * @recording needs WSET_REPLAY_PARTS. False if it has no pages. Either way, the
 * caller ends with wset_replay_release().
 */
bool wset_replay(struct wset_replay *replay,
		 const struct wset_recording *recording,
		 const struct wset_replay_plan *plan);
void wset_replay_release(struct wset_replay *replay);

/* Whether wset_replay() would find pages. */
bool wset_can_replay(const struct wset_recording *recording);

#endif /* WSET_LIB_CURVE_REPLAY_H */
