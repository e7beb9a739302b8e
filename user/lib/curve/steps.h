/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The shortest windows that cover a recording and have their pages. They are
 * those of level 0, but where one was thinned out, lost, or sampled more thinly
 * than most, a longer one stands in for it and its neighbours.
 */
#ifndef WSET_LIB_CURVE_STEPS_H
#define WSET_LIB_CURVE_STEPS_H

#include "lib/recording/recording.h"

struct wset_step {
	const struct wset_window *window;
	unsigned int level;
};

struct wset_steps {
	GArray *list; /* struct wset_step, by time */
	/* All have the sample at this shift; mapped files perhaps a denser one. */
	unsigned int shift, file_shift;
	bool sees_cache; /* all have what was read and written */
	uint64_t start_ns, end_ns;
	uint64_t unsure_ns; /* of that time, accesses may have been missed in */
};

/* False if no window has its pages. Either way, @steps->list is the caller's. */
bool wset_steps_choose(struct wset_steps *steps,
		       const struct wset_recording *recording);

/* Steps are numbered from 1, which leaves 0 for "never". */
static inline const struct wset_step *wset_step(const struct wset_steps *steps,
						uint32_t number)
{
	return &g_array_index(steps->list, struct wset_step, number - 1);
}

static inline uint64_t wset_step_end_ns(const struct wset_steps *steps,
					uint32_t number)
{
	return wset_step(steps, number)->window->sample->end_ns;
}

#endif /* WSET_LIB_CURVE_STEPS_H */
