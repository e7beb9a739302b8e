// SPDX-License-Identifier: GPL-2.0
/* The table of report --files. */
#include "cli/report/files.h"
#include "cli/report/tables.h"

/* @whole is the file's row in the total. */
static struct label format_cell(const struct wset_file_table *table,
				const struct wset_file_row *whole,
				enum wset_file_figure figure)
{
	const struct wset_file_row *row =
		wset_file_table_find(table, whole->entry);
	struct wset_file_trust trust = wset_file_trust(table, whole, figure);

	if (figure > WSET_FILE_MAPPED && !table->sees_cache)
		return format_label("-");
	return format_label(
		"%s%s",
		format_mark(trust.kind,
			    trust.may_be_low ? WSET_SAMPLE_INCOMPLETE : 0),
		format_units(row->median[figure], WSET_UNIT_PAGES).text);
}

static void print_figures(FILE *out, const struct file_list *list,
			  const struct wset_file_row *whole,
			  enum wset_file_figure figure)
{
	const struct wset_file *file = whole->entry ? &whole->entry->file :
						      NULL;

	fprintf(out, TABLE_CELL,
		!file	   ? "" :
		file->size ? format_bytes(file->size).text :
			     "-");
	for (unsigned int k = 0; k < WSET_LEVELS; k++)
		if (list->tables[k])
			fprintf(out, TABLE_CELL,
				format_cell(list->tables[k], whole, figure)
					.text);
	fprintf(out, TABLE_CELL "  ",
		figure == WSET_FILE_TOUCHED ?
			format_cell(list->total, whole, WSET_FILE_WRITTEN).text :
			"");
}

static void print_file(FILE *out, const struct file_list *list,
		       const struct wset_file_row *whole)
{
	g_autofree char *remark = file_remark(whole->entry);
	const char *path = whole->entry->file.path;

	print_figures(out, list, whole, WSET_FILE_TOUCHED);
	print_escaped(out, *path ? path : "[name lost]");
	if (remark) {
		fputs(" (", out);
		print_escaped(out, remark);
		fputc(')', out);
	}
	fputc('\n', out);
}

/* Medians do not add up, so the rest has only a total. */
static void print_rest(FILE *out, const struct file_list *list)
{
	struct wset_file_table rest = *list->total;

	rest.all = (struct wset_file_row){ .huge = list->total->all.huge };
	for (size_t i = list->shown; i < list->rows->len; i++) {
		const struct wset_file_row *row = list->rows->pdata[i];

		for (int figure = 0; figure < WSET_FILE_FIGURES; figure++)
			rest.all.median[figure] += row->median[figure];
	}
	for (unsigned int k = 0; k < WSET_LEVELS; k++)
		if (list->tables[k])
			fprintf(out, TABLE_CELL, "");
	fprintf(out, TABLE_CELL TABLE_CELL "  %zu more (see --top)\n",
		format_cell(&rest, &rest.all, WSET_FILE_TOUCHED).text,
		format_cell(&rest, &rest.all, WSET_FILE_WRITTEN).text,
		list->rows->len - list->shown);
}

static void print_heading(FILE *out, const struct file_list *list)
{
	fprintf(out,
		"Files: bytes touched in the median window, %s\n" TABLE_CELL,
		list->total->sees_cache ? "mapped or read" :
					  "through mappings only",
		"SIZE");
	for (unsigned int k = 0; k < WSET_LEVELS; k++)
		if (list->tables[k])
			fprintf(out, TABLE_CELL,
				format_window(&list->recording->report.target,
					      k)
					.text);
	fprintf(out, TABLE_CELL "  FILE\n", "WRITTEN");
}

static void print_sums(FILE *out, const struct file_list *list)
{
	static const char *const names[] = {
		[WSET_FILE_TOUCHED] = "in all",
		[WSET_FILE_MAPPED] = "  mapped",
		[WSET_FILE_CACHE] = "  only read: the page cache",
	};

	for (size_t figure = 0; figure < G_N_ELEMENTS(names); figure++) {
		print_figures(out, list, &list->total->all, figure);
		fprintf(out, "%s\n", names[figure]);
	}
}

static void print_notes(FILE *out, const struct file_list *list)
{
	const char *why = file_blind_spot(list->recording);
	bool sampled = false, lost = false, missed = false;
	g_autofree char *blind = NULL;

	for (unsigned int k = 0; k < WSET_LEVELS; k++) {
		const struct wset_file_table *table = list->tables[k];

		if (!table)
			continue;
		sampled |= table->mapped_windows < table->windows;
		missed |= table->widened || table->mapped_may_be_low;
		lost |= table->sees_cache && table->cache_may_be_low;
	}
	fputc('\n', out);
	if (list->total->sees_cache)
		fputs("WRITTEN is what was only written, in the whole recording.\n",
		      out);
	if (why || lost) {
		blind = g_strdup_printf(
			list->total->sees_cache ?
				">~ What is read may be more: %s." :
				"What is read or written is not seen: %s.",
			why ?: "some of its ranges were lost, or left out by --thin");
		print_wrapped(out, blind);
	}
	if (sampled)
		print_wrapped(
			out,
			"~ and >~ mapped: some windows were sampled to fit the budget, or lack ranges. Record with --exact.");
	else if (missed)
		fputs("~ and >~ mapped: some accesses were missed, so it may be more.\n",
		      out);
	if (list->total->all.huge)
		fputs("<= mapped: a huge page has one accessed bit, so all of it counts.\n",
		      out);
}

void text_files(FILE *out, const struct file_list *list)
{
	print_heading(out, list);
	for (size_t i = 0; i < list->shown; i++)
		print_file(out, list, list->rows->pdata[i]);
	if (list->shown < list->rows->len)
		print_rest(out, list);
	print_sums(out, list);
	print_notes(out, list);
}
