// SPDX-License-Identifier: GPL-2.0
#include "lib/recording/brief.h"

#include <stdlib.h>

#include "lib/util.h"

static int place_in_window(const void *key, const void *element)
{
	const struct wset_leaver *leaver = key;
	const struct wset_sample *sample = element;

	return leaver->start_ns <= sample->start_ns ?
		       -1 :
		       leaver->end_ns >= sample->end_ns;
}

static bool is_brief(const struct wset_recording *recording,
		     const struct wset_leaver *leaver)
{
	const struct wset_series *series = recording->report.series;

	/* Those that leave in the very last tick are what there is at the end. */
	return leaver->end_ns < series[0].level.last.start_ns &&
	       bsearch(leaver, series[WSET_CENSUS_LEVEL].samples,
		       series[WSET_CENSUS_LEVEL].count,
		       sizeof(struct wset_sample), place_in_window);
}

static int order_by_pid(const void *left, const void *right)
{
	const struct wset_leaver *a = left, *b = right;

	return WSET_ORDER(a->pid, b->pid) ?:
					    WSET_ORDER(a->start_ns, b->start_ns);
}

size_t wset_brief_split(struct wset_recording *recording)
{
	struct wset_leaver *leavers = recording->leavers;
	size_t all = recording->leaver_count, others = 0;

	/* Manual ticks each have a census, and a short run is measured without. */
	if (!all || recording->report.target.period_ns == WSET_PERIOD_MANUAL ||
	    !recording->report.series[WSET_CENSUS_LEVEL].stats.regular)
		return 0;
	for (size_t i = 0; i < all; i++) {
		struct wset_leaver one = leavers[i];

		if (is_brief(recording, &one))
			continue;
		leavers[i] = leavers[others];
		leavers[others++] = one;
	}
	qsort(leavers + others, all - others, sizeof(*leavers), order_by_pid);
	recording->leaver_count = others;
	return all - others;
}

static int place_in_life(const void *key, const void *element)
{
	const struct wset_leaver *leaver = element;
	const struct wset_run *run = key;

	return WSET_ORDER(run->pid, leaver->pid) ?:
		       (run->time_ns > leaver->end_ns) -
			       (run->time_ns < leaver->start_ns);
}

bool wset_brief_owns(const struct wset_recording *recording, size_t count,
		     const struct wset_run *run)
{
	return count &&
	       bsearch(run, recording->leavers + recording->leaver_count, count,
		       sizeof(struct wset_leaver), place_in_life);
}
