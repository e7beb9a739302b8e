// SPDX-License-Identifier: GPL-2.0
#include "lib/levels/run_phases.h"

#include <glib.h>

#include "lib/util.h"

/* Longer windows are steadier, and with fewer than this a phase could hide in one. */
#define ENOUGH_WINDOWS 40
/* The proc engine has few, and a busy machine keeps a program out of its shortest. */
#define ENOUGH_SPARSE_WINDOWS 8
/* Resident memory has settled once it is within this much of its median. */
#define SETTLED_PERCENT 95
/* Amid growth, it must stay within this much to count as a pause. */
#define PAUSED_PERCENT 99
/* A start-up is the longest phase only if it is so many times as long as any other. */
#define START_UP_HANDICAP 4

/* Some of one level's windows, in order, and their places in the run. */
struct windows {
	const struct wset_sample **at;
	struct wset_window_size *sizes;
	size_t count;
};

/* Those of a run in which the windows' size does not step. */
struct parts {
	struct windows at[WSET_MAX_PHASES];
	size_t count;
};

unsigned int wset_phase_level(const struct wset_report *report)
{
	unsigned int level = WSET_LEVEL_TOTAL - 1;

	while (level && report->series[level].stats.regular < ENOUGH_WINDOWS)
		level--;
	return level;
}

static bool is_timed(const struct wset_report *report)
{
	return report->target.period_ns != WSET_PERIOD_MANUAL;
}

bool wset_windows_are_sparse(const struct wset_report *report)
{
	return report->target.engine == WSET_ENGINE_PROC && is_timed(report);
}

static unsigned int level_of(const struct wset_report *report)
{
	return MAX(wset_phase_level(report),
		   wset_windows_are_sparse(report) &&
			   report->series[1].count >= ENOUGH_SPARSE_WINDOWS);
}

static struct windows slice(struct windows windows, size_t first, size_t end)
{
	return (struct windows){ windows.at + first, windows.sizes + first,
				 end - first };
}

/* As a part of the run. */
static double span_of(struct windows windows)
{
	return windows.count ? windows.sizes[windows.count - 1].place.to -
				       windows.sizes[0].place.from :
			       0;
}

static bool lasts(struct windows windows)
{
	return span_of(windows) > 1.0 / WSET_MAX_PHASES;
}

static struct wset_figure size_of(const struct wset_sample *sample)
{
	return sample->has_cache ? wset_sample_part(sample, WSET_PART_SUM) :
				   sample->pages;
}

static struct wset_figure resident_of(const struct wset_sample *sample)
{
	return (struct wset_figure){ .value = sample->live.value +
					      sample->cold.value };
}

static int by_value(const void *left, const void *right)
{
	return WSET_ORDER(((const struct wset_figure *)left)->value,
			  ((const struct wset_figure *)right)->value);
}

static struct wset_figure
median_of(struct windows windows,
	  struct wset_figure (*figure_of)(const struct wset_sample *))
{
	struct wset_figure median,
		*figures = g_new(struct wset_figure, windows.count);

	for (size_t i = 0; i < windows.count; i++)
		figures[i] = figure_of(windows.at[i]);
	qsort(figures, windows.count, sizeof(*figures), by_value);
	median = figures[(windows.count - 1) / 2];
	g_free(figures);
	return median;
}

static bool settles(struct windows windows)
{
	uint64_t late = resident_of(windows.at[windows.count * 9 / 10]).value;

	return late * SETTLED_PERCENT <=
	       median_of(windows, resident_of).value * 100;
}

/*
 * A start-up can fill memory at just the rate at which the work later uses it, so
 * that only what is resident tells them apart.
 */
static struct windows after_filling(struct windows windows, bool is_sparse)
{
	uint64_t usual = median_of(windows, resident_of).value;
	size_t filling = 0;

	while (resident_of(windows.at[filling]).value * 100 <
	       usual * SETTLED_PERCENT)
		filling++;
	/* The window in which it got there was still filling. */
	if (filling && filling + 1 < windows.count && !is_sparse)
		filling++;
	return slice(windows, filling, windows.count);
}

