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

void cell_part(const struct wset_sample *sample, enum wset_part part)
{
	cell_right(FIGURE_WIDTH, format_part(sample, part).text);
}

void cells_cache_titles(void)
{
	cell_right(FIGURE_WIDTH, "CACHE");
	cell_right(FIGURE_WIDTH, "SUM");
}

void cells_cache(const struct wset_live *live, unsigned int level)
{
	const struct wset_sample *last = &live->levels[level].last;

	if (live->target.unseen & WSET_UNSEEN_READS)
		cell_right(FIGURE_WIDTH, "not seen");
	else
		cell_part(last, WSET_PART_CACHE);
	cell_part(last, WSET_PART_SUM);
}

void cell_remarks(const struct wset_live *live, unsigned int level)
{
	g_autoptr(GString) text = g_string_new(NULL);
	const struct wset_sample *last = &live->levels[level].last;

	if (last->has_used && last->used.high != WSET_UNBOUNDED)
		g_string_printf(
			text, "; %s used (95%%: %s to %s)",
			format_part(last, WSET_PART_USED).text,
			format_units(last->used.low, WSET_UNIT_PAGES).text,
			format_units(last->used.high, WSET_UNIT_PAGES).text);
	else if (last->has_used)
		g_string_printf(text, "; %s used",
				format_part(last, WSET_PART_USED).text);
	else if (wset_sample_is_mostly_huge(last) &&
		 !(live->target.options & WSET_OPT_SPLIT_HUGE))
		g_string_assign(
			text,
			"; huge pages (see --split-huge, --no-huge-pages)");
	if (last->written.value)
		g_string_append_printf(
			text, "; %s only written",
			format_part(last, WSET_PART_WRITTEN).text);
	if (live->target.unseen & WSET_UNSEEN_TMPFS)
		g_string_append(text, "; tmpfs reads not seen");
	if (text->len) {
		g_string_overwrite(text, 0, ":");
		g_string_prepend(text, format_label("Level %u", level).text);
	}
	cell_left(cells_left(), text->str);
}

void cell_cold(const struct wset_live *live, unsigned int level)
{
	const struct wset_sample *last = &live->levels[level].last;
	int percent = board_cold_percent(live, level);
	const char *mark = format_cold_mark(last->cold.kind, last->flags,
					    last->cold.value == last->cold.low);

	cell_right(COLD_WIDTH,
		   percent < 0 ? "-" :
				 format_label("%s%d%%", mark, percent).text);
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
