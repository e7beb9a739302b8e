// SPDX-License-Identifier: GPL-2.0
/* The page cache by file. What is mapped of a file is in the table of mappings. */
#include <string.h>

#include "cli/diff/comparison.h"
#include "lib/attribution/file_table.h"
#include "lib/symbols/symbols.h"
#include "lib/util.h"

/* Each run gives this many of its largest a row, and the rest share one. */
#define OWN_ROWS 200
#define REST "[other files]"

struct reader {
	struct wset_catalog *catalog;
	struct wset_file_table *table;
};

struct naming {
	GHashTable *shared; /* base names that some run has in two directories */
	GHashTable *listed; /* the keys that have a row */
};

const char *file_row_path(const struct wset_file_row *row)
{
	return *row->entry->file.path ? row->entry->file.path : "[name lost]";
}

static void find_shared(struct naming *naming,
			const struct wset_file_table *table)
{
	g_autoptr(GHashTable) paths = g_hash_table_new(g_str_hash, g_str_equal);

	for (size_t i = 0; i < table->rows->len; i++) {
		const char *path = file_row_path(
			&g_array_index(table->rows, struct wset_file_row, i));
		const char *base = wset_base_name(path);
		const char *other = g_hash_table_lookup(paths, base);

		if (other && strcmp(other, path) != 0)
			g_hash_table_add(naming->shared, (char *)base);
		g_hash_table_insert(paths, (char *)base, (char *)path);
	}
}

/* Two runs seldom share a directory, so it counts only where it must. */
static const char *key_of(const struct naming *naming,
			  const struct wset_file_row *row)
{
	const char *base = wset_base_name(file_row_path(row));

	return g_hash_table_contains(naming->shared, base) ?
		       file_row_path(row) :
		       base;
}

static int largest_first(const void *left, const void *right)
{
	const struct wset_file_row *a =
		*(const struct wset_file_row *const *)left;
	const struct wset_file_row *b =
		*(const struct wset_file_row *const *)right;

	return WSET_ORDER(b->median[WSET_FILE_CACHE], a->median[WSET_FILE_CACHE]) ?:
		       WSET_ORDER(b->most[WSET_FILE_CACHE],
				  a->most[WSET_FILE_CACHE]);
}

static void list_largest(struct naming *naming,
			 const struct wset_file_table *table)
{
	g_autoptr(GPtrArray) rows = g_ptr_array_new();

	for (size_t i = 0; i < table->rows->len; i++)
		g_ptr_array_add(rows, &g_array_index(table->rows,
						     struct wset_file_row, i));
	g_ptr_array_sort(rows, largest_first);
	for (size_t i = 0; i < MIN(rows->len, OWN_ROWS); i++)
		g_hash_table_add(naming->listed,
				 (char *)key_of(naming, rows->pdata[i]));
}

/* The bytes of each window: files of one name are added up before their noise is seen. */
static double *series_of(GHashTable *by_pair, struct wset_pair *pair,
			 const struct wset_file_table *table)
{
	double *bytes = g_hash_table_lookup(by_pair, pair);

	if (!bytes) {
		bytes = g_new0(double, table->windows + 1);
		g_hash_table_insert(by_pair, pair, bytes);
	}
	return bytes;
}

static void add_run(struct wset_pairing *pairing, const struct naming *naming,
		    const struct run *run, const struct wset_file_table *table)
{
	g_autoptr(GHashTable)
		by_pair = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	struct wset_pair *pair;
	GHashTableIter iter;
	double *bytes;

	for (size_t i = 0; i < table->rows->len; i++) {
		const struct wset_file_row *row =
			&g_array_index(table->rows, struct wset_file_row, i);
		const char *key = key_of(naming, row);
		bool listed = g_hash_table_contains(naming->listed, key);
		struct wset_file_trust trust =
			wset_file_trust(table, row, WSET_FILE_CACHE);

		if (!row->most[WSET_FILE_CACHE])
			continue;
		pair = wset_pairing_row(pairing, run->side, listed ? key : REST,
					listed ? file_row_path(row) : REST);
		pair->sides[run->side].kind =
			MAX(pair->sides[run->side].kind, trust.kind);
		pair->sides[run->side].flags |=
			trust.may_be_low ? WSET_SAMPLE_INCOMPLETE : 0;
		bytes = series_of(by_pair, pair, table);
		for (size_t j = 0; j < row->point_count; j++)
			bytes[row->points[j].window] +=
				WSET_PAGE_SIZE *
				(double)row->points[j].pages[WSET_FILE_CACHE];
	}
	g_hash_table_iter_init(&iter, by_pair);
	while (g_hash_table_iter_next(&iter, (void **)&pair, (void **)&bytes))
		pair->sides[run->side].runs.digests[run->number] =
			wset_digest_of(bytes, table->windows);
}

static struct wset_pairing *pair_files(const struct comparison *comparison,
				       const struct reader *readers)
{
	struct wset_pairing *pairing =
		comparison_pairing(comparison, WSET_PAGE_SIZE);
	const struct run *runs = (const void *)comparison->runs->data;
	size_t count = comparison->runs->len;
	struct naming naming = { g_hash_table_new(g_str_hash, g_str_equal),
				 g_hash_table_new(g_str_hash, g_str_equal) };

	for (size_t i = 0; i < count; i++)
		find_shared(&naming, readers[i].table);
	for (size_t i = 0; i < count; i++)
		list_largest(&naming, readers[i].table);
	for (size_t i = 0; i < count; i++)
		add_run(pairing, &naming, &runs[i], readers[i].table);
	for (size_t i = 0; i < count; i++)
		wset_pairing_fill(pairing, runs[i].side, runs[i].number,
				  readers[i].table->windows);
	wset_pairing_judge(pairing, 0);
	wset_pairing_rank(pairing);
	g_hash_table_unref(naming.shared);
	g_hash_table_unref(naming.listed);
	return pairing;
}

void compare_files(struct comparison *comparison, int level)
{
	const struct run *runs = (const void *)comparison->runs->data;
	size_t count = comparison->runs->len;
	struct reader *readers = g_new(struct reader, count);

	for (size_t i = 0; i < count; i++) {
		const struct wset_recording *recording = runs[i].recording;

		readers[i].catalog = wset_catalog_new(recording);
		readers[i].table = wset_file_table_new(
			recording, readers[i].catalog,
			run_level(comparison, &runs[i], level), NULL);
	}
	comparison->tables[TABLE_FILES] = pair_files(comparison, readers);
	for (size_t i = 0; i < count; i++) {
		wset_file_table_free(readers[i].table);
		wset_catalog_free(readers[i].catalog);
	}
	g_free(readers);
}
