/* SPDX-License-Identifier: GPL-2.0 */
/* Numbers and names as people read them. */
#ifndef WSET_CLI_RENDER_FORMAT_H
#define WSET_CLI_RENDER_FORMAT_H

#include <stdio.h>

#include "lib/levels/report.h"

#define SCREEN_COLUMNS 80

/* Returned by value, so that format_x(...).text can be a printf() argument. */
struct label {
	char text[80];
};

/* The same, with room for a cgroup. It is not escaped. */
struct name {
	char text[WSET_CGROUP_SIZE + 16];
};

/* "PID 812" or "cgroup /db". */
struct name format_target(const struct wset_target *target);
/* What names it on a command line: "812" or "/db". */
struct name format_operand(const struct wset_target *target);

struct label format_label(const char *format, ...)
	__attribute__((format(printf, 1, 2)));
/* Three digits or more: "4.02 MiB", "1023 KiB". */
struct label format_bytes(uint64_t bytes);
struct label format_units(uint64_t count, enum wset_unit unit);
struct label format_duration(double ns);
struct label format_window(const struct wset_target *target,
			   unsigned int level);
/* One of WSET_IDLE_SECONDS: "10 s", "1 min", "1 day". */
struct label format_age(uint32_t seconds);
/* What goes before the pages of an idle age. */
const char *format_idle_mark(const struct wset_figure *pages);
/* "1 tick", "2 ticks". */
struct label format_count(uint64_t count, const char *noun);

/* "1 process", "2 processes". */
struct label format_processes(uint64_t count);

/* What goes before a figure that is not exact: "~", "<=" or ">~". */
const char *format_mark(uint32_t kind, uint32_t flags);
/* The same for cold memory: "~", ">=" or "<~". */
const char *format_cold_mark(uint32_t kind, uint32_t flags, bool are_lows);
/* Whichever of those two suits the part. */
const char *format_part_mark(const struct wset_part_stats *stats,
			     enum wset_part part, uint32_t kind,
			     uint32_t flags);
/* The size of its pages, after that mark. */
struct label format_touched(const struct wset_sample *sample);
/* The same for any part but cold; "-" if the sample lacks it. */
struct label format_part(const struct wset_sample *sample, enum wset_part part);
/* The part's key in JSON. */
const char *format_part_name(enum wset_part part);

const char *format_state(uint32_t state);
/* NULL for a flag that this version does not know. */
const char *format_flag(unsigned int bit);

/* Writes \ooo for a backslash, and for all that the locale cannot print. */
void print_escaped(FILE *out, const char *text);

/* One line or more, broken at blanks, but not between a number and its unit. */
void print_wrapped(FILE *out, const char *text);
/* The same, escaped. */
void print_sentence(FILE *out, const char *sentence);
/* Likewise, from @column, where the caller has got to, and under it. */
void print_hanging(FILE *out, const char *sentence, int column);

/* The pages of @series over time; a column shows the most in its samples. */
void print_sparkline(FILE *out, const struct wset_series *series,
		     size_t columns);

#endif /* WSET_CLI_RENDER_FORMAT_H */
