// SPDX-License-Identifier: GPL-2.0
#include "lib/recording/cold.h"

#include "lib/recording/ceiling.h"
#include "lib/recording/sweep.h"
#include "lib/util.h"

/* The last census is of no use once RSS is down by 1 part in this of it. */
#define TEARDOWN_SHARE 8

struct candidate {
	const struct wset_window *window;
	unsigned int level;
	bool last;
};

/* @next walks the windows of WSET_CENSUS_LEVEL in step with the caller's. */
static bool ends_at_a_census(const struct wset_recording *recording,
			     const struct wset_sample *sample, size_t *next)
{
	const struct wset_series *series =
		&recording->report.series[WSET_CENSUS_LEVEL];

	if (recording->report.target.period_ns == WSET_PERIOD_MANUAL)
		return true;
	while (*next < series->count &&
	       series->samples[*next].end_ns < sample->end_ns)
		++*next;
	return *next < series->count &&
	       series->samples[*next].end_ns == sample->end_ns;
}

static int order_candidates(const void *a, const void *b)
{
	return WSET_ORDER(
		((const struct candidate *)a)->window->sample->end_ns,
		((const struct candidate *)b)->window->sample->end_ns);
}

static GArray *list_candidates(const struct wset_recording *recording)
{
	GArray *list = g_array_new(false, false, sizeof(struct candidate));

	for (unsigned int k = 0; k < WSET_LEVEL_TOTAL; k++) {
		size_t count = recording->report.series[k].count, next = 0;

		for (size_t i = 0; i < count; i++) {
			const struct wset_window *window =
				&recording->windows[k][i];
			struct candidate one = { window, k, i == count - 1 };

			if (window->complete &&
			    (one.last || !(window->sample->flags &
					   WSET_SAMPLE_IRREGULAR)) &&
			    ends_at_a_census(recording, window->sample, &next))
				g_array_append_val(list, one);
		}
	}
	g_array_sort(list, order_candidates);
	return list;
}

static int order_colds(const void *a, const void *b)
{
	return WSET_ORDER(((const struct wset_cold *)a)->cold_bytes,
			  ((const struct wset_cold *)b)->cold_bytes);
}

static struct wset_cold median_of(GArray *colds)
{
	struct wset_cold median = { 0 };

	g_array_sort(colds, order_colds);
	if (colds->len)
		median = g_array_index(colds, struct wset_cold, colds->len / 2);
	median.windows = colds->len;
	return median;
}

/* The kernel's own peak may be from before an attach. */
static uint64_t peak_rss(const struct wset_recording *recording)
{
	uint64_t peak = recording->info.attached ?
				0 :
				recording->report.target.peak_rss_bytes;

	for (size_t i = 0; i < recording->rss_count; i++)
		peak = MAX(peak, recording->rss[i].bytes);
	return peak;
}

/* Had the program given its memory back, when the @last census came? */
static bool is_torn_down(const struct wset_recording *recording,
			 const struct wset_cold *last)
{
	/* A group's RSS can have gone to 0. */
	uint64_t left = MAX(recording->report.target.rss_bytes,
			    last->resident_bytes + last->overhead_bytes);

	return peak_rss(recording) >
	       left + last->resident_bytes / TEARDOWN_SHARE;
}

static bool all_are_complete(const struct wset_window *windows, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (!windows[i].complete)
			return false;
	return true;
}

/* From the regular windows of a level, none of which ends with a census. */
static struct wset_cold estimate(const struct wset_recording *recording,
				 unsigned int level)
{
	g_autoptr(GArray)
		colds = g_array_new(false, false, sizeof(struct wset_cold));
	const struct wset_window *windows = recording->windows[level];
	size_t count = recording->report.series[level].count;
	struct wset_sweep sweep;

	if (!all_are_complete(windows, count))
		return (struct wset_cold){ 0 };
	sweep = wset_sweep_begin(recording);
	for (size_t i = 0; i < count; i++) {
		uint64_t most =
			wset_ceiling_at(recording, windows[i].sample->end_ns);
		struct wset_cold one;

		wset_sweep_advance(&sweep, &windows[i]);
		wset_sweep_absorb(&sweep, &windows[i]);
		most -= MIN(most, sweep.overhead_bytes);
		if (!most || !wset_sweep_measure(&sweep, &windows[i], &one) ||
		    one.partial)
			continue;
		wset_cold_limit(&one, most);
		one.exact = false;
		g_array_append_val(colds, one);
	}
	wset_sweep_end(&sweep);
	return median_of(colds);
}

void wset_cold_compute(struct wset_cold cold[WSET_LEVEL_TOTAL],
		       const struct wset_recording *recording)
{
	GArray *candidates = list_candidates(recording);
	GArray *colds[WSET_LEVEL_TOTAL];
	struct wset_sweep sweep = wset_sweep_begin(recording);

	for (unsigned int k = 0; k < WSET_LEVEL_TOTAL; k++)
		colds[k] = g_array_new(false, false, sizeof(struct wset_cold));
	for (size_t i = 0; i < candidates->len; i++) {
		const struct candidate *one =
			&g_array_index(candidates, struct candidate, i);
		struct wset_cold measured;

		wset_sweep_advance(&sweep, one->window);
		if (wset_sweep_measure(&sweep, one->window, &measured) &&
		    !(measured.partial && colds[one->level]->len))
			g_array_append_val(colds[one->level], measured);
	}
	for (unsigned int k = 0; k < WSET_LEVEL_TOTAL; k++) {
		cold[k] = median_of(colds[k]);
		if (cold[k].partial && is_torn_down(recording, &cold[k]))
			cold[k] = estimate(recording, k);
		g_array_unref(colds[k]);
	}
	g_array_unref(candidates);
	wset_sweep_end(&sweep);
}
