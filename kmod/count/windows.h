/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_WINDOWS_H
#define _WSET_WINDOWS_H

#include "count/series.h"

/* The total takes a sample when this level closes. */
#define WSET_TOTAL_SAMPLE_LEVEL 3

/* The window that a level has open. */
struct wset_window {
	struct wset_count carry; /* from ended address spaces, and members */
	u64 start_ns;
	u16 flags;
	u8 shift; /* of the visit that opened it */
};

/* The pages that are mapped and resident. */
struct wset_residence {
	u64 pages;
	u64 unidentified; /* of those, the most that can be there twice */
	u64 shared; /* of those, the ones that are not counted by address */
	u64 live; /* of those, the ones that the total has */
	u64 live_huge;
};

/* A target's or a member's levels in time, across execs. The target's lock guards it. */
struct wset_windows {
	u64 period_ns; /* or WSET_PERIOD_MANUAL */
	unsigned int step;
	bool snapshots;
	bool is_read; /* the residence is known: from the first tick to the end */
	bool lags; /* RSS has more, which no scan has found yet */
	u8 thinning; /* it is that of one table in 2^thinning */
	struct wset_residence residence;
	u64 tick; /* the number of the last one */
	u64 missed_ns; /* the end of the last window that may be low, or 0 */
	struct wset_window open[WSET_WINDOWS];
	struct wset_window lifetime; /* level 7's, which never closes */
	struct wset_sample total; /* as of the last look at every page */
	struct wset_series series[WSET_LEVELS];
	struct wset_windows_ext *ext; /* or NULL */
};

/* One tick, and how thinly it scans. */
struct wset_plan {
	u64 tick;
	u64 time_ns;
	unsigned int shift; /* it took and cleared one page in 2^shift */
	bool whole; /* it looked at every page that the total lacks */
	u16 total_flags; /* for the total as of this look, and no later */
	bool files_whole; /* but it took all file and shared memory */
};

int wset_windows_init(struct wset_windows *windows, u64 period_ns,
		      unsigned int step, bool snapshots,
		      struct wset_windows_ext *ext,
		      struct wset_account *account);
void wset_windows_destroy(struct wset_windows *windows);
void wset_windows_start(struct wset_windows *windows, u64 time_ns);
void wset_windows_join(struct wset_windows *windows,
		       const struct wset_windows *target, u32 capacity,
		       u64 time_ns);
void wset_windows_inherit(struct wset_windows *windows,
			  const struct wset_windows *member);
void wset_windows_flag(struct wset_windows *windows, unsigned int window_flags,
		       unsigned int total_flags);
void wset_windows_thin(struct wset_windows *windows, unsigned int shift);
unsigned int wset_windows_top(const struct wset_windows *windows, u64 tick);
void wset_windows_tick(struct wset_windows *windows, struct wset_levels *levels,
		       const struct wset_plan *plan);
void wset_windows_idle(struct wset_windows *windows, struct wset_levels *levels,
		       u64 tick, u64 origin_ns);
void wset_windows_retire(struct wset_windows *windows,
			 struct wset_levels *levels);
void wset_windows_retire_node(struct wset_windows *windows,
			      struct wset_levels *levels,
			      struct wset_node *node);
void wset_windows_finish(struct wset_windows *windows, u64 time_ns);
const struct wset_sample *wset_windows_last(const struct wset_windows *windows,
					    unsigned int level);

/* The window that @level has open, be it the total. */
static inline struct wset_window *
wset_windows_open(struct wset_windows *windows, unsigned int level)
{
	return level == WSET_LEVEL_TOTAL ? &windows->lifetime :
					   &windows->open[level];
}

/* Adds @count to the residence, or with a @sign of -1 takes it away. */
static inline void wset_windows_reside(struct wset_windows *windows,
				       struct wset_residence count, int sign)
{
	windows->residence.pages += sign * count.pages;
	windows->residence.unidentified += sign * count.unidentified;
	windows->residence.shared += sign * count.shared;
	windows->residence.live += sign * count.live;
	windows->residence.live_huge += sign * count.live_huge;
}

/* A level's nominal window: zero if manual, and U64_MAX past 584 years. */
static inline u64 wset_windows_length(const struct wset_windows *windows,
				      unsigned int level)
{
	unsigned int shift = windows->step * level;

	if (windows->period_ns > ~0ULL >> shift)
		return ~0ULL;
	return windows->period_ns << shift;
}

#endif /* _WSET_WINDOWS_H */
