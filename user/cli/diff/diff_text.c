// SPDX-License-Identifier: GPL-2.0
/* A comparison's tables, in columns. */
#include <math.h>
#include <string.h>

#include "cli/diff/render.h"
#include "lib/symbols/symbols.h"

#define SHOWN_ROWS 12
#define SHOWN_CALLERS 3

static struct label format_difference(double difference, enum table_unit unit)
{
	if (isnan(difference))
		return format_label("-");
	if (fabs(difference) < 0.5)
		return format_label("0");
	return format_label("%c%s", difference > 0 ? '+' : '-',
			    format_amount(fabs(difference), unit).text);
}

/* A stack reads from its site outwards, since that end tells stacks apart. */
static void print_stack(FILE *out, const struct wset_pair *pair, bool whole)
{
	g_auto(GStrv) frames = g_strsplit(pair->name, ";", 0);
	size_t site = g_strv_length(frames), shown = 0;

	for (size_t i = 0; frames[i]; i++)
		if (!g_strcmp0(frames[i], pair->source.symbol))
			site = i + 1;
	while (site > 0 && (whole || shown <= SHOWN_CALLERS)) {
		fputs(shown++ ? " < " : "", out);
		print_escaped(out, frames[--site]);
	}
	fputs(site ? " < ..." : "", out);
}

static void print_source(FILE *out, const struct wset_pair *pair)
{
	const struct wset_source *source = &pair->source;

	if (source->file) {
		fputs("  ", out);
		print_escaped(out, wset_base_name(source->file));
		if (source->first_line)
			fprintf(out, ":%u", source->first_line);
		if (source->last_line > source->first_line)
			fprintf(out, "-%u", source->last_line);
	}
	if (source->object &&
	    !strstr(pair->name, wset_base_name(source->object))) {
		fputs("  in ", out);
		print_escaped(out, wset_base_name(source->object));
	}
}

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
	struct label difference =
		format_difference(change->b - change->a, unit);
	struct label percent = format_change(change);
	struct label noise = format_hist(&pair->hist);
	const char *const cells[] = {
		isnan(pair->share) ? "" : share.text,
		a.text,
		b.text,
		difference.text,
		percent.text,
		format_verdict(change->verdict),
	};

	print_cells(out, cells, hist ? noise.text : NULL);
}

static void print_table(FILE *out, const struct comparison *comparison,
			enum table_id id, bool hist, bool all_rows)
{
	g_autofree char *title = table_title(comparison, id);
	static const char *const headings[] = { "share", "A",	   "B",
						"B - A", "change", "verdict" };
	const GPtrArray *pairs = comparison->tables[id]->pairs;
	const struct table_form *form = &table_forms[id];
	size_t shown = all_rows || id <= TABLE_LINES ?
			       pairs->len :
			       MIN(pairs->len, SHOWN_ROWS);

	fprintf(out, "\n%s\n", title);
	print_cells(out, headings, hist ? "noise" : NULL);
	fprintf(out, "%s\n", form->name_heading);
	for (size_t i = 0; i < shown; i++) {
		const struct wset_pair *pair = pairs->pdata[i];

		print_figures(out, pair, form->unit, hist);
		if (id == TABLE_STACKS || id == TABLE_ALLOCATED)
			print_stack(out, pair, all_rows);
		else
			print_escaped(out, pair->name);
		print_source(out, pair);
		fputc('\n', out);
	}
	if (shown < pairs->len)
		fprintf(out, "  and %zu more; --all shows them\n",
			pairs->len - shown);
}

static void print_sentences(FILE *out, const GPtrArray *sentences)
{
	fputs(sentences->len ? "\n" : "", out);
	for (size_t i = 0; i < sentences->len; i++)
		print_sentence(out, sentences->pdata[i]);
}

void text_comparison(FILE *out, const struct comparison *comparison, bool hist,
		     bool all_rows)
{
	for (int side = 0; side < WSET_SIDES; side++) {
		const struct run *first = comparison_first(comparison, side);

		fprintf(out, "%c: ", "AB"[side]);
		print_escaped(out, first->path);
		fprintf(out, ", %s of ",
			format_count(comparison->counts[side], "run").text);
		print_escaped(out, first->recording->info.command);
		fputc('\n', out);
	}
	print_sentences(out, comparison->gate.sentences);
	print_sentences(out, comparison->summary);
	for (int id = 0; id < TABLES; id++)
		if (comparison->tables[id] &&
		    comparison->tables[id]->pairs->len)
			print_table(out, comparison, id, hist, all_rows);
	print_sentences(out, comparison->notes);
}
