// SPDX-License-Identifier: GPL-2.0
/* Whose a finding is: its figure, over its own windows, divided among owners. */
#include <string.h>

#include "cli/diff/comparison.h"
#include "cli/report/tables.h"
#include "lib/attribution/file_table.h"
#include "lib/recording/referenced.h"

/* A site and so many callers make an owner: deeper stacks would split it up. */
#define OWNER_CALLERS 2

/* One run's part in one finding. */
struct share {
	struct wset_pairing *pairing;
	const struct run *run;
	const struct wset_recording *recording; /* the run's, or a part of it */
	enum subject subject;
	unsigned int level;
};

static size_t figure_of(enum subject subject)
{
	if (subject == SUBJECT_COLD)
		return WSET_USAGE(resident_cold);
	if (subject == SUBJECT_HOLDS)
		return WSET_USAGE(resident);
	return subject == SUBJECT_LINES ? WSET_USAGE(lines) :
					  WSET_USAGE(touched);
}

static struct wset_pair *add(const struct share *share, const char *name,
			     double bytes)
{
	const struct run *run = share->run;
	struct wset_pair *pair =
		wset_pairing_row(share->pairing, run->side, name, name);

	wset_pair_add(pair, run->side, run->number, bytes);
	return pair;
}

/* "load < main". For g_free(). */
static char *name_of(const struct wset_row *row)
{
	size_t site = wset_row_site(row);
	GString *name = g_string_new(NULL);

	if (!row->depth)
		g_string_append(name, wset_row_short_name(row));
	for (size_t i = site; i < MIN(row->depth, site + 1 + OWNER_CALLERS);
	     i++) {
		if (i > site && !*row->frames[i]->function)
			break;
		g_string_append(name, i > site ? " < " : "");
		wset_frame_append_name(name, row->frames[i]);
		if (!strcmp(row->frames[i]->function, "main"))
			break;
	}
	return g_string_free(name, false);
}

static double bytes_of(const struct share *share, const struct wset_row *row)
{
	return (double)wset_row_figure(row, figure_of(share->subject));
}

/* Report names single stacks, so a sum of several must say that it is one. */
static void count_stack(GHashTable *counts, struct wset_pair *pair)
{
	unsigned int count =
		GPOINTER_TO_UINT(g_hash_table_lookup(counts, pair)) + 1;

	g_hash_table_insert(counts, pair, GUINT_TO_POINTER(count));
	pair->stacks = MAX(pair->stacks, count);
}

static void add_rows(const struct share *share, const struct wset_table *table)
{
	g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);

	for (size_t i = 0; i < table->rows->len; i++) {
		g_autofree char *name = name_of(table->rows->pdata[i]);
		const struct wset_row *row = table->rows->pdata[i];
		struct wset_source source = source_of_row(row);
		struct wset_pair *pair = add(share, name, bytes_of(share, row));

		if (!row->depth)
			continue;
		wset_pairing_locate(share->pairing, pair, share->run->side,
				    &source);
		if (bytes_of(share, row) > 0)
			count_stack(counts, pair);
	}
}

/* Takes each variable of a page or more out of its object's row. */
static void add_variables(const struct share *share,
			  const struct wset_owners *owners)
{
	struct wset_table *table = wset_table_of_globals(owners, share->level);

	for (size_t i = 0; i < table->rows->len; i++) {
		const struct wset_row *row = table->rows->pdata[i];
		struct wset_source source = source_of_row(row);

		if (row->size < WSET_PAGE_SIZE)
			continue;
		add(share, wset_base_name(row->object), -bytes_of(share, row));
		wset_pairing_locate(share->pairing,
				    add(share, row->symbol,
					bytes_of(share, row)),
				    share->run->side, &source);
	}
	wset_table_free(table);
}

