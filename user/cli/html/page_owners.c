// SPDX-License-Identifier: GPL-2.0
/* What each stack or mapping had over time, as the changes from slice to slice. */
#include <string.h>

#include "cli/html/packed.h"
#include "cli/html/page_data.h"
#include "cli/html/page_stacks.h"
#include "cli/render/json.h"
#include "cli/report/tables.h"
#include "lib/attribution/slices.h"
#include "lib/util.h"

/* And one more at each end of a phase, so that a phase's means are exact. */
#define MAX_SLICES 100

enum {
	TOUCHED,
	COLD,
	UNUSED,
	HELD,
	FIGURES
};

static const char *const keys[FIGURES] = { "touched", "cold", "unused",
					   "held" };

struct share {
	uint64_t bytes[FIGURES];
	const char *marks[FIGURES];
};

/* One level's. */
struct history {
	const struct page_source *source;
	unsigned int level;
	GThread *thread;
	struct wset_table *table;
	struct spans spans;
	struct column windows;
	/* By a row's place while the table is made: itself, and its last share. */
	GPtrArray *rows;
	GArray *shares;
	/* For each change. */
	struct column slices, places;
	struct figures figures[FIGURES];
};

static int phase_of(const struct wset_run_phases *phases,
		    const struct wset_sample *window)
{
	for (size_t i = 0; i < phases->count; i++)
		if (window->start_ns >= phases->at[i].from_ns &&
		    window->end_ns <= phases->at[i].to_ns)
			return (int)i;
	return -1;
}

static unsigned int end_of_slice(const struct wset_table *table,
				 unsigned int first, void *context)
{
	const struct history *history = context;
	const struct wset_run_phases *phases =
		&history->source->view->answer.phases;
	unsigned int count = table->windows->len, end = first + 1;
	int phase = phase_of(phases, table->windows->pdata[first]);

	while (end < count && (end - first) * MAX_SLICES < count &&
	       phase_of(phases, table->windows->pdata[end]) == phase)
		end++;
	return end;
}

static struct share share_of(const struct wset_table *table,
			     const struct wset_row *row, bool frees_known)
{
	bool from_census = row->kind != WSET_ROW_STACK || !frees_known;
	const struct wset_usage *usage = &row->usage;

	return (struct share){
		{ usage->touched, usage->resident_cold, usage->cold,
		  usage->held },
		{ table_mark(table, usage, WSET_USAGE(touched), from_census),
		  table_mark(table, usage, WSET_USAGE(cold), true), "",
		  table_mark(table, usage, WSET_USAGE(held), from_census) },
	};
}

static void take_slice(const struct wset_table *table, unsigned int first,
		       unsigned int end, void *context)
{
	const struct wset_sample *const *windows =
		(void *)table->windows->pdata;
	struct history *history = context;
	const struct wset_owners *owners = &history->source->owners;

	g_array_set_size(history->shares, table->rows->len);
	while (history->rows->len < table->rows->len)
		g_ptr_array_add(history->rows,
				table->rows->pdata[history->rows->len]);
	for (unsigned int i = 0; i < table->rows->len; i++) {
		struct share *last =
			&g_array_index(history->shares, struct share, i);
		struct share now =
			share_of(table, table->rows->pdata[i],
				 owners->heap.origin == WSET_HEAP_ALLOCATIONS);

		/* With no census, nothing is known to be resident. */
		if (!table->has_resident)
			now.bytes[COLD] = now.bytes[UNUSED];
		if (!memcmp(last, &now, sizeof(now)))
			continue;
		*last = now;
		column_add(&history->slices, (int64_t)history->windows.count);
		column_add(&history->places, i);
		for (int figure = 0; figure < FIGURES; figure++)
			figures_add(&history->figures[figure],
				    now.bytes[figure], now.marks[figure]);
	}
	spans_add(&history->spans, owners->recording, windows[first]->start_ns,
		  windows[end - 1]->end_ns);
	column_add(&history->windows, end - first);
}

static void *replay(void *context)
{
	struct history *history = context;

	history->rows = g_ptr_array_new();
	history->shares = g_array_new(false, true, sizeof(struct share));
	history->table = wset_table_in_slices(
		&history->source->owners, history->level,
		&(struct wset_slicer){ end_of_slice, take_slice, history });
	return NULL;
}

static json_t *finish_table(struct history *history, struct page_stacks *stacks)
{
	const struct wset_recording *recording =
		history->source->owners.recording;
	json_t *table, *changes = json_object();
	struct column numbers = { 0 };

	for (size_t i = 0; i < history->rows->len; i++)
		column_add(&numbers, (int64_t)page_stacks_number(
					     stacks, history->rows->pdata[i]));
	json_put(changes, "slice", column_finish(&history->slices, 1));
	json_put(changes, "row", column_finish(&history->places, 1));
	for (int figure = 0; figure < FIGURES; figure++)
		json_put(changes, keys[figure],
			 figures_finish(&history->figures[figure], 1));
	table = json_pack(
		"{s:i, s:s, s:b, s:o, s:o, s:o}", "level", history->level,
		"window",
		format_window(&recording->report.target, history->level).text,
		"has_resident", history->table->has_resident, "windows",
		column_finish(&history->windows, 1), "stacks",
		column_finish(&numbers, 1), "changes", changes);
	spans_finish(&history->spans, table);
	return table;
}

static void finish(struct history *history, struct page_stacks *stacks,
		   json_t *tables)
{
	const GPtrArray *rows = history->table->rows;

	/* Some only allocated after the last window, if there is any. */
	for (size_t i = 0; !json_array_size(tables) && i < rows->len; i++)
		page_stacks_number(stacks, rows->pdata[i]);
	if (history->table->windows->len)
		json_push(tables, finish_table(history, stacks));
	wset_table_free(history->table);
	g_ptr_array_unref(history->rows);
	g_array_unref(history->shares);
}

bool page_put_owners(json_t *run, const struct page_source *source)
{
	static const char *const origins[] = {
		[WSET_HEAP_NONE] = "mappings",
		[WSET_HEAP_ALLOCATIONS] = "allocations",
		[WSET_HEAP_FAULTS] = "faults",
	};
	struct history histories[WSET_LEVELS] = { 0 };
	struct page_stacks *stacks = page_stacks_new();
	json_t *owners = json_object(), *tables = json_array();

	for (unsigned int k = 0; k < WSET_LEVELS; k++) {
		histories[k] = (struct history){ source, .level = k };
		if (source->levels & 1U << k)
			histories[k].thread =
				g_thread_new(NULL, replay, &histories[k]);
	}
	for (unsigned int k = 0; k < WSET_LEVELS; k++) {
		if (!histories[k].thread)
			continue;
		g_thread_join(histories[k].thread);
		finish(&histories[k], stacks, tables);
	}
	json_put(owners, "origin",
		 json_text(origins[source->owners.heap.origin]));
	json_put(owners, "tables", tables);
	page_stacks_finish(stacks, owners);
	json_put(run, "owners", owners);
	return true;
}
