// SPDX-License-Identifier: GPL-2.0
/* The screen of one target: a row for each level. */
#include <inttypes.h>

#include "cli/top/cells.h"
#include "cli/top/views.h"
#include "lib/levels/idle_ages.h"
#include "lib/levels/smaps.h"

#define LEVELS_ROW 1
#define MAPPINGS_ROW (LEVELS_ROW + WSET_LEVELS + 3)
#define LEVEL_WIDTH 5
#define WINDOW_WIDTH 10
#define ADDRESS_WIDTH 12
#define PERMISSIONS_WIDTH 4

static void draw_title(const struct wset_live *live)
{
	const struct wset_target *target = &live->target;
	struct label who = format_label("PID %d", target->pid);

	if (target->is_group)
		who = format_label("%s of %" PRIu64 " running",
				   *target->cgroup ? "Cgroup" : "Tree",
				   target->running);
	who = format_label("%s, RSS %s:", who.text,
			   format_bytes(live->resident_bytes).text);
	cells_begin(0, A_BOLD);
	cell_left((int)strlen(who.text), who.text);
	cell_name(cells_left(), board_name_of(target));
}

/* The longest ages come first, since the screen may not hold them all. */
static void draw_idle(const struct wset_live *live)
{
	size_t count = wset_idle_ages_covered(&live->idle, &live->target);

	if (count > 1)
		cell_left((int)strlen("Idle"), "Idle");
	while (count-- > 1) {
		const struct wset_idle_age *age = &live->idle.ages[count];
		struct label cell = format_label(
			"for %s: %s%s%s", format_age(age->seconds).text,
			format_idle_mark(&age->pages),
			format_units(age->pages.value, WSET_UNIT_PAGES).text,
			count > 1 ? ";" : "");

		cell_right((int)strlen(cell.text), cell.text);
	}
}

static void draw_levels(const struct board *board, const struct wset_live *live)
{
	bool reads = board_reads_files(live, WSET_LEVEL_TOTAL);

	cells_begin(LEVELS_ROW, A_BOLD);
	cell_right(LEVEL_WIDTH, "LEVEL");
	cell_right(WINDOW_WIDTH, "WINDOW");
	cell_right(FIGURE_WIDTH, "LAST");
	if (reads)
		cells_cache_titles();
	cell_right(FIGURE_WIDTH, "PEAK");
	cell_right(FIGURE_WIDTH, "LIVE");
	cell_right(COLD_WIDTH, "COLD");
	if (cells_left() >= (int)strlen("HISTORY"))
		cell_left(cells_left(), "HISTORY");
	for (int number = 0; number < WSET_LEVELS; number++) {
		const struct wset_level *level = &live->levels[number];

		cells_begin(LEVELS_ROW + 1 + number, A_NORMAL);
		cell_right(LEVEL_WIDTH, format_label("%d", number).text);
		cell_right(WINDOW_WIDTH,
			   format_window(&live->target, number).text);
		cell_figure(level, &level->last);
		if (reads)
			cells_cache(live, number);
		cell_figure(level, &level->peak_pages);
		cell_part(&level->last, WSET_PART_LIVE);
		cell_cold(live, number);
		if (cells_left() >= (int)strlen("HISTORY"))
			cell_history(cells_left(), board->client, live, number);
	}
	cells_begin(MAPPINGS_ROW - 2, A_NORMAL);
	cell_remarks(live, board->level);
	cells_begin(MAPPINGS_ROW - 1, A_NORMAL);
	draw_idle(live);
}

static void draw_mapping(const struct wset_smap *smap)
{
	cell_right(PID_WIDTH, format_label("%d", smap->pid).text);
	cell_left(ADDRESS_WIDTH, format_label("%012" PRIx64, smap->start).text);
	cell_left(PERMISSIONS_WIDTH, smap->permissions);
	cell_right(BYTES_WIDTH, format_bytes(smap->end - smap->start).text);
	cell_right(BYTES_WIDTH, format_bytes(smap->rss).text);
	cell_right(BYTES_WIDTH, format_bytes(smap->pss).text);
	cell_right(BYTES_WIDTH, format_bytes(smap->swap).text);
	cell_name(cells_left(), *smap->name ? smap->name : "[anonymous]");
}

static void draw_mappings(struct board *board, int heading)
{
	int room = MAX(LINES - heading - 2, 1);
	int count = (int)board->mappings->len;
	int first = CLAMP(board->first_row, 0, MAX(count - room, 0));

	board->first_row = first;
	cells_begin(heading, A_BOLD);
	cell_right(PID_WIDTH, "PID");
	cell_left(ADDRESS_WIDTH, "ADDRESS");
	cell_left(PERMISSIONS_WIDTH, "PERM");
	cell_right(BYTES_WIDTH, "SIZE");
	cell_right(BYTES_WIDTH, "RSS");
	cell_right(BYTES_WIDTH, "PSS");
	cell_right(BYTES_WIDTH, "SWAP");
	cell_left(cells_left(), "MAPPING");
	for (int row = first; row < MIN(count, first + room); row++) {
		cells_begin(heading + 1 + row - first, A_NORMAL);
		draw_mapping(
			&g_array_index(board->mappings, struct wset_smap, row));
	}
}

void view_opened(struct board *board)
{
	/* On a low screen the levels give way to the mappings. */
	bool with_levels = getmaxy(stdscr) > MAPPINGS_ROW + 4;
	int row = board_cursor(board);

	if (row < 0) {
		cells_begin(0, A_NORMAL);
		cell_left(COLS, "The target has exited, or was untracked.");
	} else {
		draw_title(board_at(board, row));
		if (with_levels)
			draw_levels(board, board_at(board, row));
		draw_mappings(board, with_levels ? MAPPINGS_ROW : LEVELS_ROW);
	}
	cells_begin(LINES - 1, A_REVERSE);
	cell_left(COLS, "q quit  Up/Down scroll  Esc back");
}
