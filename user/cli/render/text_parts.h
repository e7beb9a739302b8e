/* SPDX-License-Identifier: GPL-2.0 */
/* What goes with a level's pages: live and cold, the page cache, used, and idle. */
#ifndef WSET_CLI_RENDER_TEXT_PARTS_H
#define WSET_CLI_RENDER_TEXT_PARTS_H

#include "cli/render/table.h"

/* Those of their tables that have something to say. */
void text_parts(struct table *table);
/* The page cache of the total, or that it was not seen; perhaps nothing. */
void text_cache_total(const struct table *table);

#endif /* WSET_CLI_RENDER_TEXT_PARTS_H */
