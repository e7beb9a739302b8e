// SPDX-License-Identifier: GPL-2.0
#include "cli/record/progress.h"

#include <inttypes.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include "cli/render/format.h"
#include "lib/util.h"

static int shown_columns;

/* Not from the background, nor over a program that draws the screen itself. */
static bool may_draw(void)
{
	pid_t foreground = tcgetpgrp(STDERR_FILENO);
	struct termios mode;

	return !tcgetattr(STDERR_FILENO, &mode) && mode.c_lflag & ICANON &&
	       (foreground <= 0 || foreground == getpgrp());
}

static int usable_columns(void)
{
	struct winsize size = { 0 };

	ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
	return (size.ws_col ? size.ws_col : SCREEN_COLUMNS) - 1;
}

/* The cursor returns, so that the program's own output starts a line. */
static void draw(const char *text, int columns)
{
	int width = MAX(columns, shown_columns);

	fprintf(stderr, "\r%-*.*s\r", width, columns, text);
	fflush(stderr);
	shown_columns = columns;
}

static void describe_sizes(GString *line, const struct recorder *recorder)
{
	const struct wset_sample *total =
		&recorder->levels[WSET_LEVEL_TOTAL].last;
	uint64_t lost = 0;

	if (recorder->client)
		g_string_append_printf(
			line, "touched %s%s, ",
			format_mark(total->pages.kind, total->flags),
			format_units(total->pages.value, WSET_UNIT_PAGES).text);
	g_string_append_printf(
		line, "RSS %s, file %s", format_bytes(recorder->rss_bytes).text,
		format_bytes(wset_writer_bytes(recorder->writer)).text);
	for (size_t i = 0; i < recorder->losses->len; i++)
		lost += g_array_index(recorder->losses, struct wset_gap, i)
				.lost;
	if (lost)
		g_string_append_printf(line, ", %" PRIu64 " lost", lost);
}

void progress_show(const struct recorder *recorder,
		   const struct wset_info *info, uint64_t duration_ns)
{
	g_autoptr(GString) line = NULL;

	if (!may_draw())
		return;
	line = g_string_new("Recording");
	if (info->runs > 1)
		g_string_append_printf(line, " %u/%u", info->run, info->runs);
	g_string_append_printf(line, ": %.1f s",
			       (double)(recorder->now_ns - info->start_ns) /
				       NSEC_PER_SEC);
	if (duration_ns)
		g_string_append_printf(
			line, " of %s",
			format_duration((double)duration_ns).text);
	g_string_append(line, ", ");
	describe_sizes(line, recorder);
	draw(line->str, MIN((int)line->len, usable_columns()));
}

void progress_clear(void)
{
	if (shown_columns && may_draw())
		draw("", 0);
}
