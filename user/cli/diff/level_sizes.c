// SPDX-License-Identifier: GPL-2.0
/* A level's windows with their places in the run, for judging it phase by phase. */
#include <math.h>

#include "cli/diff/comparison.h"

/* How the ends of a figure are taken. */
struct manner {
	enum table_id id;
	/* All runs round up alike, so their bounds are compared as they stand. */
	bool bounds_alike;
	bool by_proc; /* all runs are of that engine */
	/* Each run draws its own sample, so their spread shows the error. */
	bool repeated;
};

static struct wset_phase place_of(const struct wset_report *report, int level,
				  const struct wset_sample *sample)
{
	const struct wset_target *target = &report->target;
	const struct wset_sample *total = wset_report_total(report);
	double from = (double)sample->start_ns - (double)total->start_ns;
	double to = (double)sample->end_ns - (double)total->start_ns;
	double length = (double)total->end_ns - (double)total->start_ns;

	if (level == WSET_LEVEL_TOTAL)
		return WSET_WHOLE_RUN;
	if (level_window(report, level) < 0) {
		double ticks = (double)wset_window_ticks(target, level);

		from = ticks * (double)sample->index;
		to = from + ticks;
		length = (double)target->ticks;
	}
	length = fmax(length, 1);
	return (struct wset_phase){ CLAMP(from / length, 0, 1),
				    CLAMP(to / length, 0, 1) };
}

static struct wset_window_size size_of(const struct wset_sample *sample,
				       struct manner manner)
{
	struct wset_figure figure = level_figure(sample, manner.id);
	double unit = level_unit_bytes(manner.id);
	struct wset_window_size size = { .value = unit * (double)figure.value,
					 .low = unit * (double)figure.low,
					 .high = unit * (double)figure.high };

	if (manner.bounds_alike && figure.high != WSET_UNBOUNDED &&
	    !sample->shift && figure.kind == WSET_KIND_BOUND)
		size.low = size.value;
	/* Its low end lacks all pages of files, which others may have touched. */
	if (manner.by_proc)
		size.low = size.value;
	if (manner.repeated && sample->shift &&
	    !(sample->flags & WSET_SAMPLE_WIDENED))
		size.low = size.high = size.value;
	if (figure.high == WSET_UNBOUNDED ||
	    sample->flags & WSET_SAMPLE_MAY_BE_LOW)
		size.high = INFINITY;
	return size;
}

/* A command that wset has started brought in all that it ever had resident. */
static double least_total(const struct wset_recording *recording)
{
	const struct wset_report *report = &recording->report;
	const struct wset_figure *pages = &wset_report_total(report)->pages;
	uint64_t peak = report->target.peak_rss_bytes / WSET_PAGE_SIZE;
	uint64_t least = recording->info.attached ? pages->low :
						    MAX(pages->low, peak);

	return (double)MIN(least, pages->value) * WSET_PAGE_SIZE;
}

static struct wset_window_sizes sizes_of(const struct wset_report *report,
					 int level, struct manner manner)
{
	const struct wset_series *series = &report->series[level];
	bool is_total = level == WSET_LEVEL_TOTAL;
	const struct wset_sample *samples = is_total ? &series->level.last :
						       series->samples;
	size_t count = is_total ? series->level.has_last : series->count;
	struct wset_window_sizes sizes = {
		g_new(struct wset_window_size, count + 1), 0
	};

	for (size_t i = 0; i < count; i++) {
		if (!is_total && (samples[i].flags & WSET_SAMPLE_IRREGULAR))
			continue;
		sizes.at[sizes.count] = size_of(&samples[i], manner);
		sizes.at[sizes.count++].place =
			place_of(report, level, &samples[i]);
	}
	return sizes;
}

static int level_of(const struct run *run, const struct wset_pair *pair)
{
	for (int k = 0; k < WSET_LEVELS; k++)
		if (level_window(&run->recording->report, k) == pair->window)
			return k;
	return -1;
}

