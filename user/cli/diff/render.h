/* SPDX-License-Identifier: GPL-2.0 */
/* A comparison in words, in columns, in Markdown and in JSON. */
#ifndef WSET_CLI_DIFF_RENDER_H
#define WSET_CLI_DIFF_RENDER_H

#include "cli/diff/comparison.h"
#include "cli/render/format.h"

/* Of A's figure: a change of so much matters, even if it may be noise. */
#define NOTABLE_PART 0.1

/* As JSON has it. */
const char *format_verdict(enum wset_verdict verdict);
/* Within noise, but by a margin that could hide a notable change. */
bool pair_is_too_noisy(const struct wset_pair *pair);
/* For people, who take "within noise" for no change. */
const char *pair_verdict(const struct wset_pair *pair);
/* "+12.5%", or "" if A is 0 or a side is not known. */
struct label format_change(const struct wset_change *change);
/* Always HIST_COLUMNS wide, or else empty. */
struct label format_hist(const struct wset_hist *hist);
#define HIST_COLUMNS 16

struct label format_amount(double amount, enum table_unit unit);
const char *side_mark(const struct wset_pair_side *side);
/* The same after that mark, or "-". */
struct label format_side(const struct wset_pair_side *side, double mean,
			 enum table_unit unit);
struct label format_difference(const struct wset_pair *pair,
			       enum table_unit unit);
/* "Needs in 1.28 s", for one that the findings have a figure of. */
struct label format_subject(const struct comparison *comparison,
			    enum subject subject);
/* "from 20% to 100% of the run", or "" for all of it. */
struct label format_phase(struct wset_phase phase);
const char *level_unit_name(enum table_id id);
bool pair_stands_out(const struct wset_pair *pair);

/* These four are for g_free(). */
char *table_title(const struct comparison *comparison, enum table_id id);
/* With its source, and unescaped. A stack has all its callers if @whole. */
char *row_name(const struct wset_pair *pair, enum table_id id, bool whole);
/* As print_escaped() writes it. */
char *escaped_line(const char *text);
/* With "..." at its end, if it has more @letters. */
char *cut_text(const char *text, size_t letters);

/* Some of the rows of one table: those that changed most. */
struct change_list {
	char *title;
	enum table_id id; /* whose unit and names they have */
	GPtrArray *pairs;
	bool are_owners; /* they divide up a finding's change */
};

/* An array of them, none empty: the findings' owners, and what else changed. */
GArray *change_lists(const struct comparison *comparison);

enum detail {
	DETAIL_SCREEN,
	DETAIL_TABLES, /* with their first rows, and every note */
	DETAIL_ALL,
};

void text_comparison(FILE *out, const struct comparison *comparison,
		     enum detail detail, bool hist);
void text_tables(FILE *out, const struct comparison *comparison, bool hist,
		 bool all_rows);
void markdown_comparison(FILE *out, const struct comparison *comparison);
json_t *json_of_comparison(const struct comparison *comparison, bool hist);

#endif /* WSET_CLI_DIFF_RENDER_H */
