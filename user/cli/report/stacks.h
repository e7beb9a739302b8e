/* SPDX-License-Identifier: GPL-2.0 */
/* The renderers of a table of stacks. */
#ifndef WSET_CLI_REPORT_STACKS_H
#define WSET_CLI_REPORT_STACKS_H

#include "cli/report/tables.h"

/* As many callers as there are, and none of them folded. */
#define STACKS_ALL_FRAMES UINT32_MAX

struct stacks {
	const struct view *view;
	struct wset_owners owners;
	struct wset_table *table;
	size_t figure; /* WSET_USAGE() of what the rows are ranked by */
	uint32_t callers; /* in the text of a row, from the one that names it */
};

/* NULL if the recording is malformed. */
struct stacks *stacks_new(const struct view *view);
/* Leaves it with its view for the section to print, or else frees it. */
void stacks_keep(struct stacks *stacks);

void stacks_print_text(FILE *out, const struct stacks *stacks);
void stacks_print_folded(FILE *out, const struct stacks *stacks);
void stacks_print_pprof(FILE *out, const struct stacks *stacks);

#endif /* WSET_CLI_REPORT_STACKS_H */
