// SPDX-License-Identifier: GPL-2.0
/* Mappings, globals and stacks, in one window that every run has. */
#include "cli/diff/comparison.h"
#include "cli/render/format.h"
#include "cli/report/tables.h"

/* A longer window is less at the mercy of speed, if there are enough of them. */
#define ENOUGH_WINDOWS 8

static size_t exact_windows(const struct wset_recording *recording, int level)
{
	size_t count = 0;

	if (level < 0 || !wset_recording_has_addresses(recording))
		return 0;
	if (level == WSET_LEVEL_TOTAL)
		return 1;
	for (size_t i = 0; i < recording->report.series[level].count; i++) {
		const struct wset_window *window =
			&recording->windows[level][i];

		count += window->complete &&
			 !(window->sample->flags & WSET_SAMPLE_IRREGULAR);
	}
	return count;
}

static size_t fewest_windows(const struct comparison *comparison, int level)
{
	size_t fewest = SIZE_MAX;

	for_each_run(run, comparison)
		fewest = MIN(fewest,
			     exact_windows(run->recording,
					   run_level(comparison, run, level)));
	return fewest;
}

static int best_level(const struct comparison *comparison)
{
	int best = WSET_LEVEL_TOTAL;

	for (int k = WSET_LEVEL_TOTAL - 1; k >= 0; k--) {
		size_t windows = fewest_windows(comparison, k);

		if (windows >= ENOUGH_WINDOWS)
			return k;
		if (windows)
			best = k;
	}
	return best;
}

struct wset_source source_of_row(const struct wset_row *row)
{
	const struct wset_frame *site;

	if (row->kind != WSET_ROW_STACK || !row->depth)
		return (struct wset_source){ .object = row->object,
					     .symbol = row->symbol };
	site = row->frames[wset_row_site(row)];
	return (struct wset_source){ site->object, site->function, site->file,
				     site->line, site->line };
}

/* Two builds of one file are seldom in one directory. */
static char *key_of(const struct wset_row *row, const char *name)
{
	const char *object = wset_base_name(row->object);

	if (row->kind == WSET_ROW_STACK)
		return g_strdup(name);
	if (row->kind == WSET_ROW_GLOBAL)
		return g_strdup(row->symbol);
	return g_strdup_printf("%d %s", row->kind, object);
}

static struct wset_pair *pair_of(struct wset_pairing *pairing,
				 const struct run *run,
				 const struct wset_row *row)
{
	g_autofree char *name = wset_row_name(row);
	g_autofree char *key = key_of(row, name);
	struct wset_pair *pair =
		wset_pairing_row(pairing, run->side, key, name);
	struct wset_source source = source_of_row(row);

	wset_pairing_locate(pairing, pair, run->side, &source);
	return pair;
}

static struct wset_digest digest_of_rows(const GSList *rows, size_t windows)
{
	double *bytes = g_new0(double, windows + 1);
	struct wset_digest digest;

	for (; rows; rows = rows->next) {
		const GArray *points = ((struct wset_row *)rows->data)->points;

		for (size_t i = 0; points && i < points->len; i++) {
			struct wset_point point =
				g_array_index(points, struct wset_point, i);

			bytes[point.window] += (double)point.bytes;
		}
	}
	digest = wset_digest_of(bytes, windows);
	g_free(bytes);
	return digest;
}

/* Rows of one name are added up window by window, before their noise is seen. */
static void add_touched(struct wset_pairing *pairing, const struct run *run,
			const struct wset_table *table)
{
	g_autoptr(GHashTable) rows_of = g_hash_table_new(NULL, NULL);
	GHashTableIter iterator;
	void *key, *rows;

	for (size_t i = 0; i < table->rows->len; i++) {
		struct wset_row *row = table->rows->pdata[i];
		struct wset_pair *pair = pair_of(pairing, run, row);

		pair->unproven |= row->usage.unproven > 0;
		rows = g_hash_table_lookup(rows_of, pair);
		g_hash_table_insert(rows_of, pair, g_slist_prepend(rows, row));
	}
	g_hash_table_iter_init(&iterator, rows_of);
	while (g_hash_table_iter_next(&iterator, &key, &rows)) {
		struct wset_pair *pair = key;
		struct wset_pair_side *side = &pair->sides[run->side];

		side->runs.digests[run->number] =
			digest_of_rows(rows, table->windows->len);
		side->kind = MAX(side->kind, table->kind);
		side->flags |= table->flags;
		g_slist_free(rows);
	}
}

