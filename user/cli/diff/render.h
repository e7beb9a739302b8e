/* SPDX-License-Identifier: GPL-2.0 */
/* A comparison in words, in columns and in JSON. */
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

/* "+9.8% (20 ms), +10.0% (total)": those of @pairs with @verdict. For g_free(). */
char *list_changes(const GPtrArray *pairs, enum wset_verdict verdict);

/* For g_free(). */
char *table_title(const struct comparison *comparison, enum table_id id);

void text_comparison(FILE *out, const struct comparison *comparison, bool hist,
		     bool all_rows);
json_t *json_of_comparison(const struct comparison *comparison, bool hist);

#endif /* WSET_CLI_DIFF_RENDER_H */
