// SPDX-License-Identifier: GPL-2.0
#include "lib/attribution/file_table.h"

#include <stdlib.h>

#include "lib/util.h"

static bool is_candidate(const struct wset_window *window)
{
	return window->lot == WSET_LOT_DRAWN &&
	       !(window->sample->flags & WSET_SAMPLE_IRREGULAR);
}

/* Those that lost ranges of files serve only if all did. */
static GPtrArray *choose_windows(struct wset_file_table *table,
				 const struct wset_recording *recording)
{
	size_t count = recording->report.series[table->level].count;
	struct wset_window *windows = recording->windows[table->level];
	GPtrArray *chosen = g_ptr_array_new();
	bool any_whole = false;

	for (size_t i = 0; i < count; i++)
		any_whole |= is_candidate(&windows[i]) &&
			     windows[i].has_all_file_ranges;
	for (size_t i = 0; i < count; i++)
		if (is_candidate(&windows[i]) &&
		    (windows[i].has_all_file_ranges || !any_whole))
			g_ptr_array_add(chosen, &windows[i]);
	table->cache_may_be_low = !any_whole;
	return chosen;
}

static void note_sample(struct wset_file_table *table,
			const struct wset_sample *sample)
{
	table->sees_cache |= sample->has_cache;
	table->cache_may_be_low |= sample->cache.high == WSET_UNBOUNDED;
	table->mapped_may_be_low |= !!(sample->flags & WSET_SAMPLE_MAY_BE_LOW);
	table->widened |= !!(sample->flags & WSET_SAMPLE_WIDENED);
}

/* Ends a window, of which @pages has all. */
static void take_window(struct wset_file_table *table,
			struct wset_file_pages *pages)
{
	struct wset_file_point sum = { .window = table->windows++ }, *points;
	size_t kept = table->points->len;

	wset_file_pages_take(pages, table->points, sum.window,
			     table->level == WSET_LEVEL_TOTAL);
	points = (void *)table->points->data;
	for (size_t i = kept; i < table->points->len; i++) {
		sum.huge |= points[i].huge;
		for (int figure = 0; figure < WSET_FILE_FIGURES; figure++)
			sum.pages[figure] += points[i].pages[figure];
		if (!table->wanted ||
		    g_hash_table_contains(table->wanted, points[i].entry))
			points[kept++] = points[i];
	}
	g_array_set_size(table->points, kept);
	g_array_append_val(table->sums, sum);
}

static void add_windows(struct wset_file_table *table,
			struct wset_file_pages *pages, const GPtrArray *windows)
{
	for (size_t i = 0; i < windows->len; i++) {
		const struct wset_window *window = windows->pdata[i];

		wset_file_pages_add(pages, window->ranges);
		wset_file_pages_add(pages, window->file_ranges);
		take_window(table, pages);
		note_sample(table, window->sample);
		table->mapped_windows += window->has_all_ranges;
	}
}

/* The shortest level whose windows have all there was; or WSET_LEVEL_TOTAL. */
static unsigned int whole_level(const struct wset_recording *recording,
				bool of_files)
{
	uint64_t end_ns = wset_report_total(&recording->report)->end_ns;
	unsigned int k;

	for (k = 0; k < WSET_LEVEL_TOTAL; k++) {
		const struct wset_series *series = &recording->report.series[k];
		const struct wset_window *windows = recording->windows[k];
		bool whole = series->count && !series->level.dropped &&
			     series->level.last.end_ns >= end_ns;

		for (size_t i = 0; whole && i < series->count; i++)
			whole = of_files ? windows[i].has_all_file_ranges :
					   windows[i].has_all_ranges;
		if (whole)
			break;
	}
	return k;
}

/*
 * Mappings come and go at one address, so the shortest windows tell best whose
 * a page was. Ranges of files say it themselves, at every level.
 */
static void add_total(struct wset_file_table *table,
		      struct wset_file_pages *pages)
{
	const struct wset_recording *recording = pages->recording;
	const struct wset_series *series = recording->report.series;
	unsigned int mapped = whole_level(recording, false);

	for (unsigned int k = 0; k < WSET_LEVEL_TOTAL; k++) {
		for (size_t i = 0; i < series[k].count; i++) {
			const struct wset_window *window =
				&recording->windows[k][i];

			if (mapped == k || mapped == WSET_LEVEL_TOTAL)
				wset_file_pages_add(pages, window->ranges);
			wset_file_pages_add(pages, window->file_ranges);
		}
	}
	take_window(table, pages);
	table->mapped_windows = mapped < WSET_LEVEL_TOTAL;
	table->cache_may_be_low = whole_level(recording, true) ==
				  WSET_LEVEL_TOTAL;
	note_sample(table, wset_report_total(&recording->report));
}

static int by_value(const void *left, const void *right)
{
	return WSET_ORDER(*(const uint64_t *)left, *(const uint64_t *)right);
}

/* By nearest rank, as for a level. A window without a point had nothing. */
static uint64_t median_of(uint64_t *values, size_t count, size_t windows)
{
	size_t rank = (windows + 1) / 2, zeros = windows - count;

	if (rank <= zeros)
		return 0;
	qsort(values, count, sizeof(*values), by_value);
	return values[rank - zeros - 1];
}

