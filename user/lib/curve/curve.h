/* SPDX-License-Identifier: GPL-2.0 */
/* The refaults that an LRU memory would have had, at each limit. */
#ifndef WSET_LIB_CURVE_CURVE_H
#define WSET_LIB_CURVE_CURVE_H

#include "lib/curve/replay.h"

/* At 100 us each, so many refaults a second take a thousandth of the time. */
#define WSET_KNEE_REFAULTS 10

/* Refaults a second. @high is INFINITY where nothing bounds it. */
struct wset_rate {
	double value, low, high;
};

struct wset_curve_point {
	uint64_t limit_bytes;
	struct wset_rate run, worst; /* the worst stretch at this limit */
	double with_read_ahead; /* the run's, as Linux would count them */
};

struct wset_curve {
	GArray *points; /* by rising limit; the last has no refaults */
	uint64_t floor_bytes; /* what reclaim cannot take; part of each limit */
	/* From these limits on, there are at most WSET_KNEE_REFAULTS: */
	uint64_t knee_bytes; /* over the run, by the estimate */
	uint64_t worst_knee_bytes; /* in the worst stretch */
	uint64_t safe_bytes; /* there, even at the band's high end */
	/* Under this, a step's own pages do not fit, and may refault unseen. */
	uint64_t step_bytes;
	double file_share; /* of all returns, from 0 to 1 */
	uint64_t seen_bytes; /* holds every page that was touched */
	/*
	 * Near its end, the recording still met pages that it had not seen. They
	 * may be returns from before its start, which the curve lacks.
	 */
	bool unsettled;
};

struct wset_curves {
	struct wset_curve pools[WSET_POOLS];
	uint64_t covered_ns, unsure_ns, stretch_ns;
	uint64_t steps, longest_step_ns;
	uint64_t sampling; /* it rests on one page in so many */
	bool sees_cache; /* the pages of read() are in it */
};

/* What a cgroup's counters know better than the pages do. All may be 0. */
struct wset_curve_basis {
	uint64_t fixed_bytes; /* never reclaimed, and in no page table */
	/* The peak of anonymous and shared memory, and what of it must be kept. */
	uint64_t held_bytes, kept_bytes;
	size_t max_chunks; /* as in struct wset_replay_plan */
};

/* As wset_replay(). It leaves nothing to release if it fails. */
bool wset_curves_compute(struct wset_curves *curves,
			 const struct wset_recording *recording,
			 const struct wset_curve_basis *basis);
void wset_curves_release(struct wset_curves *curves);

/* At any limit from @curve's floor on. */
struct wset_curve_point wset_curve_at(const struct wset_curve *curve,
				      uint64_t limit_bytes);

#endif /* WSET_LIB_CURVE_CURVE_H */
