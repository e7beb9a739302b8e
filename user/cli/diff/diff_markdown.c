// SPDX-License-Identifier: GPL-2.0
/* A comparison as a short comment for a pull request. */
#include <math.h>
#include <string.h>

#include "cli/diff/render.h"

#define SHOWN_OWNERS 5
#define LONGEST_NAME 100

/* In a span of code, a name is no link, mention, image or tag. */
static void print_code(FILE *out, const char *text, bool in_table)
{
	g_autofree char *line = escaped_line(text);
	g_autofree char *cut = cut_text(line, LONGEST_NAME);

	fputs("` ", out);
	for (const char *at = cut; *at; at++)
		if (*at == '`' || (*at == '|' && in_table))
			fprintf(out, "\\%03o", *at);
		else
			fputc(*at, out);
	fputs(" `", out);
}

/* Our own words need no escaping, so any word that does is part of a name. */
static void print_word(FILE *out, const char *word)
{
	size_t length = strlen(word);
	g_autofree char *name = NULL;

	if (g_regex_match_simple(
		    "^(?!.*www\\.)[-+(']*[A-Za-z0-9.'%-]*[):;,.]*\\z", word,
		    G_REGEX_RAW, 0)) {
		fputs(word, out);
		return;
	}
	length -= word[length - 1] == '.' || word[length - 1] == ',';
	name = g_strndup(word, length);
	print_code(out, name, false);
	fputs(word + length, out);
}

static void print_prose(FILE *out, const char *sentence)
{
	g_auto(GStrv) words = g_strsplit(sentence, " ", 0);

	for (char **word = words; *word; word++) {
		fputs(word > words ? " " : "", out);
		print_word(out, *word);
	}
	fputs("\n\n", out);
}

static void print_cells(FILE *out, const struct wset_pair *pair,
			enum table_unit unit)
{
	const struct wset_change *change = &pair->change;

	fprintf(out, " | %s | %s | %s | %s |",
		format_side(&pair->sides[WSET_A], change->a, unit).text,
		format_side(&pair->sides[WSET_B], change->b, unit).text,
		format_change(change).text, pair_verdict(pair));
}

static void print_ruling(FILE *out, const struct ruling *ruling)
{
	struct wset_change change;

	if (!ruling || !ruling->outcome) {
		fputs(" |", out);
		return;
	}
	fprintf(out, ruling->outcome == OUTCOME_FAILED ? " **%s**" : " %s",
		format_outcome(ruling->outcome));
	change =
		(struct wset_change){ .a = ruling->growth.means[WSET_A].value,
				      .b = ruling->growth.means[WSET_B].value };
	if (ruling->outcome != OUTCOME_PASSED &&
	    !wset_phase_is_whole(ruling->phase))
		fprintf(out, ": %s %s", format_change(&change).text,
			format_phase(ruling->phase).text);
	fputs(" |", out);
}

/* Whether it holds up the gate, and the same window in pages does not show that. */
static bool is_news(const struct gate *gate, const struct ruling *ruling)
{
	if (!ruling || ruling->outcome <= OUTCOME_PASSED)
		return false;
	for (size_t i = 0; i < gate->rulings->len; i++) {
		const struct ruling *other =
			&g_array_index(gate->rulings, struct ruling, i);

		if (other->table == TABLE_PAGES &&
		    other->pair->window == ruling->pair->window)
			return other->outcome < ruling->outcome;
	}
	return true;
}

/* Every window in pages; in other units the total, and what is news. */
static void print_levels(FILE *out, const struct comparison *comparison,
			 enum table_id id)
{
	const struct wset_pairing *table = comparison->tables[id];

	for (size_t i = 0; table && i < table->pairs->len; i++) {
		const struct wset_pair *pair = table->pairs->pdata[i];
		const struct ruling *ruling =
			gate_ruling(&comparison->gate, pair);

		if (id != TABLE_PAGES && !isinf(pair->window) &&
		    !is_news(&comparison->gate, ruling))
			continue;
		fprintf(out, "| %s, in %s", pair->name, level_unit_name(id));
		print_cells(out, pair, UNIT_BYTES);
		if (comparison->gate.asked)
			print_ruling(out, ruling);
		fputc('\n', out);
	}
}

static void print_figures(FILE *out, const struct comparison *comparison)
{
	fputs("| | A | B | Change | Verdict |\n|---|--:|--:|--:|---|\n", out);
	for (enum subject subject = 0; subject < SUBJECTS; subject++) {
		const struct wset_pair *pair =
			comparison->findings.figures[subject];

		if (!pair)
			continue;
		fprintf(out, "| %s", format_subject(comparison, subject).text);
		print_cells(out, pair,
			    subject == SUBJECT_TIME ? UNIT_NS : UNIT_BYTES);
		fputc('\n', out);
	}
}

static void print_list(FILE *out, const struct change_list *list)
{
	fprintf(out, "\n| %s | B - A |\n|---|--:|\n", list->title);
	for (size_t i = 0; i < MIN(list->pairs->len, SHOWN_OWNERS); i++) {
		const struct wset_pair *pair = list->pairs->pdata[i];
		g_autofree char *name = row_name(pair, list->id, false);

		fputs("| ", out);
		print_code(out, name, true);
		fprintf(out, " | %s |\n",
			format_difference(pair, table_forms[list->id].unit)
				.text);
	}
}

static void print_windows(FILE *out, const struct comparison *comparison)
{
	bool gated = comparison->gate.asked;

	if (!comparison->tables[TABLE_PAGES])
		return;
	fprintf(out,
		"\n| Window | A | B | Change | Verdict |%s\n|---|--:|--:|--:|---|%s\n",
		gated ? " Gate |" : "", gated ? "---|" : "");
	print_levels(out, comparison, TABLE_PAGES);
	print_levels(out, comparison, TABLE_SUM);
	print_levels(out, comparison, TABLE_LINES);
}

static void print_paragraphs(FILE *out, const GPtrArray *sentences, size_t from,
			     size_t to)
{
	for (size_t i = from; i < to; i++)
		print_prose(out, sentences->pdata[i]);
}

void markdown_comparison(FILE *out, const struct comparison *comparison)
{
	g_autoptr(GArray) lists = change_lists(comparison);
	const struct gate *gate = &comparison->gate;

	fprintf(out, "### Working set%s%s\n\n", gate->asked ? ": gate " : "",
		gate->asked ? format_outcome(gate->outcome) : "");
	print_paragraphs(out, gate->sentences, 0, gate->sentences->len);
	print_paragraphs(out, comparison->summary, 0, comparison->lead);
	print_figures(out, comparison);
	for (size_t i = 0; i < lists->len; i++)
		print_list(out, &g_array_index(lists, struct change_list, i));
	print_windows(out, comparison);
	fputc('\n', out);
	print_paragraphs(out, comparison->notes, 0, comparison->cautions);
	print_paragraphs(out, comparison->summary, comparison->lead,
			 comparison->summary->len);
	for (int side = 0; side < WSET_SIDES; side++) {
		fprintf(out, "%s%c: %s of ", side ? " " : "", "AB"[side],
			format_count(comparison->counts[side], "run").text);
		print_code(out,
			   comparison_first(comparison, side)
				   ->recording->info.command,
			   false);
		fputc('.', out);
	}
	fputc('\n', out);
}
