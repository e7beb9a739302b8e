/* SPDX-License-Identifier: GPL-2.0 */
/* What a report's tables share: a row for each level, cells, and one legend. */
#ifndef WSET_CLI_RENDER_TABLE_H
#define WSET_CLI_RENDER_TABLE_H

#include "lib/levels/answer.h"
#include "cli/render/format.h"

/* Each cell begins with a blank, so that even a full one stands apart. */
#define LABEL_CELLS "%5s %*s"
#define CELL " %10s" /* "<=1023 KiB" */
#define CELL_COLUMNS 11

/* Remembers which marks were printed, so that only those are explained. */
struct table {
	FILE *out;
	const struct wset_report *report;
	const struct wset_answer *answer;
	bool verbose;
	int window_columns;
	bool estimate, bound, lower_bound, may_be_low, may_be_high, irregular;
};

struct table table_new(FILE *out, const struct wset_report *report);
/* A level whose one window is the whole run would only repeat the total. */
bool table_has_row(const struct table *table, unsigned int level);
void table_begin_row(const struct table *table, unsigned int level);
void table_size(struct table *table, const char *mark, uint64_t count,
		enum wset_unit unit);
void table_legend(const struct table *table);

#endif /* WSET_CLI_RENDER_TABLE_H */
