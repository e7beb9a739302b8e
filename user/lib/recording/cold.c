// SPDX-License-Identifier: GPL-2.0
/*
 * One sweep through time keeps the last census of each living process, so that
 * a window costs what it touched, however much is resident.
 */
#include "lib/recording/cold.h"

#include "lib/recording/ranges.h"
#include "lib/recording/windows.h"

/* With a period of the clock, censuses come when this level closes. */
#define CENSUS_LEVEL 3
/* The last census is of no use once RSS is down by 1 part in this of it. */
#define TEARDOWN_SHARE 8

struct resident_range {
	uint64_t address; /* first, as the key */
	uint64_t bitmap[WSET_RANGE_WORDS];
};

struct resident {
	const struct wset_census *census;
	/* The census's, until absorb() adds to it. */
	uint64_t time_ns, pages;
	GHashTable *ranges;
};

struct candidate {
	const struct wset_window *window;
	unsigned int level;
	bool last;
};

struct sweep {
	const struct wset_recording *recording;
	GHashTable *residents; /* by PID */
	uint64_t pages; /* in all of those */
	size_t next_census, next_leaver;
	GPtrArray *leavers; /* the members' targets, by their end */
};

static void free_resident(void *resident)
{
	g_hash_table_unref(((struct resident *)resident)->ranges);
	g_free(resident);
}

static struct resident *resident_of(const struct sweep *sweep, pid_t pid)
{
	return g_hash_table_lookup(sweep->residents, GINT_TO_POINTER(pid));
}

static void forget(struct sweep *sweep, pid_t pid)
{
	const struct resident *resident = resident_of(sweep, pid);

	if (resident)
		sweep->pages -= resident->pages;
	g_hash_table_remove(sweep->residents, GINT_TO_POINTER(pid));
}

static void add_ranges(struct sweep *sweep, struct resident *resident,
		       struct wset_ranges ranges)
{
	struct wset_unpacked next;

	while (wset_ranges_next(&ranges, &next)) {
		struct resident_range *range = g_hash_table_lookup(
			resident->ranges, &next.range.address);
		unsigned int added;

		if (!range) {
			range = g_new0(struct resident_range, 1);
			range->address = next.range.address;
			g_hash_table_add(resident->ranges, range);
		}
		for (unsigned int i = 0; i < WSET_RANGE_WORDS; i++) {
			next.range.bitmap[i] &= ~range->bitmap[i];
			range->bitmap[i] |= next.range.bitmap[i];
		}
		added = wset_bitmap_count(next.range.bitmap);
		resident->pages += added;
		sweep->pages += added;
	}
}

static void take_census(struct sweep *sweep, const struct wset_census *census)
{
	struct resident *resident = g_new0(struct resident, 1);

	resident->census = census;
	resident->time_ns = census->time_ns;
	resident->ranges = g_hash_table_new_full(g_int64_hash, g_int64_equal,
						 g_free, NULL);
	forget(sweep, census->pid);
	g_hash_table_insert(sweep->residents, GINT_TO_POINTER(census->pid),
			    resident);
	add_ranges(sweep, resident, census->ranges);
}

static void take_censuses(struct sweep *sweep, uint64_t until_ns)
{
	const struct wset_recording *recording = sweep->recording;

	while (sweep->next_census < recording->census_count &&
	       recording->censuses[sweep->next_census].time_ns <= until_ns)
		take_census(sweep, &recording->censuses[sweep->next_census++]);
}

static void drop_leavers(struct sweep *sweep, uint64_t before_ns)
{
	for (; sweep->next_leaver < sweep->leavers->len; sweep->next_leaver++) {
		const struct wset_target *leaver =
			sweep->leavers->pdata[sweep->next_leaver];

		if (leaver->end_ns >= before_ns)
			return;
		take_censuses(sweep, leaver->end_ns);
		forget(sweep, leaver->pid);
	}
}

/* Those that leave in the very last tick are what there is at the end. */
static void advance(struct sweep *sweep, const struct wset_window *window)
{
	const struct wset_series *ticks = &sweep->recording->report.series[0];
	const struct wset_sample *last = &ticks->level.last;
	uint64_t end_ns = window->sample->end_ns;

	drop_leavers(sweep, end_ns >= last->end_ns ? last->start_ns : end_ns);
	for (const struct wset_run *run = window->ranges.run;
	     run != window->ranges.end; run++)
		end_ns = MAX(end_ns, run->time_ns);
	take_censuses(sweep, end_ns);
}

static uint64_t count_touched(const struct resident *resident,
			      const struct wset_run *run)
{
	struct wset_ranges ranges = wset_ranges_of(run, 1);
	struct wset_unpacked next;
	uint64_t pages = 0;

	while (wset_ranges_next(&ranges, &next)) {
		const struct resident_range *range = g_hash_table_lookup(
			resident->ranges, &next.range.address);

		if (!range)
			continue;
		for (unsigned int i = 0; i < WSET_RANGE_WORDS; i++)
			next.range.bitmap[i] &= range->bitmap[i];
		pages += wset_bitmap_count(next.range.bitmap);
	}
	return pages;
}

/* False if a process has run since its last census. */
static bool measure(const struct sweep *sweep, const struct wset_window *window,
		    struct wset_cold *cold)
{
	const struct wset_sample *sample = window->sample;
	uint64_t touched = 0;

