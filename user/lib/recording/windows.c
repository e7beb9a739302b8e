// SPDX-License-Identifier: GPL-2.0
#include "lib/recording/windows.h"

#include <stdlib.h>

static int order_by_window(const void *left, const void *right)
{
	const struct wset_run *a = left, *b = right;

	return WSET_ORDER(a->level, b->level)	      ?:
		       WSET_ORDER(a->index, b->index) ?:
		       WSET_ORDER(a->pid, b->pid)     ?:
		       WSET_ORDER(a->execs, b->execs);
}

static int order_by_time(const void *left, const void *right)
{
	const struct wset_run *a = left, *b = right;

	return WSET_ORDER(a->time_ns, b->time_ns) ?:
		       WSET_ORDER(a->pid, b->pid) ?:
		       WSET_ORDER(a->execs, b->execs);
}

static int order_census(const struct wset_census *a,
			const struct wset_census *b)
{
	return WSET_ORDER(a->pid, b->pid)	      ?:
		       WSET_ORDER(a->execs, b->execs) ?:
		       WSET_ORDER(a->time_ns, b->time_ns);
}

static int order_by_space(const void *left, const void *right)
{
	return order_census(*(const struct wset_census *const *)left,
			    *(const struct wset_census *const *)right);
}

static const struct wset_run *run_at(const GArray *runs, size_t number)
{
	return &g_array_index(runs, struct wset_run, number);
}

/* How the run at @number stands to a window; past the last, it is later. */
static int place_of(const GArray *runs, size_t number, unsigned int level,
		    uint64_t index)
{
	if (number == runs->len)
		return 1;
	return WSET_ORDER(run_at(runs, number)->level, level) ?:
		       WSET_ORDER(run_at(runs, number)->index, index);
}

void wset_windows_create(struct wset_recording *recording)
{
	for (unsigned int k = 0; k < WSET_LEVEL_TOTAL; k++) {
		const struct wset_series *series = &recording->report.series[k];

		recording->windows[k] =
			g_new0(struct wset_window, series->count);
		for (size_t i = 0; i < series->count; i++)
			recording->windows[k][i] = (struct wset_window){
				.sample = &series->samples[i],
				.lot = wset_thinning_lot(
					&recording->info.thinning,
					recording->report.target.step, k,
					series->samples[i].index),
			};
	}
}

static int order_by_index(const void *run, const void *window)
{
	return WSET_ORDER(((const struct wset_run *)run)->index,
			  ((const struct wset_window *)window)->sample->index);
}

void wset_windows_count(struct wset_recording *recording,
			const struct wset_run *run, uint64_t written)
{
	size_t count = recording->report.series[run->level].count;
	struct wset_window *window =
		count ? bsearch(run, recording->windows[run->level], count,
				sizeof(*window), order_by_index) :
			NULL;

	if (!window)
		return;
	if (run->kind == WSET_RUN_MAPPED)
		window->pages += run->pages;
	else if (run->kind == WSET_RUN_FILE)
		window->cache_pages += run->pages;
	window->written_pages += written;
}

/* Those of one window, which are not before the run at *@next. */
static struct wset_ranges take_ranges(const GArray *runs, size_t *next,
				      unsigned int level, uint64_t index)
{
	size_t first;

	while (place_of(runs, *next, level, index) < 0)
		++*next;
	for (first = *next; !place_of(runs, *next, level, index);)
		++*next;
	return wset_ranges_of(*next > first ? run_at(runs, first) : NULL,
			      *next - first);
}

/* A bound counts a page twice only if its ranges do. */
static bool has_all_file_ranges(const struct wset_window *window)
{
	const struct wset_sample *sample = window->sample;

	return sample->has_cache &&
	       window->cache_pages >= sample->cache.value &&
	       window->written_pages >= sample->written.value;
}

