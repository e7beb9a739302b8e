// SPDX-License-Identifier: GPL-2.0
#include "lib/levels/referenced.h"

#include <stdlib.h>
#include <string.h>

#include "lib/levels/smaps.h"
#include "lib/util.h"

/* The newest windows of each level. */
#define KEPT 1024
/* A target can make up names without end; the rest share a row. */
#define MAX_NAMES 1024

struct history {
	uint64_t resident, peak;
	uint32_t *touched[WSET_LEVEL_TOTAL]; /* window i is at i % KEPT */
};

struct wset_referenced_log {
	GHashTable *histories; /* by name */
	uint64_t windows[WSET_LEVEL_TOTAL];
};

static void clear_row(void *row)
{
	g_free(((struct wset_referenced *)row)->name);
}

GArray *wset_referenced_new(void)
{
	GArray *rows =
		g_array_new(false, false, sizeof(struct wset_referenced));

	g_array_set_clear_func(rows, clear_row);
	return rows;
}

static void free_history(void *history)
{
	for (unsigned int k = 0; k < WSET_LEVEL_TOTAL; k++)
		g_free(((struct history *)history)->touched[k]);
	g_free(history);
}

struct wset_referenced_log *wset_referenced_log_new(void)
{
	struct wset_referenced_log *log = g_new0(struct wset_referenced_log, 1);

	log->histories = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
					       free_history);
	return log;
}

void wset_referenced_log_free(struct wset_referenced_log *log)
{
	g_hash_table_unref(log->histories);
	g_free(log);
}

static struct history *history_of(struct wset_referenced_log *log,
				  const char *name)
{
	struct history *history;

	if (!*name)
		name = "[anonymous]";
	else if (!strcmp(name, "/dev/zero (deleted)"))
		name = "[anonymous, shared]";
	if (g_hash_table_size(log->histories) >= MAX_NAMES &&
	    !g_hash_table_contains(log->histories, name))
		name = "[other mappings]";
	history = g_hash_table_lookup(log->histories, name);
	if (!history) {
		history = g_new0(struct history, 1);
		g_hash_table_insert(log->histories, g_strdup(name), history);
	}
	return history;
}

void wset_referenced_log_add(struct wset_referenced_log *log,
			     unsigned int level, const GArray *smaps)
{
	size_t slot = log->windows[level]++ % KEPT;
	struct history *history;
	GHashTableIter iter;

	g_hash_table_iter_init(&iter, log->histories);
	while (g_hash_table_iter_next(&iter, NULL, (void **)&history)) {
		history->resident = 0;
		if (history->touched[level])
			history->touched[level][slot] = 0;
	}
	for (size_t i = 0; i < smaps->len; i++) {
		const struct wset_smap *map =
			&g_array_index(smaps, struct wset_smap, i);

		if (!map->rss)
			continue;
		history = history_of(log, map->name);
		if (!history->touched[level])
			history->touched[level] = g_new0(uint32_t, KEPT);
		history->touched[level][slot] += map->referenced /
						 WSET_PAGE_SIZE;
		history->resident += map->rss / WSET_PAGE_SIZE;
		history->peak = MAX(history->peak, history->resident);
	}
}

static int rising(const void *a, const void *b)
{
	return WSET_ORDER(*(const uint32_t *)a, *(const uint32_t *)b);
}

static uint32_t median(const uint32_t *values, size_t count)
{
	uint32_t sorted[KEPT];

	memcpy(sorted, values, count * sizeof(*values));
	qsort(sorted, count, sizeof(*sorted), rising);
	return sorted[(count - 1) / 2];
}

static int most_resident_first(const void *left, const void *right)
{
	const struct wset_referenced *a = left, *b = right;

	return a->resident == b->resident ?
		       strcmp(a->name, b->name) :
		       WSET_ORDER(b->resident, a->resident);
}

GArray *wset_referenced_log_sum(const struct wset_referenced_log *log)
{
	GArray *rows = wset_referenced_new();
	struct history *history;
	GHashTableIter iter;
	void *name;

	g_hash_table_iter_init(&iter, log->histories);
	while (g_hash_table_iter_next(&iter, &name, (void **)&history)) {
		struct wset_referenced row = { .name = g_strdup(name),
					       .resident = history->peak };

		for (unsigned int k = 0; k < WSET_LEVEL_TOTAL; k++) {
			row.levels |= log->windows[k] ? 1U << k : 0;
			if (history->touched[k])
				row.touched[k] =
					median(history->touched[k],
					       MIN(log->windows[k], KEPT));
		}
		g_array_append_val(rows, row);
	}
	g_array_sort(rows, most_resident_first);
	return rows;
}
