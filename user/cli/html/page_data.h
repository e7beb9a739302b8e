/* SPDX-License-Identifier: GPL-2.0 */
/* What the page's script draws from. page/types.d.ts has its shape. */
#ifndef WSET_CLI_HTML_PAGE_DATA_H
#define WSET_CLI_HTML_PAGE_DATA_H

#include "cli/report/section.h"
#include "lib/attribution/table.h"

/* A Run; or NULL, after a complaint. */
json_t *page_run(const struct view *view);

struct comparison;

/* A Comparison. */
json_t *page_comparison(const struct comparison *comparison, bool hist);

/* What a Run's parts are made from. They run side by side, and change none of it. */
struct page_source {
	const struct view *view;
	struct wset_owners owners;
	unsigned int levels; /* a mask of those whose owners are wanted */
};

/* Each adds its keys to @run, or complains and returns false. */
typedef bool page_part_fn(json_t *run, const struct page_source *source);

page_part_fn page_put_levels, page_put_owners, page_put_heat, page_put_files,
	page_put_limits, page_put_referenced;

#endif /* WSET_CLI_HTML_PAGE_DATA_H */
