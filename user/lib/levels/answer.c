// SPDX-License-Identifier: GPL-2.0
#include "lib/levels/answer.h"

#include <glib.h>

#include "lib/util.h"

/* With fewer, one odd window would be the median. */
#define ENOUGH_WINDOWS 3

static const struct wset_figure *mapped_in(const struct wset_sample *sample)
{
	/* By the end of a program's last window, it may have freed everything. */
	bool lasts = sample->has_live && !(sample->flags & WSET_SAMPLE_PARTIAL);

	return lasts ? &sample->live : &sample->pages;
}

bool wset_bound_outweighs_reads(const struct wset_sample *sample)
{
	const struct wset_figure *mapped = mapped_in(sample);

	return sample->cache.high == WSET_UNBOUNDED &&
	       mapped->kind == WSET_KIND_BOUND &&
	       wset_excess(mapped->value, mapped->low) > sample->cache.value;
}

static struct wset_figure needed_in(const struct wset_sample *sample)
{
	struct wset_figure cache = sample->cache;

	if (wset_bound_outweighs_reads(sample)) {
		cache.kind = WSET_KIND_BOUND;
		cache.high = cache.value;
	}
	return wset_figure_add(*mapped_in(sample), &cache);
}

/* What live memory may be out by, cold is too, the other way. */
static struct wset_figure resident_in(const struct wset_sample *sample)
{
	const struct wset_figure *live = &sample->live, *cold = &sample->cold;
	struct wset_figure sum = wset_figure_add(*live, cold);

	sum.kind = WSET_KIND_ESTIMATE;
	if (live->low + cold->high != sum.value ||
	    live->high + cold->low != sum.value)
		return sum;
	return (struct wset_figure){ WSET_KIND_EXACT, sum.value, sum.value,
				     sum.value };
}

/* False if the sample does not have it. */
static bool figure_of(const struct wset_sample *sample,
		      enum wset_quantity quantity, struct wset_figure *figure)
{
	switch (quantity) {
	case WSET_QUANTITY_NEEDED:
		*figure = needed_in(sample);
		return true;
	case WSET_QUANTITY_RESIDENT:
		*figure = resident_in(sample);
		return sample->has_live;
	case WSET_QUANTITY_COLD:
		*figure = sample->cold;
		return sample->has_live;
	case WSET_QUANTITY_LIVE:
		*figure = sample->live;
		return sample->has_live;
	case WSET_QUANTITY_CACHE:
		*figure = sample->cache;
		return sample->has_cache;
	case WSET_QUANTITY_USED:
		*figure = sample->used;
		return sample->has_used;
	case WSET_QUANTITY_LINES:
		*figure = sample->lines;
		return true;
	default:
		*figure = sample->pages;
		return true;
	}
}

bool wset_answer_has(const struct wset_answer *answer,
		     const struct wset_sample *sample)
{
	return !(sample->flags & WSET_SAMPLE_IRREGULAR) &&
	       (answer->scope != WSET_SCOPE_PHASE ||
		(sample->start_ns >= answer->from_ns &&
		 sample->end_ns <= answer->to_ns));
}

static size_t count_windows(const struct wset_answer *answer,
			    const struct wset_series *series)
{
	size_t count = 0;

	for (size_t i = 0; i < series->count; i++)
		count += wset_answer_has(answer, &series->samples[i]);
	return count;
}

struct wset_typical wset_typical_of(const struct wset_sample *sample,
				    enum wset_quantity quantity)
{
	struct wset_typical one = { .windows = 1, .flags = sample->flags };

	if (!figure_of(sample, quantity, &one.figure))
		return (struct wset_typical){ 0 };
	if (quantity != WSET_QUANTITY_COLD && one.figure.high == WSET_UNBOUNDED)
		one.flags |= WSET_SAMPLE_INCOMPLETE;
	one.are_lows = one.figure.value == one.figure.low;
	one.omits_reads = quantity == WSET_QUANTITY_NEEDED &&
			  wset_bound_outweighs_reads(sample);
	return one;
}

static int by_value(const void *left, const void *right)
{
	return WSET_ORDER(*(const uint64_t *)left, *(const uint64_t *)right);
}