static void fill_window(struct wset_window *window, unsigned int level,
			GArray *const runs[WSET_RUN_KINDS],
			size_t next[WSET_RUN_KINDS])
{
	const struct wset_sample *sample = window->sample;
	bool kept = window->lot != WSET_LOT_OMITTED;
	struct wset_ranges *ranges[WSET_RUN_KINDS] = {
		[WSET_RUN_MAPPED] = &window->ranges,
		[WSET_RUN_FILE] = &window->file_ranges,
		[WSET_RUN_SPLIT] = &window->splits,
	};

	for (int kind = 0; kind < WSET_RUN_KINDS; kind++)
		*ranges[kind] = take_ranges(runs[kind], &next[kind], level,
					    sample->index);
	window->has_all_ranges = kept && !sample->shift &&
				 window->pages >= sample->pages.value;
	window->complete = window->has_all_ranges &&
			   window->lot == WSET_LOT_DRAWN;
	window->has_all_file_ranges = kept && has_all_file_ranges(window);
}

void wset_windows_build(struct wset_recording *recording,
			GArray *const touched[WSET_RUN_KINDS])
{
	size_t next[WSET_RUN_KINDS] = { 0 };

	for (int kind = 0; kind < WSET_RUN_KINDS; kind++)
		g_array_sort(touched[kind], order_by_window);
	for (unsigned int k = 0; k < WSET_LEVEL_TOTAL; k++)
		for (size_t i = 0; i < recording->report.series[k].count; i++)
			fill_window(&recording->windows[k][i], k, touched,
				    next);
}

GPtrArray *wset_windows_cover(const struct wset_recording *recording)
{
	GPtrArray *parts = g_ptr_array_new();
	uint64_t from_ns = 0, to_ns = 0;

	for (int level = WSET_LEVEL_TOTAL - 1; level >= 0; level--) {
		int before = 0;

		for (size_t i = 0; i < recording->report.series[level].count;
		     i++) {
			struct wset_window *window =
				&recording->windows[level][i];
			const struct wset_sample *sample = window->sample;

			/* Only a narrowed one begins inside its longer windows. */
			if (recording->narrowed && sample->end_ns <= from_ns) {
				g_ptr_array_insert(parts, before++, window);
			} else if (sample->end_ns > to_ns) {
				g_ptr_array_add(parts, window);
				to_ns = sample->end_ns;
			}
		}
		if (parts->len)
			from_ns = ((struct wset_window *)parts->pdata[0])
					  ->sample->start_ns;
	}
	return parts;
}

GPtrArray *wset_censuses_build(struct wset_recording *recording,
			       GArray *resident)
{
	GPtrArray *by_space = g_ptr_array_new();

	g_array_sort(resident, order_by_time);
	recording->censuses = g_new0(struct wset_census, resident->len);
	for (size_t next = 0; next < resident->len;) {
		const struct wset_run *run = run_at(resident, next);
		struct wset_census *census =
			&recording->censuses[recording->census_count++];
		size_t first = next;

		census->pid = run->pid;
		census->execs = run->execs;
		census->time_ns = run->time_ns;
		while (next < resident->len &&
		       !order_by_time(run, run_at(resident, next)))
			census->pages += run_at(resident, next++)->pages;
		census->ranges = wset_ranges_of(run, next - first);
		g_ptr_array_add(by_space, census);
	}
	g_ptr_array_sort(by_space, order_by_space);
	return by_space;
}

const struct wset_census *wset_censuses_find(const GPtrArray *by_space,
					     pid_t pid, uint32_t execs,
					     uint64_t time_ns)
{
	struct wset_census key = { pid, execs, .time_ns = time_ns };
	size_t low = 0, high = by_space->len;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (order_census(by_space->pdata[middle], &key) <= 0)
			low = middle + 1;
		else
			high = middle;
	}
	for (size_t i = low ? low - 1 : 0; i <= low && i < by_space->len; i++) {
		const struct wset_census *census = by_space->pdata[i];

		if (census->pid == pid && census->execs == execs)
			return census;
	}
	return NULL;
}
