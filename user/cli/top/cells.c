// SPDX-License-Identifier: GPL-2.0
#include "cli/top/cells.h"

#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "cli/errors.h"
#include "cli/top/board.h"

static int pen_row, pen_column;

void cells_begin(int row, attr_t look)
{
	pen_row = row;
	pen_column = 0;
	attrset(look);
	mvhline(row, 0, ' ' | look, COLS);
}

int cells_left(void)
{
	return MAX(COLS - pen_column, 0);
}

static int bytes_that_fit(const char *text, int width)
{
	int bytes = 0, length;
	wchar_t letter;

	while ((length = mbtowc(&letter, text + bytes, MB_CUR_MAX)) > 0) {
		width -= wcwidth(letter);
		if (width < 0)
			break;
		bytes += length;
	}
	return bytes;
}

void cell_left(int width, const char *text)
{
	mvaddnstr(pen_row, pen_column, text,
		  bytes_that_fit(text, MIN(width, cells_left())));
	pen_column += width + 1;
}

/* Part of a number would be a wrong number, so it is whole or absent. */
void cell_right(int width, const char *text)
{
	cell_left(width, width > cells_left() ?
				 "" :
				 format_label("%*s", width, text).text);
}

void cell_name(int width, const char *name)
{
	char *text, *shown;
	size_t size;
	FILE *out = or_out_of_memory(open_memstream(&text, &size));

	print_escaped(out, name);
	fclose(out);
	shown = text;
	if (*text == '/' && text[bytes_that_fit(text, width)])
		shown = strrchr(text, '/') + 1;
	cell_left(width, shown);
	free(text);
}

void cell_figure(const struct wset_level *level,
		 const struct wset_sample *sample)
{
	struct label figure = format_touched(sample);

	cell_right(FIGURE_WIDTH, level->has_last ? figure.text : "-");
}

void cell_live(const struct wset_sample *sample)
{
	struct label live = format_label(
		"%s%s", format_mark(sample->live.kind, sample->flags),
		format_units(sample->live.value, WSET_UNIT_PAGES).text);

	cell_right(FIGURE_WIDTH, sample->has_live ? live.text : "-");
}

void cell_cold(const struct wset_live *live, unsigned int level)
{
	int percent = board_cold_percent(live, level);

	cell_right(COLD_WIDTH,
		   percent < 0 ? "-" : format_label(">=%d%%", percent).text);
}

void cell_history(int width, struct wset_client *client,
		  const struct wset_live *live, unsigned int level)
{
	uint64_t taken = live->levels[level].taken;
	uint64_t wanted = MIN(taken, (uint64_t)width);
	struct wset_series series = { 0 };
	char *text;
	size_t size;
	FILE *out = or_out_of_memory(open_memstream(&text, &size));

	if (wanted && !wset_client_samples(client, WSET_BY_ID(live->target.id),
					   level, taken - wanted,
					   &series.samples, &series.count)) {
		series.count = MIN(series.count, wanted);
		print_sparkline(out, &series, width);
		free(series.samples);
	}
	fclose(out);
	cell_left(width, text);
	free(text);
}