static bool lacks_some_mapped(const struct wset_file_table *table)
{
	return table->mapped_windows && table->mapped_windows < table->windows;
}

/* @values has room for a figure of each window. */
static void settle_row(struct wset_file_row *row,
		       const struct wset_file_table *table,
		       const GPtrArray *windows, uint64_t *values)
{
	for (int figure = 0; figure < WSET_FILE_FIGURES; figure++) {
		bool picky = figure == WSET_FILE_MAPPED &&
			     lacks_some_mapped(table);
		size_t count = 0;

		for (size_t i = 0; i < row->point_count; i++) {
			const struct wset_file_point *point = &row->points[i];
			const struct wset_window *window =
				picky ? windows->pdata[point->window] : NULL;

			row->most[figure] =
				MAX(row->most[figure], point->pages[figure]);
			row->huge |= point->huge;
			if (!window || window->has_all_ranges)
				values[count++] = point->pages[figure];
		}
		row->median[figure] = median_of(values, count,
						picky ? table->mapped_windows :
							table->windows);
	}
	if (lacks_some_mapped(table))
		row->median[WSET_FILE_TOUCHED] = row->median[WSET_FILE_MAPPED] +
						 row->median[WSET_FILE_CACHE];
}

static int by_entry(const void *left, const void *right)
{
	const struct wset_file_point *a = left, *b = right;

	return WSET_ORDER(a->entry->number, b->entry->number) ?:
		       WSET_ORDER(a->window, b->window);
}

static void make_rows(struct wset_file_table *table, const GPtrArray *windows)
{
	g_autofree uint64_t *values = g_new(uint64_t, table->windows + 1);
	struct wset_file_point *points;
	struct wset_file_row row = { 0 };

	g_array_sort(table->points, by_entry);
	points = (void *)table->points->data;
	for (size_t i = 0; i < table->points->len; i++) {
		if (!row.point_count++) {
			row.entry = points[i].entry;
			row.points = &points[i];
		}
		if (i + 1 < table->points->len &&
		    points[i + 1].entry == row.entry)
			continue;
		settle_row(&row, table, windows, values);
		g_array_append_val(table->rows, row);
		row = (struct wset_file_row){ 0 };
	}
	table->all.points = (void *)table->sums->data;
	table->all.point_count = table->windows;
	settle_row(&table->all, table, windows, values);
}

struct wset_file_table *
wset_file_table_new(const struct wset_recording *recording,
		    struct wset_catalog *catalog, unsigned int level,
		    GHashTable *wanted)
{
	struct wset_file_pages pages = wset_file_pages_new(recording, catalog);
	struct wset_file_table *table = g_new(struct wset_file_table, 1);

	*table = (struct wset_file_table){
		.level = level,
		.wanted = wanted,
		.rows = g_array_new(false, false, sizeof(struct wset_file_row)),
		.points = g_array_new(false, false,
				      sizeof(struct wset_file_point)),
		.sums = g_array_new(false, true,
				    sizeof(struct wset_file_point)),
	};
	if (level == WSET_LEVEL_TOTAL) {
		table->chosen = g_ptr_array_new();
		add_total(table, &pages);
	} else {
		table->chosen = choose_windows(table, recording);
		add_windows(table, &pages, table->chosen);
	}
	wset_file_pages_free(&pages);
	table->mapped_may_be_low |= !table->mapped_windows;
	make_rows(table, table->chosen);
	return table;
}

void wset_file_table_free(struct wset_file_table *table)
{
	g_ptr_array_unref(table->chosen);
	g_array_unref(table->rows);
	g_array_unref(table->points);
	g_array_unref(table->sums);
	g_free(table);
}

static int place_among_rows(const void *entry, const void *row)
{
	return WSET_ORDER(((const struct wset_entry *)entry)->number,
			  ((const struct wset_file_row *)row)->entry->number);
}

const struct wset_file_row *
wset_file_table_find(const struct wset_file_table *table,
		     const struct wset_entry *entry)
{
	static const struct wset_file_row none;
	const struct wset_file_row *row = NULL;

	if (!entry)
		return &table->all;
	if (table->rows->len)
		row = bsearch(entry, table->rows->data, table->rows->len,
			      sizeof(*row), place_among_rows);
	return row ?: &none;
}

struct wset_file_trust wset_file_trust(const struct wset_file_table *table,
				       const struct wset_file_row *whole,
				       enum wset_file_figure figure)
{
	bool ever_mapped = whole->most[WSET_FILE_MAPPED] || !whole->entry;
	bool mapped = ever_mapped && figure <= WSET_FILE_MAPPED;
	/* Then it is not known either which of the pages that were read are mapped. */
	bool sampled = ever_mapped && table->mapped_windows < table->windows;
	bool low = (mapped && table->mapped_may_be_low) ||
		   (figure != WSET_FILE_MAPPED && table->sees_cache &&
		    table->cache_may_be_low);

	if (low || sampled || (mapped && table->widened))
		return (struct wset_file_trust){ WSET_KIND_ESTIMATE, low };
	return (struct wset_file_trust){
		mapped && whole->huge ? WSET_KIND_BOUND : WSET_KIND_EXACT, false
	};
}
