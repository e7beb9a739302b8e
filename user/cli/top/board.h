/* SPDX-License-Identifier: GPL-2.0 */
/* What "wsetctl top" shows: the targets, their order, and the one chosen. */
#ifndef WSET_CLI_TOP_BOARD_H
#define WSET_CLI_TOP_BOARD_H

#include "lib/levels/live.h"

enum board_order {
	BY_TOUCHED,
	BY_RSS,
	BY_COLD,
	BY_NAME,
	BY_PID,
	BOARD_ORDERS,
};

extern const char *const board_order_names[BOARD_ORDERS];

struct board {
	struct wset_client *client;
	uint64_t interval_ns;
	GArray *lives; /* struct wset_live, in order */
	enum board_order order;
	bool reversed;
	unsigned int level; /* of the order, the cold share and the history */
	bool has_level; /* if not, it is picked to suit the interval */
	uint64_t chosen; /* the ID under the cursor; 0 for the first row */
	GArray *mappings; /* struct wset_smap, if the chosen one is open */
	int first_row; /* of the targets or the mappings, after scrolling */
};

/* Returns 0 or the module's negative errno. */
int board_refresh(struct board *board);
void board_sort(struct board *board);
void board_free(struct board *board);

static inline const struct wset_live *board_at(const struct board *board,
					       size_t row)
{
	return &g_array_index(board->lives, struct wset_live, row);
}

/* The row of the chosen target, or -1 if it has gone. */
int board_cursor(const struct board *board);
/* Moves the cursor, or scrolls the mappings. */
void board_move(struct board *board, int rows);
void board_open(struct board *board);
void board_close(struct board *board);

const char *board_name_of(const struct wset_target *target);
/* Whether a column for its page cache has anything to say. */
bool board_reads_files(const struct wset_live *live, unsigned int level);
/* A lower bound, in percent of what is resident; or -1. */
int board_cold_percent(const struct wset_live *live, unsigned int level);

#endif /* WSET_CLI_TOP_BOARD_H */