static bool holds_as_much(const struct wset_sample *a,
			  const struct wset_sample *b)
{
	uint64_t x = resident_of(a).value, y = resident_of(b).value;

	return MIN(x, y) * 100 >= MAX(x, y) * PAUSED_PERCENT;
}

static struct windows longest_pause(struct windows windows)
{
	struct windows longest = { 0 };

	for (size_t first = 0, end = 1; end <= windows.count; end++) {
		if (end < windows.count &&
		    holds_as_much(windows.at[first], windows.at[end]))
			continue;
		/* In the first of them it was still growing. */
		if (span_of(slice(windows, first + 1, end)) > span_of(longest))
			longest = slice(windows, first + 1, end);
		first = end;
	}
	return longest;
}

/* Growth that ends in larger, settled work was its start-up. Any other is a leak. */
static bool is_start_up(const struct parts *parts, size_t number)
{
	uint64_t own = median_of(parts->at[number], size_of).value;

	for (size_t i = number + 1; i < parts->count; i++)
		if (settles(parts->at[i]) &&
		    median_of(parts->at[i], size_of).value > own)
			return true;
	return false;
}

/* The last of @series that begins by @time_ns, or NULL. */
static const struct wset_sample *begun_by(const struct wset_series *series,
					  uint64_t time_ns)
{
	for (size_t i = series->count; i--;)
		if (series->samples[i].start_ns <= time_ns)
			return &series->samples[i];
	return NULL;
}

/* Longer windows begin with a sparse one, and carry its phase on until one grows. */
static uint64_t sparse_end(const struct wset_report *report, unsigned int level,
			   struct windows windows)
{
	const struct wset_sample *last = windows.at[windows.count - 1];

	while (++level < WSET_LEVEL_TOTAL) {
		const struct wset_series *series = &report->series[level];
		const struct wset_sample *longer =
			begun_by(series, last->start_ns);
		uint64_t usual = last->pages.value;

		if (!longer || longer->start_ns < last->start_ns)
			break;
		if (longer > series->samples &&
		    longer[-1].start_ns >= windows.at[0]->start_ns)
			usual = MAX(usual, longer[-1].pages.value);
		if ((double)longer->pages.value * (1 - WSET_LEAST_STEP) >
		    (double)usual)
			break;
		last = longer;
	}
	return last->end_ns;
}

static struct wset_run_phase phase_of(const struct wset_report *report,
				      unsigned int level,
				      struct windows windows,
				      struct windows all)
{
	const struct wset_sample *const *after = windows.at + windows.count;
	struct wset_figure median = median_of(windows, size_of);
	struct wset_run_phase phase = {
		.from_ns = windows.at[0]->start_ns,
		.to_ns = after[-1]->end_ns,
		.length = windows.count,
		.pages = median.value,
		.is_exact = median.kind == WSET_KIND_EXACT,
		.is_whole = windows.count == all.count,
	};
	uint64_t until_ns = phase.to_ns;

	/* The last ends where it was last seen, but is weighed up to the run's end. */
	if (wset_windows_are_sparse(report)) {
		phase.to_ns = sparse_end(report, level, windows);
		until_ns = after < all.at + all.count ?
				   phase.to_ns :
				   wset_report_total(report)->end_ns;
	}
	phase.to_ns = MAX(phase.to_ns, phase.from_ns);
	if (is_timed(report))
		phase.length = MAX(until_ns, phase.to_ns) - phase.from_ns;
	return phase;
}

/*
 * Manual ticks count work, and the time between them is the machine's doing. A
 * sparse window is a point, so that a step beside it does not take it away.
 */
static void place_windows(struct windows all, const struct wset_report *report)
{
	bool by_time = is_timed(report),
	     is_sparse = wset_windows_are_sparse(report);
	uint64_t start_ns = all.at[0]->start_ns;
	uint64_t end_ns = is_sparse ? wset_report_total(report)->end_ns : 0;
	uint64_t run_ns = wset_excess(
		MAX(end_ns, all.at[all.count - 1]->end_ns), start_ns);
	double span = (double)(by_time ? MAX(run_ns, 1) : all.count);

	for (size_t i = 0; i < all.count; i++) {
		const struct wset_sample *sample = all.at[i];
		double from = (double)(by_time ? wset_excess(sample->start_ns,
							     start_ns) :
						 i);
		double to = (double)(by_time ? wset_excess(sample->end_ns,
							   start_ns) :
					       i + 1);

		all.sizes[i] = (struct wset_window_size){
			.place = { MIN(from / span, 1),
				   MIN((is_sparse ? from : to) / span, 1) },
			.value = (double)size_of(sample).value,
		};
	}
}

