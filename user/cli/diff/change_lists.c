// SPDX-License-Identifier: GPL-2.0
/* Which rows of a comparison's long tables are worth a place on one screen. */
#include <math.h>

#include "cli/diff/render.h"
#include "lib/util.h"

/* As a part of the finding's change, or of all that the table has. */
#define LEAST_PART 0.02

static void clear_list(void *data)
{
	struct change_list *list = data;

	g_free(list->title);
	g_ptr_array_unref(list->pairs);
}

static int largest_first(const void *left, const void *right)
{
	double x =
		fabs(pair_difference(*(const struct wset_pair *const *)left));
	double y =
		fabs(pair_difference(*(const struct wset_pair *const *)right));

	return WSET_ORDER(y, x);
}

/* Takes @list's title, with the rows of @table that changed by over @least. */
static void add_list(GArray *lists, struct change_list list,
		     const struct wset_pairing *table, double least)
{
	list.pairs = g_ptr_array_new();
	for (size_t i = 0; i < table->pairs->len; i++) {
		struct wset_pair *pair = table->pairs->pdata[i];

		if (pair->change.verdict != WSET_WITHIN_NOISE &&
		    fabs(pair_difference(pair)) > fmax(least, pair->resolution))
			g_ptr_array_add(list.pairs, pair);
	}
	g_ptr_array_sort(list.pairs, largest_first);
	if (list.pairs->len)
		g_array_append_val(lists, list);
	else
		clear_list(&list);
}

static void add_table(GArray *lists, const struct comparison *comparison,
		      enum table_id id)
{
	const struct wset_pairing *table = comparison->tables[id];
	double sum = 0;

	if (!table)
		return;
	for (size_t i = 0; i < table->pairs->len; i++) {
		const struct wset_pair *pair = table->pairs->pdata[i];

		sum += fmax(pair->change.a, pair->change.b);
	}
	add_list(lists,
		 (struct change_list){ table_title(comparison, id), .id = id },
		 table, LEAST_PART * sum);
}

static void add_owners(GArray *lists, const struct comparison *comparison,
		       const struct finding *finding)
{
	char *title =
		g_strconcat(format_subject(comparison, finding->subject).text,
			    ", by owner", NULL);

	add_list(lists,
		 (struct change_list){ title, TABLE_MAPS, .are_owners = true },
		 finding->owners,
		 LEAST_PART * fabs(pair_difference(finding->pair)));
}

GArray *change_lists(const struct comparison *comparison)
{
	GArray *lists = g_array_new(false, false, sizeof(struct change_list));
	const struct findings *findings = &comparison->findings;
	bool has_stacks = comparison->tables[TABLE_STACKS];

	g_array_set_clear_func(lists, clear_list);
	for (size_t i = 0; i < findings->count; i++)
		if (findings->largest[i].owners)
			add_owners(lists, comparison, &findings->largest[i]);
	/* Memory may just have changed hands. */
	if (!lists->len) {
		add_table(lists, comparison,
			  has_stacks ? TABLE_STACKS : TABLE_MAPS);
		add_table(lists, comparison, TABLE_FILES);
	}
	if (!has_stacks || !lists->len)
		add_table(lists, comparison, TABLE_ALLOCATED);
	add_table(lists, comparison, TABLE_FIELDS);
	add_table(lists, comparison, TABLE_SIZES);
	return lists;
}
