/* SPDX-License-Identifier: GPL-2.0 */
/* A comparison in words, in columns, in Markdown and in JSON. */
#ifndef WSET_CLI_DIFF_RENDER_H
#define WSET_CLI_DIFF_RENDER_H

#include "cli/diff/comparison.h"
#include "cli/render/format.h"

const char *format_verdict(enum wset_verdict verdict);
/* "+12.5%", or "" if A is 0 or a side is not known. */
struct label format_change(const struct wset_change *change);
/* Always HIST_COLUMNS wide, or else empty. */
struct label format_hist(const struct wset_hist *hist);
#define HIST_COLUMNS 16

struct label format_amount(double amount, enum table_unit unit);
/* The same after its mark, or "-". */
struct label format_side(const struct wset_pair_side *side, double mean,
			 enum table_unit unit);
/* "from 20% to 100% of the run", or "" for all of it. */
struct label format_phase(struct wset_phase phase);
const char *level_unit_name(enum table_id id);
bool pair_stands_out(const struct wset_pair *pair);

/* For g_free(). */
char *table_title(const struct comparison *comparison, enum table_id id);

void text_comparison(FILE *out, const struct comparison *comparison, bool hist,
		     bool all_rows);
void markdown_comparison(FILE *out, const struct comparison *comparison);
json_t *json_of_comparison(const struct comparison *comparison, bool hist);

#endif /* WSET_CLI_DIFF_RENDER_H */
