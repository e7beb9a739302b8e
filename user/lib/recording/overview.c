// SPDX-License-Identifier: GPL-2.0
#include "lib/recording/overview.h"

#include "lib/util.h"

/* A longer window would be mostly the program's start, when all is touched. */
#define WINDOWS_PER_RUN 3
#define PERCENTILE 95

static int pick_cold_level(const struct wset_cold *cold, uint64_t run_ns)
{
	int level = -1;

	for (int k = 0; k < WSET_LEVEL_TOTAL; k++) {
		if (!cold[k].windows)
			continue;
		if (level < 0 ||
		    (cold[k].window_ns <= run_ns / WINDOWS_PER_RUN &&
		     (cold[level].partial || !cold[k].partial)))
			level = k;
	}
	return level;
}

static bool surely_exceeds(const struct wset_series *series, uint64_t bytes)
{
	size_t within = 0;

	for (size_t i = 0; i < series->count; i++)
		within += !(series->samples[i].flags & WSET_SAMPLE_IRREGULAR) &&
			  series->samples[i].lines.low * WSET_LINE_SIZE <=
				  bytes;
	return within * 100 < series->stats.regular * PERCENTILE;
}

static struct wset_fit fit_cache(const struct wset_report *report,
				 struct wset_cache cache)
{
	struct wset_fit fit = { .cache = cache, .level = -1 };

	for (int k = 0; k < WSET_LEVEL_TOTAL; k++) {
		const struct wset_series *series = &report->series[k];

		if (!series->stats.regular)
			continue;
		if (series->stats.units[WSET_UNIT_LINES].p95 * WSET_LINE_SIZE >
		    cache.bytes) {
			fit.next_exceeds = surely_exceeds(series, cache.bytes);
			break;
		}
		fit.level = k;
	}
	return fit;
}

static bool tells_cold(const struct wset_sample *sample)
{
	return sample->has_live && sample->live.value + sample->cold.value &&
	       !(sample->flags &
		 (WSET_SAMPLE_IRREGULAR | WSET_SAMPLE_MAY_BE_LOW));
}

static int order_by_cold(const void *a, const void *b)
{
	return WSET_ORDER((*(const struct wset_sample *const *)a)->cold.value,
			  (*(const struct wset_sample *const *)b)->cold.value);
}

/* The module's own figures are of every window, and have a shared page once. */
static void take_cold_of_samples(struct wset_cold *cold,
				 const struct wset_series *series)
{
	g_autoptr(GPtrArray) samples = g_ptr_array_new();
	const struct wset_sample *median;

	for (size_t i = 0; i < series->count; i++)
		if (tells_cold(&series->samples[i]))
			g_ptr_array_add(samples, &series->samples[i]);
	if (!samples->len)
		return;
	g_ptr_array_sort(samples, order_by_cold);
	median = samples->pdata[(samples->len - 1) / 2];
	*cold = (struct wset_cold){
		.windows = samples->len,
		.window_ns = median->end_ns - median->start_ns,
		.resident_bytes = (median->live.value + median->cold.value) *
				  WSET_PAGE_SIZE,
		.cold_bytes = median->cold.value * WSET_PAGE_SIZE,
		.processes = 1,
		.exact = median->cold.kind == WSET_KIND_EXACT,
	};
}

void wset_overview_compute(struct wset_overview *overview,
			   const struct wset_recording *recording)
{
	const struct wset_report *report = &recording->report;

	*overview = (struct wset_overview){ .longest_level = -1 };
	wset_cold_compute(overview->cold, recording);
	for (int k = 0; k < WSET_LEVEL_TOTAL; k++)
		take_cold_of_samples(&overview->cold[k], &report->series[k]);
	overview->cold_level = pick_cold_level(
		overview->cold, wset_recording_stretch_ns(recording));
	for (int k = 0; k < WSET_LEVEL_TOTAL; k++)
		if (report->series[k].stats.regular)
			overview->longest_level = k;
	if (overview->longest_level >= 0)
		overview->fit_count = recording->info.cache_count;
	for (size_t i = 0; i < overview->fit_count; i++)
		overview->fits[i] =
			fit_cache(report, recording->info.caches[i]);
}