/* Of two in the middle, it is safer to need the larger. The rest are as in the tables. */
static uint64_t median_of(GArray *values, enum wset_quantity quantity)
{
	bool larger = quantity == WSET_QUANTITY_NEEDED ||
		      quantity == WSET_QUANTITY_LIVE ||
		      quantity == WSET_QUANTITY_RESIDENT;

	g_array_sort(values, by_value);
	return g_array_index(values, uint64_t, (values->len - !larger) / 2);
}

/* The true median lies between that of the low ends and that of the high ends. */
static struct wset_typical own_median(const struct wset_answer *answer,
				      const struct wset_series *series,
				      enum wset_quantity quantity)
{
	g_autoptr(GArray) values = g_array_new(false, false, sizeof(uint64_t));
	g_autoptr(GArray) lows = g_array_new(false, false, sizeof(uint64_t));
	g_autoptr(GArray) highs = g_array_new(false, false, sizeof(uint64_t));
	struct wset_typical all = { .are_lows = true };

	for (size_t i = 0; i < series->count; i++) {
		const struct wset_sample *sample = &series->samples[i];
		struct wset_typical one = wset_typical_of(sample, quantity);

		if (!one.windows || !wset_answer_has(answer, sample))
			continue;
		g_array_append_val(values, one.figure.value);
		g_array_append_val(lows, one.figure.low);
		g_array_append_val(highs, one.figure.high);
		all.windows++;
		all.flags |= one.flags;
		all.are_lows &= one.are_lows;
		all.omits_reads |= one.omits_reads;
		all.figure.kind = MAX(all.figure.kind, one.figure.kind);
	}
	if (!all.windows)
		return (struct wset_typical){ 0 };
	all.figure.value = median_of(values, quantity);
	all.figure.low = median_of(lows, quantity);
	all.figure.high = median_of(highs, quantity);
	/* Bounds among estimates bound nothing. */
	if (all.figure.kind == WSET_KIND_BOUND &&
	    all.figure.high != all.figure.value)
		all.figure.kind = WSET_KIND_ESTIMATE;
	return all;
}

/*
 * Medians do not add up, so cold is the rest. It may be out by as much as the
 * windows' own cold memory, or as live memory the other way.
 */
static struct wset_typical cold_rest(const struct wset_answer *answer,
				     const struct wset_series *series)
{
	struct wset_typical rest =
		own_median(answer, series, WSET_QUANTITY_COLD);
	const struct wset_figure cold = rest.figure;
	const struct wset_figure live =
		own_median(answer, series, WSET_QUANTITY_LIVE).figure;
	uint64_t value = wset_excess(
		own_median(answer, series, WSET_QUANTITY_RESIDENT).figure.value,
		live.value);
	uint64_t below = MAX(wset_excess(cold.value, cold.low),
			     wset_excess(live.high, live.value));
	uint64_t above = MAX(wset_excess(cold.high, cold.value),
			     wset_excess(live.value, live.low));

	rest.figure.value = value;
	rest.figure.low = wset_excess(value, below);
	if (cold.high != WSET_UNBOUNDED)
		rest.figure.high = value + above;
	return rest;
}

struct wset_typical wset_answer_median(const struct wset_answer *answer,
				       const struct wset_series *series,
				       enum wset_quantity quantity)
{
	return quantity == WSET_QUANTITY_COLD ?
		       cold_rest(answer, series) :
		       own_median(answer, series, quantity);
}

static struct wset_typical busier_of(const struct wset_series *series,
				     struct wset_typical most)
{
	for (size_t i = 0; i < series->count; i++) {
		struct wset_typical one = wset_typical_of(&series->samples[i],
							  WSET_QUANTITY_NEEDED);

		if (one.figure.value >= most.figure.value)
			most = one;
	}
	/* The module keeps the peak of the samples that it has dropped. */
	if (series->level.dropped &&
	    series->level.peak_live > most.figure.value)
		most.figure = (struct wset_figure){ WSET_KIND_ESTIMATE,
						    series->level.peak_live,
						    most.figure.low,
						    WSET_UNBOUNDED };
	return most;
}

static unsigned int choose_level(const struct wset_answer *answer,
				 const struct wset_report *report)
{
	for (int level = WSET_LEVEL_TOTAL - 1; level >= 0; level--)
		if (count_windows(answer, &report->series[level]) >=
		    ENOUGH_WINDOWS)
			return level;
	/* A recording that was cut short may have no total. */
	return report->series[WSET_LEVEL_TOTAL].level.has_last ?
		       WSET_LEVEL_TOTAL :
		       0;
}

