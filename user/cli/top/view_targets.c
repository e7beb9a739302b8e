// SPDX-License-Identifier: GPL-2.0
/* The first screen: a row for each target. */
#include "cli/top/cells.h"
#include "cli/top/views.h"
#include "lib/util.h"

#define HEADING_ROW 2
#define NAME_WIDTH_MIN 13
#define HISTORY_WIDTH_MIN 8
#define FIXED_WIDTH (PID_WIDTH + BYTES_WIDTH + COLD_WIDTH + 4)

struct columns {
	int name, history; /* widths */
	unsigned int levels; /* a mask */
	bool cache; /* after the chosen level */
};

static bool any_reads_files(const struct board *board)
{
	for (size_t i = 0; i < board->lives->len; i++)
		if (board_reads_files(board_at(board, i), board->level))
			return true;
	return false;
}

/* As many levels as fit: the chosen one, the total, then an even spread. */
static struct columns fit_columns(unsigned int chosen, bool cache)
{
	const unsigned int wanted[] = { chosen, 7, 0, 3, 5, 1, 2, 4, 6 };
	int spare = COLS - FIXED_WIDTH - NAME_WIDTH_MIN - HISTORY_WIDTH_MIN;
	unsigned int levels = 0;

	spare -= cache ? CACHE_WIDTH : 0;
	for (size_t i = 0; i < ARRAY_SIZE(wanted); i++)
		if (!(levels & 1U << wanted[i]) &&
		    (!levels || spare > FIGURE_WIDTH)) {
			levels |= 1U << wanted[i];
			spare -= FIGURE_WIDTH + 1;
		}
	spare = MAX(spare, 0);
	return (struct columns){ NAME_WIDTH_MIN + spare / 2,
				 HISTORY_WIDTH_MIN + spare - spare / 2, levels,
				 cache };
}

/* A level goes by its window, if that is the same for every target. */
static struct label level_title(const struct board *board, unsigned int level)
{
	struct label title = format_window(&board_at(board, 0)->target, level);

	for (size_t i = 1; i < board->lives->len; i++)
		if (!g_str_equal(title.text,
				 format_window(&board_at(board, i)->target,
					       level)
					 .text))
			return format_label("level %u", level);
	return title;
}

static void draw_heading(const struct board *board, struct columns columns)
{
	cells_begin(0, A_BOLD);
	cell_left(COLS,
		  format_label("%s by %s%s; cold share and history at level %u",
			       format_count(board->lives->len, "target").text,
			       board_order_names[board->order],
			       board->reversed ? ", reversed" : "",
			       board->level)
			  .text);
	cells_begin(HEADING_ROW, A_BOLD);
	cell_right(PID_WIDTH, "PID");
	cell_left(columns.name, "NAME");
	for (unsigned int level = 0; level < WSET_LEVELS; level++) {
		if (columns.levels & 1U << level)
			cell_right(FIGURE_WIDTH,
				   format_label(level == board->level ? "[%s]" :
									"%s",
						level_title(board, level).text)
					   .text);
		if (columns.cache && level == board->level)
			cells_cache_titles();
	}
	cell_right(BYTES_WIDTH, "RSS");
	cell_right(COLD_WIDTH, "COLD");
	cell_left(columns.history, "HISTORY");
}

static void draw_target(const struct board *board, struct columns columns,
			const struct wset_live *live)
{
	const struct wset_target *target = &live->target;
	struct label pid =
		format_label("%d%s", target->pid, target->is_group ? "+" : "");

	cell_right(PID_WIDTH, *target->cgroup ? "cgroup" : pid.text);
	cell_name(columns.name, board_name_of(target));
	for (unsigned int level = 0; level < WSET_LEVELS; level++) {
		if (columns.levels & 1U << level)
			cell_figure(&live->levels[level],
				    &live->levels[level].last);
		if (columns.cache && level == board->level)
			cells_cache(live, level);
	}
	cell_right(BYTES_WIDTH, format_bytes(live->resident_bytes).text);
	cell_cold(live, board->level);
	cell_history(columns.history, board->client, live, board->level);
}

static void draw_targets(struct board *board)
{
	struct columns columns =
		fit_columns(board->level, any_reads_files(board));
	int room = MAX(LINES - HEADING_ROW - 2, 1);
	int cursor = board_cursor(board), count = (int)board->lives->len;
	int first = MIN(board->first_row, count - room);

	first = CLAMP(first, MAX(cursor - room + 1, 0), cursor);
	board->first_row = first;
	draw_heading(board, columns);
	cells_begin(HEADING_ROW - 1, A_NORMAL);
	cell_remarks(board_at(board, MAX(cursor, 0)), board->level);
	for (int row = first; row < MIN(count, first + room); row++) {
		cells_begin(HEADING_ROW + 1 + row - first,
			    row == cursor ? A_REVERSE : A_NORMAL);
		draw_target(board, columns, board_at(board, row));
	}
}

void view_targets(struct board *board)
{
	if (board->lives->len) {
		draw_targets(board);
	} else {
		cells_begin(0, A_NORMAL);
		cell_left(
			COLS,
			"No target runs. Start one with 'wsetctl track PID'.");
	}
	cells_begin(LINES - 1, A_REVERSE);
	cell_left(
		COLS,
		"q quit  Up/Down choose  Enter open  s sort  r reverse  0-7 level");
}