/* None, if they would cover under half of the run. */
static struct parts cut(struct windows windows)
{
	struct wset_window_sizes sizes = { windows.sizes, windows.count };
	struct wset_phases found = wset_phases_of(&sizes, 1);
	struct parts parts = { 0 };

	if (found.count > 1 && wset_phase_is_whole(found.at[found.count - 1]))
		return parts;
	for (size_t i = 0; i < found.count; i++) {
		struct wset_window_sizes part =
			wset_sizes_in_phase(sizes, found.at[i]);
		size_t first = part.at - sizes.at;

		if (part.count)
			parts.at[parts.count++] =
				slice(windows, first, first + part.count);
	}
	return parts;
}

/* A large step counts as noise, and hides smaller ones until each side is cut alone. */
static void add_part(struct parts *parts, struct windows windows)
{
	struct parts finer = cut(windows);
	size_t lasting = 0;

	for (size_t i = 0; i < finer.count; i++)
		if (lasts(finer.at[i]))
			finer.at[lasting++] = finer.at[i];
	if (lasting < 2) {
		finer.at[0] = windows;
		lasting = 1;
	}
	for (size_t i = 0; i < lasting && parts->count < WSET_MAX_PHASES; i++)
		parts->at[parts->count++] = finer.at[i];
}

static struct wset_run_phase phase_in(const struct wset_report *report,
				      unsigned int level,
				      const struct parts *parts, size_t number,
				      struct windows all)
{
	struct windows windows = parts->at[number], pause;
	struct wset_run_phase phase;
	uint64_t least;

	if (settles(windows))
		return phase_of(report, level,
				after_filling(windows,
					      wset_windows_are_sparse(report)),
				all);
	phase = phase_of(report, level, windows, all);
	if (!is_start_up(parts, number))
		return phase;
	least = phase.length /= START_UP_HANDICAP;
	pause = longest_pause(windows);
	if (lasts(pause))
		phase = phase_of(report, level, pause, all);
	phase.length = MAX(phase.length, least);
	return phase;
}

static void add_phases(struct wset_run_phases *phases,
		       const struct wset_report *report, struct windows all)
{
	struct parts coarse, parts = { 0 };

	place_windows(all, report);
	coarse = cut(all);
	for (size_t i = 0; i < coarse.count; i++)
		add_part(&parts, coarse.at[i]);
	for (size_t i = 0; i < parts.count; i++)
		phases->at[phases->count++] =
			phase_in(report, phases->level, &parts, i, all);
}

struct wset_run_phases wset_run_phases_of(const struct wset_report *report)
{
	struct wset_run_phases phases = { .level = level_of(report) };
	const struct wset_series *series = &report->series[phases.level];
	struct windows all = {
		.at = g_new(const struct wset_sample *, series->count),
		.sizes = g_new(struct wset_window_size, series->count),
	};
	/* A window that ran late may be all that is known of some seconds. */
	uint32_t unfit = wset_windows_are_sparse(report) ?
				 WSET_SAMPLE_PARTIAL :
				 WSET_SAMPLE_IRREGULAR;

	for (size_t i = 0; i < series->count; i++)
		if (!(series->samples[i].flags & unfit))
			all.at[all.count++] = &series->samples[i];
	if (all.count)
		add_phases(&phases, report, all);
	g_free(all.sizes);
	g_free(all.at);
	return phases;
}

const struct wset_run_phase *
wset_longest_phase(const struct wset_run_phases *phases)
{
	const struct wset_run_phase *longest = NULL;

	for (size_t i = 0; i < phases->count; i++) {
		const struct wset_run_phase *phase = &phases->at[i];

		if (!longest || phase->length > longest->length)
			longest = phase;
	}
	return longest;
}
