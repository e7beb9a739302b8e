/* SPDX-License-Identifier: GPL-2.0 */
/* What the reports of mappings, variables and stacks have in common. */
#ifndef WSET_CLI_REPORT_TABLES_H
#define WSET_CLI_REPORT_TABLES_H

#include "cli/render/format.h"
#include "cli/report/section.h"
#include "lib/attribution/table.h"

/* Wide enough for "<=1023 KiB". The blank keeps a longer cell apart too. */
#define TABLE_CELL " %10s"

struct table_request {
	bool maps, stacks, cold, folded, pprof;
	uint32_t top; /* rows of text */
};

extern struct table_request table_request;

/* Complains and returns false, with nothing to release, if they are malformed. */
bool table_owners(struct wset_owners *owners, const struct view *view,
		  bool stacks);
/* For when wset_owners_load() has failed. */
void table_complain_of_owners(const struct view *view);
/* From --level, or else the default. */
unsigned int table_level(const struct view *view);
/* Complains and returns false if @table has no window. */
bool table_has_windows(const struct wset_table *table, const struct view *view);

/* What goes before a figure that is not exact. */
const char *table_mark(const struct wset_table *table,
		       const struct wset_usage *usage, size_t figure,
		       bool from_census);
/* A figure, with a mark before it unless it is exact. */
struct label table_cell(const struct wset_table *table,
			const struct wset_usage *usage, size_t figure,
			bool from_census);
struct label table_share(uint64_t part, uint64_t whole);
/* "per 320 ms window", or "in the whole recording". */
struct label table_period(const struct wset_table *table,
			  const struct view *view);
/* The same, with the level and the number of windows. */
struct label table_scope(const struct wset_table *table,
			 const struct view *view);

/* The sum of the rows from number @first on. It has no median or peak. */
struct wset_usage table_sum(const struct wset_table *table, size_t first);

/* Says which windows are left out. */
void table_print_omissions(FILE *out, const struct wset_table *table);
/* That, and what the marks mean. */
void table_print_notes(FILE *out, const struct wset_table *table);
void table_print_residence(FILE *out, const struct wset_table *table,
			   const struct view *view);

json_t *json_of_table(const struct wset_table *table, bool stacks);

#endif /* WSET_CLI_REPORT_TABLES_H */
