// SPDX-License-Identifier: GPL-2.0
#include "lib/attribution/choice.h"

#include "lib/recording/windows.h"

/* With fewer, a program's start-up would weigh too much in a mean. */
#define ENOUGH_WINDOWS 10

static bool is_regular_and_exact(const struct wset_sample *sample)
{
	return !sample->shift && !(sample->flags & WSET_SAMPLE_IRREGULAR);
}

static size_t count_regular(const struct wset_series *series)
{
	size_t count = 0;

	for (size_t i = 0; i < series->count; i++)
		count += is_regular_and_exact(&series->samples[i]);
	return count;
}

static size_t count_usable(const struct wset_recording *recording, int level)
{
	const struct wset_series *series = &recording->report.series[level];
	size_t count = 0;

	for (size_t i = 0; i < series->count; i++)
		count += is_regular_and_exact(&series->samples[i]) &&
			 wset_thinning_lot(&recording->info.thinning,
					   recording->report.target.step, level,
					   series->samples[i].index) ==
				 WSET_LOT_DRAWN;
	return count;
}

bool wset_level_has_owners(const struct wset_recording *recording,
			   unsigned int level)
{
	return level < WSET_LEVEL_TOTAL && count_usable(recording, (int)level);
}

unsigned int wset_default_level(const struct wset_recording *recording)
{
	for (int level = WSET_LEVEL_TOTAL - 1; level >= 0; level--)
		if (count_usable(recording, level) >= ENOUGH_WINDOWS)
			return level;
	for (int level = 0; level < WSET_LEVEL_TOTAL; level++)
		if (count_usable(recording, level) > 1)
			return level;
	return WSET_LEVEL_TOTAL;
}

bool wset_total_is_complete(const struct wset_recording *recording)
{
	g_autoptr(GPtrArray) parts = wset_windows_cover(recording);
	bool complete = true;

	for (unsigned int i = 0; i < parts->len; i++)
		complete &= ((struct wset_window *)parts->pdata[i])->complete;
	return complete;
}

static void choose(struct wset_table *table, const struct wset_sample *sample)
{
	g_ptr_array_add(table->windows, (void *)sample);
	table->flags |= sample->flags;
	table->has_hints |= sample->hinted_pages > 0;
	if (table->kind != WSET_KIND_ESTIMATE &&
	    sample->pages.kind != WSET_KIND_EXACT)
		table->kind = sample->pages.kind;
}

static void choose_total(struct wset_table *table,
			 const struct wset_recording *recording)
{
	const struct wset_level *total =
		&recording->report.series[WSET_LEVEL_TOTAL].level;
	g_autoptr(GPtrArray) parts = wset_windows_cover(recording);

	for (unsigned int i = 0; i < parts->len; i++) {
		const struct wset_window *window = parts->pdata[i];

		table->sampled |= window->sample->shift > 0;
		table->thinned += window->lot != WSET_LOT_DRAWN;
	}
	if (total->has_last && parts->len && !table->sampled && !table->thinned)
		choose(table, &total->last);
}

void wset_choose_windows(struct wset_table *table,
			 const struct wset_recording *recording)
{
	const struct wset_series *series =
		&recording->report.series[table->level];
	bool has_regular = count_regular(series);

	if (!wset_recording_has_addresses(recording))
		return;
	if (table->level == WSET_LEVEL_TOTAL) {
		choose_total(table, recording);
		return;
	}
	for (size_t i = 0; i < series->count; i++) {
		const struct wset_sample *sample = &series->samples[i];

		if (sample->shift)
			table->sampled++;
		else if (recording->windows[table->level][i].lot !=
			 WSET_LOT_DRAWN)
			table->thinned++;
		else if (!has_regular || is_regular_and_exact(sample))
			choose(table, sample);
		else
			table->left_irregular++;
	}
	table->irregular = table->windows->len && !has_regular;
}

/* How many of the samples had ended by @time_ns. */
static size_t count_ended(const struct wset_series *series, uint64_t time_ns)
{
	size_t low = 0, high = series->count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (series->samples[middle].end_ns <= time_ns)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

GArray *wset_lead_ins(const struct wset_recording *recording,
		      unsigned int level, const struct wset_sample *drawn)
{
	GArray *all = g_array_new(false, false, sizeof(struct wset_lead_in));
	uint64_t until_ns = drawn->start_ns;

	for (; level < WSET_CENSUS_LEVEL; level++) {
		const struct wset_window *windows = recording->windows[level];
		size_t i =
			count_ended(&recording->report.series[level], until_ns);

		while (i-- && windows[i].lot == WSET_LOT_LEAD_IN) {
			struct wset_lead_in one = { level, windows[i].sample };

			g_array_prepend_val(all, one);
			until_ns = one.sample->start_ns;
		}
	}
	return all;
}

/* Not every window that is due one ends with a census. */
static uint64_t last_census_ns(const struct wset_recording *recording,
			       uint64_t until_ns)
{
	for (size_t i = recording->census_count; i--;)
		if (recording->censuses[i].time_ns <= until_ns)
			return recording->censuses[i].time_ns;
	return recording->census_count ? 0 : until_ns;
}

GArray *wset_windows_since_census(const struct wset_recording *recording,
				  unsigned int own_level, uint64_t until_ns)
{
	GArray *all = g_array_new(false, false, sizeof(struct wset_lead_in));
	uint64_t from_ns = last_census_ns(recording, until_ns);
	/* A table of the whole run has those, and the two must agree. */
	bool keeps_level = own_level < WSET_LEVEL_TOTAL &&
			   !recording->info.thinning.shift &&
			   !recording->report.series[own_level].stats.sampled;

	for (int level = keeps_level ? (int)own_level : WSET_CENSUS_LEVEL;
	     level >= 0; level--) {
		const struct wset_series *series =
			&recording->report.series[level];
		size_t end = count_ended(series, until_ns);

		for (size_t i = count_ended(series, from_ns); i < end; i++) {
			struct wset_lead_in one = { level,
						    &series->samples[i] };

			g_array_append_val(all, one);
		}
		if (end)
			from_ns = MAX(from_ns, series->samples[end - 1].end_ns);
	}
	return all;
}

static void gather(GPtrArray *all, GHashTable *by_space,
		   const struct wset_window *window)
{
	struct wset_ranges ranges = window->ranges;
	struct wset_unpacked next;

	while (wset_ranges_next(&ranges, &next)) {
		const struct wset_range *range = &next.range;
		void *key = GSIZE_TO_POINTER((uint64_t)range->execs << 32 |
					     (uint32_t)range->pid);
		struct wset_pages *pages = g_hash_table_lookup(by_space, key);

		if (!pages) {
			pages = wset_pages_new(range->pid, range->execs);
			g_hash_table_insert(by_space, key, pages);
			g_ptr_array_add(all, pages);
		}
		wset_pages_add(pages, range);
	}
}

GPtrArray *wset_window_pages(const struct wset_recording *recording,
			     unsigned int level,
			     const struct wset_sample *sample)
{
	GPtrArray *all =
		g_ptr_array_new_with_free_func((GDestroyNotify)wset_pages_free);
	g_autoptr(GHashTable) by_space = g_hash_table_new(NULL, NULL);
	g_autoptr(GPtrArray) parts = NULL;

	if (level < WSET_LEVEL_TOTAL) {
		size_t index = sample - recording->report.series[level].samples;

		gather(all, by_space, &recording->windows[level][index]);
		return all;
	}
	parts = wset_windows_cover(recording);
	for (unsigned int i = 0; i < parts->len; i++)
		gather(all, by_space, parts->pdata[i]);
	return all;
}
