// SPDX-License-Identifier: GPL-2.0
/* A comparison on one screen: what changed most, the main figures, and whose. */
#include <stdlib.h>
#include <string.h>

#include "cli/diff/render.h"
#include "cli/errors.h"

/* A terminal of 24, less the prompt's. */
#define SCREEN_LINES 23
#define MOST_LIST_ROWS 5
#define LIST_HEAD_LINES 2
#define LIST_NAME_COLUMN 13
#define SUBJECT_COLUMNS 21
#define ROW "%-" G_STRINGIFY(SUBJECT_COLUMNS) "s %10s %10s %10s %8s  %s\n"

static void print_sentences(FILE *out, const GPtrArray *sentences, size_t from,
			    size_t to)
{
	for (size_t i = from; i < to; i++)
		print_sentence(out, sentences->pdata[i]);
}

/* Escaped, and cut to fit in so many @columns. */
static void print_line(FILE *out, const char *text, size_t columns)
{
	g_autofree char *line = escaped_line(text);
	g_autofree char *cut = cut_text(line, columns);

	fprintf(out, "%s\n", cut);
}

static void print_sides(FILE *out, const struct comparison *comparison,
			size_t columns)
{
	for (int side = 0; side < WSET_SIDES; side++) {
		const struct run *first = comparison_first(comparison, side);
		g_autofree char *line = g_strdup_printf(
			"%c: %s, %s of %s", "AB"[side], first -> path,
			format_count(comparison->counts[side], "run").text,
			first->recording->info.command);

		print_line(out, line, columns);
	}
}

static void print_figures(FILE *out, const struct comparison *comparison)
{
	fprintf(out, ROW, "", "A", "B", "B - A", "change", "verdict");
	for (enum subject subject = 0; subject < SUBJECTS; subject++) {
		const struct wset_pair *pair =
			comparison->findings.figures[subject];
		enum table_unit unit = subject == SUBJECT_TIME ? UNIT_NS :
								 UNIT_BYTES;
		struct label name;

		if (!pair)
			continue;
		name = format_subject(comparison, subject);
		if (strlen(name.text) > SUBJECT_COLUMNS) {
			fprintf(out, "%s\n", name.text);
			*name.text = '\0';
		}
		fprintf(out, ROW, name.text,
			format_side(&pair->sides[WSET_A], pair->change.a, unit)
				.text,
			format_side(&pair->sides[WSET_B], pair->change.b, unit)
				.text,
			format_difference(pair, unit).text,
			format_change(&pair->change).text, pair_verdict(pair));
	}
}

static void print_head(FILE *out, const struct comparison *comparison,
		       enum detail detail)
{
	const GPtrArray *gate = comparison->gate.sentences;

	print_sentences(out, gate, 0, gate->len);
	print_sentences(out, comparison->summary, 0, comparison->lead);
	fputc('\n', out);
	print_sides(out, comparison,
		    detail == DETAIL_SCREEN ? SCREEN_COLUMNS : SIZE_MAX);
	print_figures(out, comparison);
}

static void print_foot(FILE *out, const struct comparison *comparison,
		       enum detail detail)
{
	fputc('\n', out);
	print_sentences(out, comparison->notes, 0,
			detail == DETAIL_SCREEN ? comparison->cautions :
						  comparison->notes->len);
	print_sentences(out, comparison->summary, comparison->lead,
			comparison->summary->len);
	if (detail == DETAIL_SCREEN)
		fputs("--verbose adds every window and table, and --all every row.\n",
		      out);
}

/* What the head and the foot leave of the screen. */
static int spare_lines(const struct comparison *comparison)
{
	int spare = SCREEN_LINES;
	char *text = NULL;
	size_t size;
	FILE *out = or_out_of_memory(open_memstream(&text, &size));

	print_head(out, comparison, DETAIL_SCREEN);
	print_foot(out, comparison, DETAIL_SCREEN);
	fclose(out);
	for (const char *at = or_out_of_memory(text); *at; at++)
		spare -= *at == '\n';
	free(text);
	return spare;
}

static void print_list(FILE *out, const struct change_list *list, size_t rows,
		       size_t columns)
{
	fprintf(out, "\n%s", list->title);
	if (rows < list->pairs->len)
		fprintf(out, " (%zu of %u changes)", rows, list->pairs->len);
	fputc('\n', out);
	for (size_t i = 0; i < rows; i++) {
		const struct wset_pair *pair = list->pairs->pdata[i];
		g_autofree char *name = row_name(pair, list->id, false);

		fprintf(out, "%*s  ", LIST_NAME_COLUMN - 2,
			format_difference(pair, table_forms[list->id].unit)
				.text);
		print_line(out, name, columns - LIST_NAME_COLUMN);
	}
}

/* The lists take rows in turns. The first has one, even if there is no room. */
static void print_lists(FILE *out, const struct comparison *comparison,
			int spare, size_t columns)
{
	g_autoptr(GArray) array = change_lists(comparison);
	const struct change_list *lists = (void *)array->data;
	g_autofree size_t *rows = g_new0(size_t, array->len + 1);

	spare = MAX(spare, LIST_HEAD_LINES + 1);
	for (size_t turn = 0; turn < MOST_LIST_ROWS; turn++) {
		for (size_t i = 0; i < array->len; i++) {
			int cost = turn ? 1 : LIST_HEAD_LINES + 1;

			if (rows[i] < turn || turn >= lists[i].pairs->len ||
			    cost > spare)
				continue;
			spare -= cost;
			rows[i]++;
		}
	}
	for (size_t i = 0; i < array->len; i++)
		if (rows[i])
			print_list(out, &lists[i], rows[i], columns);
}

void text_comparison(FILE *out, const struct comparison *comparison,
		     enum detail detail, bool hist)
{
	print_head(out, comparison, detail);
	if (detail == DETAIL_SCREEN) {
		print_lists(out, comparison, spare_lines(comparison),
			    SCREEN_COLUMNS);
	} else {
		print_lists(out, comparison, INT_MAX, SIZE_MAX);
		text_tables(out, comparison, hist, detail == DETAIL_ALL);
	}
	print_foot(out, comparison, detail);
}
