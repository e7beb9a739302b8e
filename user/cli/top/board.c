// SPDX-License-Identifier: GPL-2.0
#include "cli/top/board.h"

#include <errno.h>
#include <string.h>

#include "lib/levels/report.h"
#include "lib/levels/smaps.h"

#define RISING(a, b) (((a) > (b)) - ((a) < (b)))

const char *const board_order_names[BOARD_ORDERS] = {
	[BY_TOUCHED] = "touched", [BY_RSS] = "rss", [BY_COLD] = "cold",
	[BY_NAME] = "name",	  [BY_PID] = "pid",
};

const char *board_name_of(const struct wset_target *target)
{
	return *target->cgroup ? target->cgroup : target->comm;
}

int board_cold_percent(const struct wset_live *live, unsigned int level)
{
	const struct wset_sample *last = &live->levels[level].last;
	uint64_t resident = last->live.value + last->cold.value, least;

	if (!resident || !wset_live_cold(live, level, &least))
		return -1;
	return (int)((200 * last->cold.value / resident + 1) / 2);
}

bool board_reads_files(const struct wset_live *live, unsigned int level)
{
	return live->levels[level].peak_cache ||
	       live->levels[level].last.cache.value ||
	       wset_target_reads_unseen(&live->target);
}

static uint64_t touched(const struct wset_live *live, unsigned int level)
{
	const struct wset_sample *last = &live->levels[level].last;

	return last->pages.value + last->cache.value;
}

/* Sizes fall, and names and PIDs rise. */
static int compare_keys(const struct wset_live *a, const struct wset_live *b,
			const struct board *board)
{
	unsigned int level = board->level;

	switch (board->order) {
	case BY_TOUCHED:
		return RISING(touched(b, level), touched(a, level));
	case BY_RSS:
		return RISING(b->resident_bytes, a->resident_bytes);
	case BY_COLD:
		return board_cold_percent(b, level) -
		       board_cold_percent(a, level);
	case BY_NAME:
		return strcmp(board_name_of(&a->target),
			      board_name_of(&b->target));
	default:
		return RISING(a->target.pid, b->target.pid);
	}
}

static int compare_lives(const void *first, const void *second, void *context)
{
	const struct wset_live *a = first, *b = second;
	const struct board *board = context;
	int order = compare_keys(a, b, board) ?:
			    RISING(a->target.id, b->target.id);

	return board->reversed ? -order : order;
}

void board_sort(struct board *board)
{
	g_array_sort_with_data(board->lives, compare_lives, board);
}

static int compare_mappings(const void *first, const void *second)
{
	const struct wset_smap *a = first, *b = second;

	return RISING(b->rss, a->rss);
}

static void read_mappings(struct board *board)
{
	g_autoptr(GArray) pids = NULL;
	int row = board_cursor(board);

	g_array_set_size(board->mappings, 0);
	if (row < 0)
		return;
	pids = wset_live_pids(board->client, &board_at(board, row)->target);
	for (size_t i = 0; i < pids->len; i++)
		wset_smaps_add(board->mappings, g_array_index(pids, pid_t, i));
	g_array_sort(board->mappings, compare_mappings);
}

/* The finest level that misses nothing between two refreshes. */
static unsigned int level_for(const struct wset_target *target,
			      uint64_t interval_ns)
{
	unsigned int level = 0;

	if (target->options & WSET_OPT_NO_SNAPSHOTS)
		return WSET_LEVEL_TOTAL;
	while (target->period_ns != WSET_PERIOD_MANUAL &&
	       level < WSET_LEVEL_TOTAL - 1 &&
	       wset_window_ns(target, level) < (double)interval_ns)
		level++;
	return level;
}

static void drop(GArray **array)
{
	if (*array)
		g_array_unref(*array);
	*array = NULL;
}

int board_refresh(struct board *board)
{
	GArray *lives;
	int err = wset_live_fetch(board->client, &lives);

	/* Targets came and went too fast; the old figures last another round. */
	if (err)
		return err == -EINTR && board->lives ? 0 : err;
	drop(&board->lives);
	board->lives = lives;
	if (!board->has_level && lives->len)
		board->level = level_for(&board_at(board, 0)->target,
					 board->interval_ns);
	board_sort(board);
	if (board->mappings)
		read_mappings(board);
	else if (board_cursor(board) < 0)
		board->chosen = 0;
	return 0;
}

void board_free(struct board *board)
{
	drop(&board->lives);
	drop(&board->mappings);
}

int board_cursor(const struct board *board)
{
	for (int row = 0; row < (int)board->lives->len; row++)
		if (!board->chosen ||
		    board_at(board, row)->target.id == board->chosen)
			return row;
	return -1;
}

void board_move(struct board *board, int rows)
{
	int row = board_cursor(board) + rows, last = (int)board->lives->len - 1;

	if (board->mappings)
		board->first_row += rows;
	else if (last >= 0)
		board->chosen = board_at(board, CLAMP(row, 0, last))->target.id;
}

void board_open(struct board *board)
{
	if (board->mappings || !board->lives->len)
		return;
	board_move(board, 0);
	board->first_row = 0;
	board->mappings = wset_smaps_new();
	read_mappings(board);
}

void board_close(struct board *board)
{
	drop(&board->mappings);
	board->first_row = 0;
	if (board_cursor(board) < 0)
		board->chosen = 0;
}