/* False if the windows have no owners. */
static bool add_mapped(const struct share *share,
		       const struct wset_owners *owners, bool stacks)
{
	struct wset_table *table =
		stacks ? wset_table_of_stacks(owners, share->level) :
			 wset_table_of_mappings(owners, share->level);
	bool known = table->windows->len;

	add_rows(share, table);
	wset_table_free(table);
	/* The stacks of faults own the variables' pages too. */
	if (owners->heap.origin != WSET_HEAP_FAULTS)
		add_variables(share, owners);
	return known;
}

static bool add_files(const struct share *share)
{
	struct wset_catalog *catalog = wset_catalog_new(share->recording);
	struct wset_file_table *table = wset_file_table_new(
		share->recording, catalog, share->level, NULL);
	bool known = table->windows;

	for (size_t i = 0; i < table->rows->len; i++) {
		const struct wset_file_row *row =
			&g_array_index(table->rows, struct wset_file_row, i);
		g_autofree char *name =
			g_strconcat("the page cache of ",
				    wset_base_name(file_row_path(row)), NULL);

		add(share, name,
		    WSET_PAGE_SIZE * (double)row->median[WSET_FILE_CACHE]);
	}
	wset_file_table_free(table);
	wset_catalog_free(catalog);
	return known;
}

/* The proc engine has sizes by mapping, but only as medians of the whole run. */
static bool add_referenced(const struct share *share)
{
	g_autoptr(GArray) rows = wset_referenced_load(share->recording);

	if (!rows || share->run->recording->narrowed ||
	    share->level == WSET_LEVEL_TOTAL ||
	    figure_of(share->subject) != WSET_USAGE(touched))
		return false;
	for (size_t i = 0; i < rows->len; i++) {
		const struct wset_referenced *row =
			&g_array_index(rows, struct wset_referenced, i);

		add(share, wset_base_name(row->name),
		    WSET_PAGE_SIZE * (double)row->touched[share->level]);
	}
	return true;
}

static bool add_share(const struct comparison *comparison,
		      const struct share *share,
		      const struct wset_owners *owners)
{
	struct wset_owners of_part = *owners;

	of_part.recording = share->recording;
	if (comparison_is_by_proc(comparison))
		return add_referenced(share);
	if (share->subject == SUBJECT_CACHE)
		return add_files(share);
	if (share->subject == SUBJECT_NEEDS && comparison->tables[TABLE_CACHE])
		add_files(share);
	return add_mapped(share, &of_part, comparison->tables[TABLE_ALLOCATED]);
}

static void add_run(const struct comparison *comparison,
		    struct finding *finding, const struct run *run,
		    const struct wset_owners *owners)
{
	int level =
		run_level(comparison, run, finding->pair->sides[WSET_A].level);
	struct view view = { run->recording, .answer = run->answer };
	struct share share = { finding->owners, run, NULL, finding->subject,
			       MAX(level, 0) };

	if (finding->subject <= SUBJECT_COLD)
		view = report_steady_view(&view);
	share.recording = view.recording;
	if (level < 0 || !add_share(comparison, &share, owners)) {
		wset_pairing_free(finding->owners);
		finding->owners = NULL;
	}
	report_view_release(&view);
}

bool findings_attribute(struct comparison *comparison)
{
	struct finding *first = comparison->findings.largest;
	struct finding *end = first + comparison->findings.count;

	if (first == end)
		return true;
	for (struct finding *finding = first; finding < end; finding++)
		if (finding->subject != SUBJECT_PEAK)
			finding->owners =
				comparison_pairing(comparison, WSET_PAGE_SIZE);
	for_each_run(run, comparison) {
		struct view view = { run->recording, .path = run->path };
		struct wset_owners owners;

		if (!table_owners(&owners, &view,
				  comparison->tables[TABLE_ALLOCATED]))
			return false;
		for (struct finding *finding = first; finding < end; finding++)
			if (finding->owners)
				add_run(comparison, finding, run, &owners);
		wset_owners_release(&owners);
	}
	for (struct finding *finding = first; finding < end; finding++)
		if (finding->owners)
			comparison_finish(comparison, finding->owners);
	return true;
}
