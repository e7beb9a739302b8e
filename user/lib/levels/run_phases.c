// SPDX-License-Identifier: GPL-2.0
#include "lib/levels/run_phases.h"

#include <glib.h>

#include "lib/util.h"

/* Longer windows are steadier, and with fewer than this a phase could hide in one. */
#define ENOUGH_WINDOWS 40
/* Resident memory has settled once it is within this much of its median. */
#define SETTLED_PERCENT 95

/* Some of a level's regular samples, in order. */
struct windows {
	const struct wset_sample **at;
	size_t count;
};

unsigned int wset_phase_level(const struct wset_report *report)
{
	unsigned int level = WSET_LEVEL_TOTAL - 1;

	while (level && report->series[level].stats.regular < ENOUGH_WINDOWS)
		level--;
	return level;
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

/*
 * A start-up can fill memory at just the rate at which the work later uses it, so
 * that only what is resident tells them apart. A leak never settles, and stays whole.
 */
static struct windows after_filling(struct windows windows)
{
	uint64_t usual = median_of(windows, resident_of).value;
	uint64_t late = resident_of(windows.at[windows.count * 9 / 10]).value;
	size_t filling = 0;

	if (late * SETTLED_PERCENT > usual * 100)
		return windows;
	while (resident_of(windows.at[filling]).value * 100 <
	       usual * SETTLED_PERCENT)
		filling++;
	/* The window in which it got there was still filling. */
	if (filling && filling + 1 < windows.count)
		filling++;
	return (struct windows){ windows.at + filling,
				 windows.count - filling };
}

/* The proc engine leaves gaps, in which only its longer windows go on. */
static uint64_t end_of(const struct wset_series *series,
		       const struct wset_sample *sample, uint64_t run_end_ns)
{
	return sample + 1 < series->samples + series->count ?
		       MAX(sample->end_ns, sample[1].start_ns) :
		       MAX(sample->end_ns, run_end_ns);
}

static struct wset_run_phase phase_of(const struct wset_series *series,
				      struct windows windows,
				      uint64_t run_end_ns)
{
	struct wset_figure median = median_of(windows, size_of);
	uint64_t from_ns = windows.at[0]->start_ns;

	return (struct wset_run_phase){
		.from_ns = from_ns,
		.to_ns = MAX(from_ns,
			     end_of(series, windows.at[windows.count - 1],
				    run_end_ns)),
		.pages = median.value,
		.is_exact = median.kind == WSET_KIND_EXACT,
		.is_whole = windows.count == series->stats.regular,
	};
}

/* Manual ticks count work, and the time between them is the machine's doing. */
static struct wset_window_sizes sizes_of(struct windows windows,
					 uint64_t end_ns, bool by_time)
{
	struct wset_window_size *sizes =
		g_new(struct wset_window_size, windows.count);
	uint64_t start_ns = windows.at[0]->start_ns;
	double span = by_time ? (double)MAX(wset_excess(end_ns, start_ns), 1) :
				(double)windows.count;

	for (size_t i = 0; i < windows.count; i++) {
		const struct wset_sample *sample = windows.at[i];
		double from = (double)(by_time ? wset_excess(sample->start_ns,
							     start_ns) :
						 i);
		double to = (double)(by_time ? wset_excess(sample->end_ns,
							   start_ns) :
					       i + 1);

		sizes[i] = (struct wset_window_size){
			.place = { MIN(from / span, 1), MIN(to / span, 1) },
			.value = (double)size_of(sample).value,
		};
	}
	return (struct wset_window_sizes){ sizes, windows.count };
}

static void add_phases(struct wset_run_phases *phases,
		       const struct wset_report *report, struct windows all)
{
	const struct wset_series *series = &report->series[phases->level];
	uint64_t run_end_ns = wset_report_total(report)->end_ns;
	bool by_time = report->target.period_ns != WSET_PERIOD_MANUAL;
	struct wset_window_sizes sizes =
		sizes_of(all, end_of(series, all.at[all.count - 1], run_end_ns),
			 by_time);
	struct wset_phases found = wset_phases_of(&sizes, 1);

	/* The whole run after others says that they cover too little. */
	if (found.count > 1 && wset_phase_is_whole(found.at[found.count - 1]))
		found.count = 0;
	for (size_t i = 0; i < found.count; i++) {
		struct wset_window_sizes part =
			wset_sizes_in_phase(sizes, found.at[i]);
		struct windows windows = { all.at + (part.at - sizes.at),
					   part.count };
		struct wset_run_phase *phase = &phases->at[phases->count];

		if (!part.count)
			continue;
		windows = after_filling(windows);
		*phase = phase_of(series, windows, run_end_ns);
		phase->length = by_time ? phase->to_ns - phase->from_ns :
					  windows.count;
		phases->count++;
	}
	g_free(sizes.at);
}

struct wset_run_phases wset_run_phases_of(const struct wset_report *report)
{
	struct wset_run_phases phases = { .level = wset_phase_level(report) };
	const struct wset_series *series = &report->series[phases.level];
	struct windows all = { .at = g_new(const struct wset_sample *,
					   series->count) };

	for (size_t i = 0; i < series->count; i++)
		if (!(series->samples[i].flags & WSET_SAMPLE_IRREGULAR))
			all.at[all.count++] = &series->samples[i];
	if (all.count)
		add_phases(&phases, report, all);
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
