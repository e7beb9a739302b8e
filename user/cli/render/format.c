// SPDX-License-Identifier: GPL-2.0
#include "cli/render/format.h"

#include <ctype.h>
#include <inttypes.h>
#include <langinfo.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "cli/errors.h"
#include "lib/util.h"

#define SPARK_HEIGHTS 8
#define WRAP_INDENT 2

struct label format_label(const char *format, ...)
{
	struct label label;
	va_list args;

	va_start(args, format);
	vsnprintf(label.text, sizeof(label.text), format, args);
	va_end(args);
	return label;
}

static struct name name_target(const struct wset_target *target,
			       const char *process, const char *cgroup)
{
	struct name name;

	if (target->cgroup[0])
		snprintf(name.text, sizeof(name.text), "%s%s", cgroup,
			 target->cgroup);
	else
		snprintf(name.text, sizeof(name.text), "%s%d", process,
			 target->pid);
	return name;
}

struct name format_target(const struct wset_target *target)
{
	return name_target(target, "PID ", "cgroup ");
}

struct name format_operand(const struct wset_target *target)
{
	return name_target(target, "", "");
}

struct label format_bytes(uint64_t bytes)
{
	static const char prefixes[] = "KMGTPE";
	double size = (double)bytes / 1024;
	int prefix = 0, decimals;

	if (bytes < 1024)
		return format_label("%" PRIu64 " B", bytes);
	for (; size >= 1023.5; prefix++)
		size /= 1024;
	decimals = (size < 99.95) + (size < 9.995);
	return format_label("%.*f %ciB", decimals, size, prefixes[prefix]);
}

struct label format_units(uint64_t count, enum wset_unit unit)
{
	return format_bytes(count * wset_unit_bytes(unit));
}

struct label format_duration(double ns)
{
	static const struct {
		const char *name;
		double ns, below;
	} units[] = {
		{ "ns", 1, 1000 },	{ "us", 1e3, 1000 },
		{ "ms", 1e6, 1000 },	{ "s", 1e9, 600 },
		{ "min", 60e9, 60 },	{ "h", 3600e9, 48 },
		{ "d", 86400e9, 1000 }, { "y", 365.25 * 86400e9, 0 },
	};
	size_t i = 0;

	while (units[i].below && ns / units[i].ns >= units[i].below)
		i++;
	return format_label("%.4g %s", ns / units[i].ns, units[i].name);
}

static struct label format_instructions(double count)
{
	const char *unit = "kMGTPE";

	for (count /= 1000; count >= 1000 && unit[1]; unit++)
		count /= 1000;
	return format_label("%.4g%c ins", count, *unit);
}

struct label format_window(const struct wset_target *target, unsigned int level)
{
	if (level == WSET_LEVEL_TOTAL)
		return format_label("total");
	if (target->tick_instructions)
		return format_instructions(
			(double)target->tick_instructions *
			(double)wset_window_ticks(target, level));
	if (target->period_ns == WSET_PERIOD_MANUAL)
		return format_count(wset_window_ticks(target, level), "tick");
	return format_duration(wset_window_ns(target, level));
}

struct label format_count(uint64_t count, const char *noun)
{
	return format_label("%" PRIu64 " %s%s", count, noun,
			    count == 1 ? "" : "s");
}

struct label format_processes(uint64_t count)
{
	return format_label("%" PRIu64 " process%s", count,
			    count == 1 ? "" : "es");
}

const char *format_mark(uint32_t kind, uint32_t flags)
{
	if (flags & WSET_SAMPLE_MAY_BE_LOW)
		return ">~";
	if (kind == WSET_KIND_EXACT)
		return "";
	return kind == WSET_KIND_BOUND ? "<=" : "~";
}

const char *format_cold_mark(uint32_t kind, uint32_t flags, bool are_lows)
{
	if (flags & WSET_SAMPLE_MAY_BE_LOW)
		return "<~";
	if (kind == WSET_KIND_EXACT)
		return "";
	return are_lows ? ">=" : "~";
}

const char *format_part_mark(const struct wset_part_stats *stats,
			     enum wset_part part, uint32_t kind, uint32_t flags)
{
	return part == WSET_PART_COLD ?
		       format_cold_mark(kind, flags, stats->are_lows) :
		       format_mark(kind, flags);
}

struct label format_age(uint32_t seconds)
{
	if (seconds < 60)
		return format_label("%u s", seconds);
	if (seconds < 3600)
		return format_label("%u min", seconds / 60);
	if (seconds < 86400)
		return format_label("%u h", seconds / 3600);
	return format_count(seconds / 86400, "day");
}

const char *format_idle_mark(const struct wset_figure *pages)
{
	if (pages->kind == WSET_KIND_EXACT)
		return "";
	if (pages->low == pages->value)
		return ">=";
	return pages->low ? "~" : "<~";
}

