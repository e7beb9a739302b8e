/* SPDX-License-Identifier: GPL-2.0 */
/* Numbers the rows of several tables, and their frames, for the page. */
#ifndef WSET_CLI_HTML_PAGE_STACKS_H
#define WSET_CLI_HTML_PAGE_STACKS_H

#include <jansson.h>

#include "lib/attribution/table.h"

struct page_stacks;

struct page_stacks *page_stacks_new(void);
/* The same row of another table has the same. */
size_t page_stacks_number(struct page_stacks *stacks,
			  const struct wset_row *row);
/* Adds "frames" and "stacks" to @owners, and frees @stacks. */
void page_stacks_finish(struct page_stacks *stacks, json_t *owners);

#endif /* WSET_CLI_HTML_PAGE_STACKS_H */
