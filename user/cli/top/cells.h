/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Draws a row from left to right. A cell is @width columns and a blank, and
 * what does not fit it, or the screen, is cut off.
 */
#ifndef WSET_CLI_TOP_CELLS_H
#define WSET_CLI_TOP_CELLS_H

#include <curses.h>

#include "cli/render/format.h"
#include "lib/levels/live.h"

#define PID_WIDTH 8 /* "4194304+" */
#define BYTES_WIDTH 8 /* "1023 KiB" */
#define FIGURE_WIDTH 10 /* "<=1023 KiB" */
#define COLD_WIDTH 6 /* ">=100%" */

void cells_begin(int row, attr_t look);
/* The columns that are left in the row. */
int cells_left(void);

void cell_left(int width, const char *text);
void cell_right(int width, const char *text);
/* For text from a target. A path that is too long loses its directories. */
void cell_name(int width, const char *name);

/* The pages of one of @level's samples, with their mark. */
void cell_figure(const struct wset_level *level,
		 const struct wset_sample *sample);
void cell_part(const struct wset_sample *sample, enum wset_part part);
/* Two cells each: the page cache of the last window, and its sum with the pages. */
#define CACHE_WIDTH (2 * (FIGURE_WIDTH + 1))
void cells_cache_titles(void);
void cells_cache(const struct wset_live *live, unsigned int level);
/* The rest of the row: what few targets have, and so has no column. */
void cell_remarks(const struct wset_live *live, unsigned int level);
void cell_cold(const struct wset_live *live, unsigned int level);
/* The newest samples, one to a column. */
void cell_history(int width, struct wset_client *client,
		  const struct wset_live *live, unsigned int level);

#endif /* WSET_CLI_TOP_CELLS_H */