struct label format_touched(const struct wset_sample *sample)
{
	return format_label(
		"%s%s", format_mark(sample->pages.kind, sample->flags),
		format_units(sample->pages.value, WSET_UNIT_PAGES).text);
}

struct label format_part(const struct wset_sample *sample, enum wset_part part)
{
	struct wset_figure figure = wset_sample_part(sample, part);

	if (!wset_sample_has(sample, part))
		return format_label("-");
	return format_label(
		"%s%s", format_mark(figure.kind, wset_part_flags(sample, part)),
		format_units(figure.value, WSET_UNIT_PAGES).text);
}

const char *format_part_name(enum wset_part part)
{
	static const char *const names[WSET_PARTS] = {
		[WSET_PART_LIVE] = "live",
		[WSET_PART_COLD] = "cold",
		[WSET_PART_CACHE] = "cache",
		[WSET_PART_SUM] = "pages_and_cache",
		[WSET_PART_WRITTEN] = "written",
		[WSET_PART_USED] = "used",
	};

	return names[part];
}

const char *format_state(uint32_t state)
{
	return state == WSET_STATE_RUNNING ? "running" : "exited";
}

const char *format_flag(unsigned int bit)
{
	/* In the order of enum wset_sample_flag. */
	static const char *const names[] = {
		"partial",    "stretched", "exec",	    "disturbed",
		"incomplete", "limited",   "shared_tables", "gigantic",
		"widened",    "thinned",
	};

	return bit < ARRAY_SIZE(names) ? names[bit] : NULL;
}

void print_escaped(FILE *out, const char *text)
{
	const char *end = text + strlen(text);

	while (text < end) {
		mbstate_t state = { 0 };
		wchar_t letter;
		ssize_t length =
			(ssize_t)mbrtowc(&letter, text, end - text, &state);

		/* Controls have no width, nor do those that reverse text. */
		if (length > 0 && letter != L'\\' && wcwidth(letter) > 0) {
			fwrite(text, 1, length, out);
			text += length;
		} else {
			fprintf(out, "\\%03o", (unsigned char)*text++);
		}
	}
}

static size_t line_length(const char *text, size_t room)
{
	if (strnlen(text, room + 1) > room)
		for (size_t at = room; at > 0; at--)
			if (text[at] == ' ' &&
			    !isdigit((unsigned char)text[at - 1]))
				return at;
	return strlen(text);
}

/* The first line begins at column @first, and the others at @rest. */
static void wrap(FILE *out, const char *text, int first, int rest)
{
	for (int indent = 0; *text; first = indent = rest) {
		int length = (int)line_length(text, SCREEN_COLUMNS - first);

		fprintf(out, "%*s%.*s\n", indent, "", length, text);
		text += length + strspn(text + length, " ");
	}
}

static void wrap_escaped(FILE *out, const char *text, int first, int rest)
{
	char *escaped = NULL;
	size_t size;
	FILE *buffer = or_out_of_memory(open_memstream(&escaped, &size));

	print_escaped(buffer, text);
	fclose(buffer);
	wrap(out, or_out_of_memory(escaped), first, rest);
	free(escaped);
}

void print_wrapped(FILE *out, const char *text)
{
	wrap(out, text, 0, WRAP_INDENT);
}

void print_sentence(FILE *out, const char *sentence)
{
	wrap_escaped(out, sentence, 0, WRAP_INDENT);
}

void print_hanging(FILE *out, const char *sentence, int column)
{
	wrap_escaped(out, sentence, column, column);
}

static uint64_t most_pages(const struct wset_sample *samples, size_t from,
			   size_t to)
{
	uint64_t most = 0;

	for (size_t i = from; i < to; i++)
		if (samples[i].pages.value > most)
			most = samples[i].pages.value;
	return most;
}

void print_sparkline(FILE *out, const struct wset_series *series,
		     size_t columns)
{
	static const char *const blocks[SPARK_HEIGHTS] = {
		"\u2581", "\u2582", "\u2583", "\u2584",
		"\u2585", "\u2586", "\u2587", "\u2588",
	};
	static const char plain[SPARK_HEIGHTS + 1] = "_.:-=+*#";
	bool utf8 = !strcmp(nl_langinfo(CODESET), "UTF-8");
	size_t count = series->count;
	uint64_t top = most_pages(series->samples, 0, count);

	if (columns > count)
		columns = count;
	for (size_t i = 0; i < columns; i++) {
		uint64_t pages = most_pages(series->samples,
					    i * count / columns,
					    (i + 1) * count / columns);
		size_t height =
			top ? (pages * (SPARK_HEIGHTS - 1) + top / 2) / top : 0;

		if (utf8)
			fputs(blocks[height], out);
		else
			fputc(plain[height], out);
	}
}