bool level_is_in_all(const struct comparison *comparison,
		     const struct wset_pair *pair)
{
	for_each_run(run, comparison)
		if (level_of(run, pair) < 0)
			return false;
	return true;
}

static bool bounds_are_alike(const struct comparison *comparison,
			     enum table_id id)
{
	if (id == TABLE_LINES)
		return !comparison->unlike_lines;
	for_each_run(run, comparison)
		if (wset_report_total(&run->recording->report)->pages.kind ==
		    WSET_KIND_EXACT)
			return false;
	return true;
}

/*
 * The proc engine has only two bounds for a total. B's interval becomes that
 * between the growths of the two, so that both must agree.
 */
static void compare_both_ends(const struct comparison *comparison,
			      struct wset_growth *growth)
{
	struct wset_window_size *b = &growth->means[WSET_B];
	double least[WSET_SIDES] = { 0 }, by_least;

	for_each_run(run, comparison)
		least[run->side] += least_total(run->recording) /
				    (double)comparison->counts[run->side];
	by_least = growth->means[WSET_A].value * fmax(least[WSET_B], 1) /
		   fmax(least[WSET_A], 1);
	b->low = fmin(b->low, by_least);
	b->high = fmax(b->high, by_least);
}

static void clear_sizes(void *sizes)
{
	g_free(((struct wset_window_sizes *)sizes)->at);
}

/* Of struct wset_window_sizes, one for each run. */
static GArray *sizes_of_runs(const struct comparison *comparison,
			     enum table_id id, const struct wset_pair *pair)
{
	GArray *all =
		g_array_new(false, false, sizeof(struct wset_window_sizes));
	const struct manner manner = { id, bounds_are_alike(comparison, id),
				       comparison_is_by_proc(comparison),
				       comparison->runs->len > WSET_SIDES };

	g_array_set_clear_func(all, clear_sizes);
	for_each_run(run, comparison) {
		struct wset_window_sizes sizes = sizes_of(
			&run->recording->report, level_of(run, pair), manner);

		g_array_append_val(all, sizes);
	}
	return all;
}

struct wset_growth level_growth(const struct comparison *comparison,
				enum table_id id, const struct wset_pair *pair,
				struct wset_phase phase)
{
	g_autoptr(GArray) all = sizes_of_runs(comparison, id, pair);
	bool is_total = isinf(pair->window);
	struct wset_growth growth = wset_growth_in(
		(struct wset_window_sizes *)all->data, comparison->counts,
		is_total ? WSET_WHOLE_RUN : phase);

	/* A total is not a sample of its run, but all of it. */
	if (is_total && all->len == WSET_SIDES)
		growth.margin = 0;
	if (is_total && comparison_is_by_proc(comparison))
		compare_both_ends(comparison, &growth);
	return growth;
}

/* Whether no run would look for its phases in shorter windows. */
static bool shows_phases(const struct comparison *comparison,
			 const struct wset_pair *pair)
{
	for_each_run(run, comparison)
		if (level_of(run, pair) >
		    (int)wset_phase_level(&run->recording->report))
			return false;
	return true;
}

void find_phases(struct comparison *comparison)
{
	enum table_id id = comparison->tables[TABLE_SUM] ? TABLE_SUM :
							   TABLE_PAGES;
	const GPtrArray *pairs = comparison->tables[id]->pairs;
	const struct wset_pair *chosen = NULL;
	GArray *all;

	for (size_t i = 0; i < pairs->len; i++) {
		const struct wset_pair *pair = pairs->pdata[i];

		if (isfinite(pair->window) &&
		    level_is_in_all(comparison, pair) &&
		    (!chosen || shows_phases(comparison, pair)))
			chosen = pair;
	}
	if (!chosen) {
		comparison->phases = wset_phases_of(NULL, 0);
		return;
	}
	all = sizes_of_runs(comparison, id, chosen);
	comparison->phases =
		wset_phases_of((struct wset_window_sizes *)all->data, all->len);
	g_array_unref(all);
}
