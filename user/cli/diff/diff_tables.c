// SPDX-License-Identifier: GPL-2.0
/* All of a comparison's tables, in columns. */
#include <math.h>

#include "cli/diff/render.h"

#define SHOWN_ROWS 12

static void print_cells(FILE *out, const char *const cells[6], const char *hist)
{
	fprintf(out, "%6s %10s %10s %10s %7s  %-15s ", cells[0], cells[1],
		cells[2], cells[3], cells[4], cells[5]);
	if (hist)
		fprintf(out, "%s%*s  ", hist,
			HIST_COLUMNS - (int)g_utf8_strlen(hist, -1), "");
}

static void print_figures(FILE *out, const struct wset_pair *pair,
			  enum table_unit unit, bool hist)
{
	const struct wset_change *change = &pair->change;
	struct label share = format_label("%.1f%%", 100 * pair->share);
	struct label a = format_side(&pair->sides[WSET_A], change->a, unit);
	struct label b = format_side(&pair->sides[WSET_B], change->b, unit);
	struct label difference = format_difference(pair, unit);
	struct label percent = format_change(change);
	struct label noise = format_hist(&pair->hist);
	const char *const cells[] = {
		isnan(pair->share) ? "" : share.text,
		a.text,
		b.text,
		difference.text,
		percent.text,
		pair_verdict(pair),
	};

	print_cells(out, cells, hist ? noise.text : NULL);
}

/* They come last. */
static size_t count_unproven(const GPtrArray *pairs)
{
	size_t count = 0;

	for (size_t i = 0; i < pairs->len; i++)
		count += ((const struct wset_pair *)pairs->pdata[i])->unproven;
	return count;
}

static void print_table(FILE *out, const struct comparison *comparison,
			enum table_id id, bool hist, bool all_rows)
{
	g_autofree char *title = table_title(comparison, id);
	static const char *const headings[] = { "share", "A",	   "B",
						"B - A", "change", "verdict" };
	const GPtrArray *pairs = comparison->tables[id]->pairs;
	const struct table_form *form = &table_forms[id];
	size_t unproven = count_unproven(pairs), count = pairs->len - unproven;
	size_t shown = all_rows || id <= TABLE_LINES ? count :
						       MIN(count, SHOWN_ROWS);

	fprintf(out, "\n%s\n", title);
	print_cells(out, headings, hist ? "noise" : NULL);
	fprintf(out, "%s\n", form->name_heading);
	for (size_t i = 0; i < shown; i++) {
		g_autofree char *name = row_name(pairs->pdata[i], id, all_rows);

		print_figures(out, pairs->pdata[i], form->unit, hist);
		print_escaped(out, name);
		fputc('\n', out);
	}
	if (shown < count)
		fprintf(out, "  and %zu more; --all shows them\n",
			count - shown);
	if (unproven)
		fprintf(out,
			"  and %zu smaller than a page, of which only hints could tell\n",
			unproven);
}

void text_tables(FILE *out, const struct comparison *comparison, bool hist,
		 bool all_rows)
{
	for (int id = 0; id < TABLES; id++)
		if (comparison->tables[id] &&
		    comparison->tables[id]->pairs->len)
			print_table(out, comparison, id, hist, all_rows);
}
