// SPDX-License-Identifier: GPL-2.0
/* A comparison as a short comment for a pull request. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/diff/render.h"
#include "cli/errors.h"

#define SHOWN_OWNERS 5
#define LONGEST_NAME 100

/* On one line, and free of control characters. For free(). */
static char *escaped(const char *text)
{
	char *line = NULL;
	size_t size;
	FILE *out = or_out_of_memory(open_memstream(&line, &size));

	print_escaped(out, text);
	fclose(out);
	return or_out_of_memory(line);
}

/* In a span of code, a name is no link, mention, image or tag. */
static void print_code(FILE *out, const char *text, bool in_table)
{
	g_autofree char *line = escaped(text);
	const char *at = line;

	fputs("` ", out);
	for (int shown = 0; *at && shown < LONGEST_NAME; at++) {
		if (*at == '`' || (*at == '|' && in_table))
			fprintf(out, "\\%03o", *at);
		else
			fputc(*at, out);
		shown += (at[1] & 0xc0) != 0x80;
	}
	fputs(*at ? "... `" : " `", out);
}

/* Our own words need no escaping, so any word that does is part of a path. */
static void print_prose(FILE *out, const char *sentence)
{
	g_auto(GStrv) words = g_strsplit(sentence, " ", 0);

	for (char **word = words; *word; word++) {
		fputs(word > words ? " " : "", out);
		if (g_regex_match_simple(
			    "^(?!.*www\\.)[-+(']*[A-Za-z0-9.'%-]*[):;,.]*\\z",
			    *word, G_REGEX_RAW, 0))
			fputs(*word, out);
		else
			print_code(out, *word, false);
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
		format_change(change).text, format_verdict(change->verdict));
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

static void print_owners(FILE *out, const struct comparison *comparison,
			 enum table_id id)
{
	const struct wset_pairing *table = comparison->tables[id];
	g_autofree char *title = table_title(comparison, id);

	for (size_t i = 0; table && i < MIN(table->pairs->len, SHOWN_OWNERS);
	     i++) {
		const struct wset_pair *pair = table->pairs->pdata[i];

		if (!pair_stands_out(pair))
			break;
		if (!i)
			fprintf(out,
				"\n| %s | A | B | Change | Verdict |\n|---|--:|--:|--:|---|\n",
				title);
		fputs("| ", out);
		print_code(out, pair->source.symbol ?: pair->name, true);
		print_cells(out, pair, UNIT_BYTES);
		fputc('\n', out);
	}
}

void markdown_comparison(FILE *out, const struct comparison *comparison)
{
	const struct gate *gate = &comparison->gate;

	fprintf(out, "### Working set%s%s\n\n", gate->asked ? ": gate " : "",
		gate->asked ? format_outcome(gate->outcome) : "");
	for (size_t i = 0; i < gate->sentences->len; i++)
		print_prose(out, gate->sentences->pdata[i]);
	if (comparison->tables[TABLE_PAGES])
		fprintf(out,
			"| Window | A | B | Change | Verdict |%s\n|---|--:|--:|--:|---|%s\n",
			gate->asked ? " Gate |" : "",
			gate->asked ? "---|" : "");
	else
		print_prose(out, comparison->summary->pdata[0]);
	print_levels(out, comparison, TABLE_PAGES);
	print_levels(out, comparison, TABLE_SUM);
	print_levels(out, comparison, TABLE_LINES);
	print_owners(out, comparison,
		     comparison->tables[TABLE_STACKS] ? TABLE_STACKS :
							TABLE_MAPS);
	print_owners(out, comparison, TABLE_FILES);
	for (int side = 0; side < WSET_SIDES; side++) {
		fprintf(out, "%s%c: %s of ", side ? " " : "\n", "AB"[side],
			format_count(comparison->counts[side], "run").text);
		print_code(out,
			   comparison_first(comparison, side)
				   ->recording->info.command,
			   false);
		fputc('.', out);
	}
	if (comparison->notes->len)
		fprintf(out, " `wsetctl diff` has %s on them.",
			format_count(comparison->notes->len, "note").text);
	fputc('\n', out);
}