static bool has_windows(const struct wset_answer *answer,
			const struct wset_report *report)
{
	return answer->level != WSET_LEVEL_TOTAL &&
	       count_windows(answer, &report->series[answer->level]);
}

/* False if that leaves no window to go by. */
static bool try_scope(struct wset_answer *answer,
		      const struct wset_report *report, int level)
{
	answer->level = level == WSET_ANY_LEVEL ? choose_level(answer, report) :
						  (unsigned int)level;
	return has_windows(answer, report);
}

/*
 * A stretch's total does not say what was resident, but its last window does.
 * Some of what it touched may be gone by then, so more may be cold.
 */
static void take_end_of_stretch(struct wset_answer *answer,
				const struct wset_report *report)
{
	const struct wset_sample *total = wset_report_total(report);
	const struct wset_sample *end = &report->series[0].level.last;
	struct wset_typical resident =
		wset_typical_of(end, WSET_QUANTITY_RESIDENT);
	struct wset_figure cold = {
		.kind = WSET_KIND_ESTIMATE,
		.value = wset_excess(resident.figure.value, total->pages.value),
		.low = wset_excess(resident.figure.low, total->pages.high),
		.high = end->cold.high,
	};

	if (total->has_live || !resident.windows ||
	    end->end_ns != total->end_ns || end->flags & WSET_SAMPLE_PARTIAL)
		return;
	cold.value = MIN(cold.value, cold.high);
	cold.low = MIN(cold.low, cold.value);
	if (cold.low == cold.high)
		cold.kind = WSET_KIND_EXACT;
	answer->medians[WSET_QUANTITY_RESIDENT] = resident;
	answer->medians[WSET_QUANTITY_COLD] =
		(struct wset_typical){ .windows = 1,
				       .figure = cold,
				       .flags = total->flags,
				       .are_lows = cold.value == cold.low };
}

static void take_last(struct wset_answer *answer,
		      const struct wset_report *report)
{
	const struct wset_series *series = &report->series[answer->level];
	struct wset_sample last;

	/* A level's only window is all of the run, which has a figure already. */
	if (!series->level.has_last ||
	    (series->count == 1 &&
	     report->series[WSET_LEVEL_TOTAL].level.has_last))
		answer->level = WSET_LEVEL_TOTAL;
	answer->scope = WSET_SCOPE_LAST;
	last = report->series[answer->level].level.last;
	answer->from_ns = last.start_ns;
	answer->to_ns = MAX(last.end_ns, last.start_ns);
	last.has_live &= report->target.state == WSET_STATE_RUNNING;
	for (int i = 0; i < WSET_QUANTITIES; i++)
		if (report->series[answer->level].level.has_last)
			answer->medians[i] = wset_typical_of(&last, i);
}

struct wset_answer wset_answer_of(const struct wset_report *report, int level,
				  bool is_stretch)
{
	struct wset_answer answer = { .phases = wset_run_phases_of(report) };
	const struct wset_run_phase *phase = wset_longest_phase(&answer.phases);
	const struct wset_sample *total = wset_report_total(report);
	const struct wset_series *series;

	if (phase && !phase->is_whole && !is_stretch) {
		answer.scope = WSET_SCOPE_PHASE;
		answer.from_ns = phase->from_ns;
		answer.to_ns = phase->to_ns;
	}
	if (answer.scope != WSET_SCOPE_PHASE ||
	    !try_scope(&answer, report, level)) {
		answer.scope = WSET_SCOPE_ALL;
		answer.from_ns = total->start_ns;
		answer.to_ns = MAX(total->end_ns, total->start_ns);
		if (!try_scope(&answer, report, level)) {
			take_last(&answer, report);
			if (is_stretch && answer.level == WSET_LEVEL_TOTAL)
				take_end_of_stretch(&answer, report);
			return answer;
		}
	}
	series = &report->series[answer.level];
	for (int i = 0; i < WSET_QUANTITIES; i++)
		answer.medians[i] = wset_answer_median(&answer, series, i);
	/* With gaps, or with what is freed, a shorter window may have seen more. */
	for (unsigned int k = 0; k <= answer.level; k++)
		answer.busiest = busier_of(&report->series[k], answer.busiest);
	return answer;
}