	for (const struct wset_run *run = window->ranges.run;
	     run != window->ranges.end; run++) {
		const struct resident *resident = resident_of(sweep, run->pid);

		if (!resident || resident->census->execs > run->execs)
			continue;
		if (resident->time_ns < run->time_ns)
			return false;
		touched += count_touched(resident, run);
	}
	*cold = (struct wset_cold){
		.window_ns = sample->end_ns - sample->start_ns,
		.resident_bytes = sweep->pages * WSET_PAGE_SIZE,
		.cold_bytes = (sweep->pages - MIN(touched, sweep->pages)) *
			      WSET_PAGE_SIZE,
		.partial = sample->flags & WSET_SAMPLE_IRREGULAR,
		.processes = g_hash_table_size(sweep->residents),
	};
	cold->exact = cold->processes == 1 &&
		      sample->pages.kind == WSET_KIND_EXACT;
	return sweep->pages;
}

/* @next walks the windows of CENSUS_LEVEL in step with the caller's. */
static bool ends_at_a_census(const struct wset_recording *recording,
			     const struct wset_sample *sample, size_t *next)
{
	const struct wset_series *series =
		&recording->report.series[CENSUS_LEVEL];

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

static int order_leavers(const void *a, const void *b)
{
	return WSET_ORDER((*(const struct wset_target *const *)a)->end_ns,
			  (*(const struct wset_target *const *)b)->end_ns);
}

static GPtrArray *list_leavers(const struct wset_recording *recording)
{
	GPtrArray *list = g_ptr_array_new();

	for (size_t i = 0; i < recording->member_count; i++)
		if (recording->members[i].target.state == WSET_STATE_EXITED)
			g_ptr_array_add(list, &recording->members[i].target);
	g_ptr_array_sort(list, order_leavers);
	return list;
}

static struct sweep sweep_begin(const struct wset_recording *recording)
{
	return (struct sweep){
		.recording = recording,
		.residents =
			g_hash_table_new_full(NULL, NULL, NULL, free_resident),
		.leavers = list_leavers(recording),
	};
}

static void sweep_end(struct sweep *sweep)
{
	g_hash_table_unref(sweep->residents);
	g_ptr_array_unref(sweep->leavers);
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
	uint64_t peak = peak_rss(recording);

	return peak - MIN(peak, recording->report.target.rss_bytes) >
	       last->resident_bytes / TEARDOWN_SHARE;
}

/* Takes what @window touched after a census for resident too. */
static void absorb(struct sweep *sweep, const struct wset_window *window)
{
	for (const struct wset_run *run = window->ranges.run;
	     run != window->ranges.end; run++) {
		struct resident *resident = resident_of(sweep, run->pid);

		if (!resident || resident->census->execs != run->execs ||
		    resident->census->time_ns >= run->time_ns)
			continue;
		add_ranges(sweep, resident, wset_ranges_of(run, 1));
		resident->time_ns = MAX(resident->time_ns, run->time_ns);
	}
}

/* Touches do not tell what has been unmapped since, but RSS does. */
struct ceiling {
	const struct wset_rss *next;
	size_t left;
	uint64_t peak, highest, latest;
};

/* RSS is read seldom, so it is believed only once it has been seen to fall. */
static uint64_t ceiling_at(struct ceiling *ceiling, uint64_t time_ns)
{
	for (; ceiling->left && ceiling->next->time_ns <= time_ns;
	     ceiling->next++, ceiling->left--) {
		ceiling->latest = ceiling->next->bytes;
		ceiling->highest = MAX(ceiling->highest, ceiling->latest);
	}
	if (ceiling->latest == ceiling->highest)
		return ceiling->peak;
	if (!ceiling->left)
		return ceiling->latest;
	return MAX(ceiling->latest, ceiling->next->bytes);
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
	struct ceiling ceiling = {
		.next = recording->rss,
		.left = recording->rss_count,
		.peak = peak_rss(recording),
	};
	struct sweep sweep;

	if (!all_are_complete(windows, count))
		return (struct wset_cold){ 0 };
	sweep = sweep_begin(recording);
	for (size_t i = 0; i < count; i++) {
		uint64_t most = ceiling_at(&ceiling, windows[i].sample->end_ns);
		struct wset_cold one;
		uint64_t gone;

		advance(&sweep, &windows[i]);
		absorb(&sweep, &windows[i]);
		if (!most || !measure(&sweep, &windows[i], &one) || one.partial)
			continue;
		gone = one.resident_bytes - MIN(one.resident_bytes, most);
		one.resident_bytes -= gone;
		one.cold_bytes -= MIN(one.cold_bytes, gone);
		one.exact = false;
		g_array_append_val(colds, one);
	}
	sweep_end(&sweep);
	return median_of(colds);
}

void wset_cold_compute(struct wset_cold cold[WSET_LEVEL_TOTAL],
		       const struct wset_recording *recording)
{
	GArray *candidates = list_candidates(recording);
	GArray *colds[WSET_LEVEL_TOTAL];
	struct sweep sweep = sweep_begin(recording);

	for (unsigned int k = 0; k < WSET_LEVEL_TOTAL; k++)
		colds[k] = g_array_new(false, false, sizeof(struct wset_cold));
	for (size_t i = 0; i < candidates->len; i++) {
		const struct candidate *one =
			&g_array_index(candidates, struct candidate, i);
		struct wset_cold measured;

		advance(&sweep, one->window);
		if (measure(&sweep, one->window, &measured) &&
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
	sweep_end(&sweep);
}
