/* SPDX-License-Identifier: GPL-2.0 */
/* A recording's files at every level, as text, JSON and the page all show them. */
#ifndef WSET_CLI_REPORT_FILES_H
#define WSET_CLI_REPORT_FILES_H

#include "cli/render/format.h"
#include "cli/report/section.h"
#include "lib/attribution/file_table.h"

struct file_list {
	const struct wset_recording *recording;
	struct wset_catalog *catalog;
	/* NULL for a level that is not asked for, or has no regular window. */
	struct wset_file_table *tables[WSET_LEVELS];
	const struct wset_file_table *total;
	GPtrArray *rows; /* the total's, largest first */
	size_t shown; /* at most all of those */
};

/*
 * Only the first @shown rows are in every table. Complains and returns false, with
 * nothing to release, if there is no list.
 */
bool file_list_load(struct file_list *list, const struct view *view,
		    size_t shown);
/* To one that has only the total. @levels is a mask. */
void file_list_add_levels(struct file_list *list, unsigned int levels);
void file_list_release(struct file_list *list);

/* What it says after a file's path, such as "deleted"; or NULL. For g_free(). */
char *file_remark(const struct wset_entry *entry);
/* Why the page cache of @recording is not seen, or may be low; or NULL. */
const char *file_blind_spot(const struct wset_recording *recording);

void text_files(FILE *out, const struct file_list *list);
json_t *json_of_files(const struct file_list *list);

#endif /* WSET_CLI_REPORT_FILES_H */
