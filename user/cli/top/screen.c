// SPDX-License-Identifier: GPL-2.0
#include "cli/top/screen.h"

#include <curses.h>
#include <unistd.h>

#include "cli/errors.h"
#include "cli/top/views.h"
#include "lib/util.h"

#define ESCAPE 27
#define ESCAPE_WAIT_MS 50
#define ALL_ROWS (1 << 30)

static void move_by_key(struct board *board, int key)
{
	if (key == KEY_UP || key == 'k')
		board_move(board, -1);
	else if (key == KEY_DOWN || key == 'j')
		board_move(board, 1);
	else if (key == KEY_PPAGE || key == KEY_NPAGE)
		board_move(board, (key == KEY_PPAGE ? -LINES : LINES) / 3);
	else if (key == KEY_HOME || key == KEY_END)
		board_move(board, key == KEY_HOME ? -ALL_ROWS : ALL_ROWS);
}

static void obey(struct board *board, int key)
{
	switch (key) {
	case '\n':
	case KEY_ENTER:
	case KEY_RIGHT:
		board_open(board);
		break;
	case ESCAPE:
	case KEY_BACKSPACE:
	case KEY_LEFT:
		board_close(board);
		break;
	case 's':
		board->order = (board->order + 1) % BOARD_ORDERS;
		break;
	case 'r':
		board->reversed = !board->reversed;
		break;
	case '0' ... '0' + WSET_LEVEL_TOTAL:
		board->level = key - '0';
		board->has_level = true;
		break;
	default:
		move_by_key(board, key);
	}
	board_sort(board);
}

static int64_t now_ms(void)
{
	return g_get_monotonic_time() / G_TIME_SPAN_MILLISECOND;
}

/* A resize comes as a key, and every key has the screen drawn anew. */
static int interact(struct board *board)
{
	int64_t interval = (int64_t)(board->interval_ns / NSEC_PER_MSEC);
	int64_t due = now_ms() + interval;
	int key = 0, err = 0;

	/* A terminal that has hung up is none any more. */
	while (!err && key != 'q' && isatty(STDIN_FILENO)) {
		int64_t wait = due - now_ms();

		erase();
		if (board->mappings)
			view_opened(board);
		else
			view_targets(board);
		timeout((int)CLAMP(wait, 0, INT_MAX));
		key = getch();
		if (key >= 'A' && key <= 'Z')
			key += 'a' - 'A';
		obey(board, key);
		if (now_ms() >= due) {
			err = board_refresh(board);
			due = now_ms() + interval;
		}
	}
	return err;
}

bool screen_run(struct board *board)
{
	SCREEN *screen;
	int err;

	if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO)) {
		complain(
			"top needs a terminal; for one reading, use 'wsetctl top --json' or 'wsetctl levels'");
		return false;
	}
	screen = newterm(NULL, stdout, stdin);
	if (!screen) {
		complain(
			"ncurses does not know this terminal; set TERM to one that it does, such as xterm");
		return false;
	}
	cbreak();
	noecho();
	keypad(stdscr, true);
	curs_set(0);
	set_escdelay(ESCAPE_WAIT_MS);
	err = interact(board);
	endwin();
	delscreen(screen);
	if (err)
		explain(board->client, err, 0);
	return !err;
}
