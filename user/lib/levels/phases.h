/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the parts of several runs in which none of them changes its phase. */
#ifndef WSET_LIB_LEVELS_PHASES_H
#define WSET_LIB_LEVELS_PHASES_H

#include <stdbool.h>
#include <stddef.h>

/* A phase lasts for more than one in so many parts of a run. */
#define WSET_MAX_PHASES 10
/* A step between two is over this part of the higher. */
#define WSET_LEAST_STEP 0.2

/* A part of a run, which begins at 0 and ends at 1. */
struct wset_phase {
	double from, to;
};

#define WSET_WHOLE_RUN ((struct wset_phase){ 0, 1 })

/* A window's figure, and its ends. @high may be infinite. */
struct wset_window_size {
	struct wset_phase place;
	double value, low, high;
};

/* The windows of one level in one run, in order. */
struct wset_window_sizes {
	struct wset_window_size *at;
	size_t count;
};

struct wset_phases {
	size_t count;
	/* Where phases cover under half of a run, the whole run is the last. */
	struct wset_phase at[WSET_MAX_PHASES];
	/* How many times as long each lasts in one run as in another, at most. */
	double stretches[WSET_MAX_PHASES];
	/* The runs made one change of phase at places that lie far apart. */
	bool shifted;
};

struct wset_phases wset_phases_of(const struct wset_window_sizes *runs,
				  size_t count);

/* Those of @sizes that lie wholly in @phase. */
struct wset_window_sizes wset_sizes_in_phase(struct wset_window_sizes sizes,
					     struct wset_phase phase);

static inline bool wset_phase_is_whole(struct wset_phase phase)
{
	return phase.from <= 0 && phase.to >= 1;
}

#endif /* WSET_LIB_LEVELS_PHASES_H */
