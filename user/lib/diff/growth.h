/* SPDX-License-Identifier: GPL-2.0 */
/* How one level's figure changed in one phase, and how well that is known. */
#ifndef WSET_LIB_DIFF_GROWTH_H
#define WSET_LIB_DIFF_GROWTH_H

#include "lib/diff/pairing.h"
#include "lib/levels/phases.h"

struct wset_growth {
	/* Over the windows of a run, and then over the runs. */
	struct wset_window_size means[WSET_SIDES];
	size_t windows; /* of the run that has fewest; if 0, nothing is known */
	double margin; /* of the difference; infinite if windows are too few */
};

/* @runs are A's and then B's, as many as @counts says. */
struct wset_growth wset_growth_in(const struct wset_window_sizes *runs,
				  const size_t counts[WSET_SIDES],
				  struct wset_phase phase);

#endif /* WSET_LIB_DIFF_GROWTH_H */
