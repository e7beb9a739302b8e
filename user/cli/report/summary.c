// SPDX-License-Identifier: GPL-2.0
/* The top of a report: what was recorded, and what the figures mean. */
#include <inttypes.h>
#include <string.h>

#include "cli/render/format.h"
#include "cli/report/parts.h"
#include "cli/report/stretch.h"

#define SHOWN_COMMAND_BYTES 200

static void add_line(GPtrArray *lines, GString *line)
{
	if (!g_str_has_suffix(line->str, "."))
		g_string_append_c(line, '.');
	g_ptr_array_add(lines, g_string_free(line, false));
}

static struct label run_time(const struct wset_recording *recording)
{
	return format_duration((double)wset_recording_run_ns(recording));
}

static void describe_gaps(GPtrArray *lines,
			  const struct wset_recording *recording)
{
	if (!recording->whole)
		g_ptr_array_add(
			lines,
			g_strdup_printf(
				"The file is truncated: this is the first %s, up to its last whole block.",
				run_time(recording).text));
	for (size_t i = 0; i < recording->gap_count; i++) {
		const struct wset_gap *gap = &recording->gaps[i];
		GString *line = g_string_new(gap->lost ? "Lost " : "Missing ");

		if (gap->lost)
			g_string_append_printf(line, "%" PRIu64 " ", gap->lost);
		g_string_append_printf(line, "%s: %s", gap->what, gap->why);
		add_line(lines, line);
	}
}

static void describe_thinning(GPtrArray *lines,
			      const struct wset_recording *recording)
{
	const struct wset_thinning *thinning = &recording->info.thinning;

	if (thinning->shift)
		g_ptr_array_add(
			lines,
			g_strdup_printf(
				"Thinned: the levels are of every window. What needs addresses, such as whose memory it is, comes from each level's windows around one random tick in %" PRIu64
				".",
				wset_thinning_ticks(
					thinning,
					recording->report.target.step)));
}

static void describe_cold(GPtrArray *lines, const struct view *view)
{
	int level = view->overview.cold_level;
	const struct wset_cold *cold;
	GString *line;

	if (view->has_level && view->level < WSET_LEVEL_TOTAL &&
	    view->overview.cold[view->level].windows)
		level = (int)view->level;
	if (level < 0)
		return;
	cold = &view->overview.cold[level];
	line = g_string_new(NULL);
	g_string_printf(line, "Cold: %s%s of the %s resident (%.0f%%) ",
			cold->exact ? "" : "about ",
			format_bytes(cold->cold_bytes).text,
			format_bytes(cold->resident_bytes).text,
			100.0 * (double)cold->cold_bytes /
				(double)cold->resident_bytes);
	if (cold->partial)
		g_string_append_printf(
			line, "was not touched in the last %s",
			format_duration((double)cold->window_ns).text);
	else
		g_string_append_printf(
			line, "is not touched in a %swindow of %s",
			cold->windows > 1 ? "typical " : "",
			format_window(&view->recording->report.target, level)
				.text);
	if (cold->processes > 1)
		g_string_append_printf(
			line,
			". That is summed over %zu processes, so a shared page counts in each",
			cold->processes);
	add_line(lines, line);
}

static void describe_fit(GString *line, const struct view *view,
			 const struct wset_fit *fit)
{
	const struct wset_target *target = &view->recording->report.target;

	g_string_append_printf(line, "L%u (%s) ", fit->cache.level,
			       format_bytes(fit->cache.bytes).text);
	if (fit->level < 0)
		g_string_append(line, fit->next_exceeds ?
					      "holds no window" :
					      "is not known to hold a window");
	else
		g_string_append_printf(
			line, "holds %s up to %s",
			fit->level == view->overview.longest_level ?
				"every window," :
				"windows",
			format_window(target, fit->level).text);
}

static void describe_caches(GPtrArray *lines, const struct view *view)
{
	const struct wset_overview *overview = &view->overview;
	bool doubt = false;
	GString *line;

	if (!overview->fit_count)
		return;
	line = g_string_new("Caches, by each window's 95th percentile: ");
	for (size_t i = 0; i < overview->fit_count; i++) {
		const struct wset_fit *fit = &overview->fits[i];

		g_string_append(line, i ? "; " : "");
		describe_fit(line, view, fit);
		doubt |= fit->level < overview->longest_level &&
			 !fit->next_exceeds;
	}
	if (doubt)
		g_string_append(
			line,
			". A page without hints counts whole, so more may fit");
	add_line(lines, line);
}

GPtrArray *report_summary(const struct view *view)
{
	GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);

	describe_gaps(lines, view->recording);
	describe_thinning(lines, view->recording);
	stretch_describe(lines, view->recording);
	describe_cold(lines, view);
	describe_caches(lines, view);
	for (size_t i = 0; sections[i]; i++)
		if (sections[i]->summary &&
		    (!sections[i]->has_data ||
		     sections[i]->has_data(view->recording)))
			sections[i]->summary(lines, view);
	return lines;
}

static void print_subject(FILE *out, const struct wset_recording *recording)
{
	const struct wset_ending *ending = &recording->ending;
	const struct wset_info *info = &recording->info;
	char *subject = g_strdup_printf(
		"Recording of %.*s%s", SHOWN_COMMAND_BYTES, info->command,
		strlen(info->command) > SHOWN_COMMAND_BYTES ? "..." : "");

	print_sentence(out, subject);
	g_free(subject);
	fprintf(out, "%s %s", ending->exited ? "Ran for" : "Recorded for",
		run_time(recording).text);
	if (ending->exited)
		fprintf(out, ", with %s of CPU; exit status %u",
			format_duration(
				(double)(ending->user_ns + ending->system_ns))
				.text,
			ending->status);
	if (info->runs > 1)
		fprintf(out, "; run %u of %u", info->run, info->runs);
	fputc('\n', out);
}

void report_print_head(FILE *out, const struct view *view)
{
	g_autoptr(GPtrArray) lines = report_summary(view);

	print_subject(out, view->recording);
	if (lines->len)
		fputc('\n', out);
	for (size_t i = 0; i < lines->len; i++)
		print_sentence(out, lines->pdata[i]);
}