static void add_allocated(struct wset_pairing *pairing, const struct run *run,
			  const struct wset_table *table)
{
	for (size_t i = 0; i < table->rows->len; i++) {
		const struct wset_row *row = table->rows->pdata[i];

		if (row->kind == WSET_ROW_STACK)
			wset_pair_add(pair_of(pairing, run, row), run->side,
				      run->number,
				      (double)row->usage.allocated);
	}
}

/* Returns the number of windows that the run's figures are over. */
static size_t add_run(struct wset_pairing **tables, const struct run *run,
		      const struct wset_owners *owners, unsigned int level)
{
	struct wset_table *table;
	size_t windows = 0;

	if (tables[TABLE_MAPS]) {
		table = wset_table_of_mappings(owners, level);
		windows = table->windows->len;
		add_touched(tables[TABLE_MAPS], run, table);
		wset_table_free(table);
		table = wset_table_of_globals(owners, level);
		add_touched(tables[TABLE_GLOBALS], run, table);
		wset_table_free(table);
	}
	if (tables[TABLE_ALLOCATED]) {
		table = wset_table_of_stacks(owners, level);
		if (tables[TABLE_STACKS])
			add_touched(tables[TABLE_STACKS], run, table);
		add_allocated(tables[TABLE_ALLOCATED], run, table);
		wset_table_free(table);
	}
	return windows;
}

static bool add_runs(struct comparison *comparison, int level)
{
	g_autoptr(GHashTable) origins = g_hash_table_new(NULL, NULL);

	for_each_run(run, comparison) {
		struct wset_owners owners;
		struct view view = { .recording = run->recording,
				     .path = run->path };
		int own = run_level(comparison, run, level);

		if (!table_owners(&owners, &view,
				  comparison->tables[TABLE_ALLOCATED]))
			return false;
		run->windows =
			add_run(comparison->tables, run, &owners, MAX(own, 0));
		g_hash_table_add(origins, GINT_TO_POINTER(owners.heap.origin));
		wset_owners_release(&owners);
	}
	if (comparison->tables[TABLE_ALLOCATED] &&
	    g_hash_table_size(origins) > 1)
		say_once(
			comparison->notes,
			"Some runs have the stacks of allocations (-- CMD) and some those of page faults (-p), which seldom pair. Record both sides in the same way.");
	return true;
}

static void finish(struct comparison *comparison, enum table_id id)
{
	struct wset_pairing *table = comparison->tables[id];

	if (!table)
		return;
	for_each_run(run, comparison)
		wset_pairing_fill(table, run->side, run->number,
				  id == TABLE_ALLOCATED ? 1 : run->windows);
	wset_pairing_judge(table, 0);
	wset_pairing_rank(table);
}

static char *describe_window(const struct comparison *comparison, int level)
{
	if (level == WSET_LEVEL_TOTAL)
		return g_strdup(comparison_first(comparison, WSET_A)
						->recording->narrowed ?
					"over the whole stretch" :
					"over the whole run");
	return g_strdup_printf("per window of %s",
			       comparison_window(comparison, level).text);
}

bool compare_owners(struct comparison *comparison, int level)
{
	struct wset_pairing **tables = comparison->tables;

	if (level == WSET_ANY_LEVEL)
		level = best_level(comparison);
	else if (!fewest_windows(comparison, level) &&
		 !comparison_is_by_proc(comparison))
		say_once(
			comparison->notes,
			"Owners are not compared, since not every run has a window of that length with all its pages. Choose another, or record with --exact.");
	if (comparison_all_have(comparison, stacks_section.has_data, "Stacks",
				"--stacks"))
		tables[TABLE_ALLOCATED] = comparison_pairing(comparison, 0);
	if (fewest_windows(comparison, level)) {
		comparison->window = describe_window(comparison, level);
		for (int id = TABLE_MAPS;
		     id <=
		     (tables[TABLE_ALLOCATED] ? TABLE_STACKS : TABLE_GLOBALS);
		     id++)
			tables[id] =
				comparison_pairing(comparison, WSET_PAGE_SIZE);
	}
	if (comparison->window && tables[TABLE_CACHE])
		compare_files(comparison, level);
	if (!add_runs(comparison, level))
		return false;
	for (int id = TABLE_MAPS; id <= TABLE_ALLOCATED; id++)
		finish(comparison, id);
	return true;
}
