// SPDX-License-Identifier: GPL-2.0
/* The top of a report: what was recorded, and what the figures mean. */
#include <inttypes.h>
#include <string.h>

#include "cli/render/answer.h"
#include "cli/render/format.h"
#include "cli/report/parts.h"
#include "cli/report/stretch.h"
#include "cli/report/whose.h"
#include "lib/engine/engine.h"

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

int report_census_level(const struct view *view)
{
	if (view->answer.level < WSET_LEVEL_TOTAL &&
	    view->overview.cold[view->answer.level].windows)
		return (int)view->answer.level;
	return view->has_level ? -1 : view->overview.cold_level;
}

/* For windows that have no such figure of their own, from the censuses. */
static void describe_cold(GPtrArray *lines, const struct view *view)
{
	int level = report_census_level(view);
	const struct wset_cold *cold;
	GString *line;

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
		g_string_append_printf(line, "%s too small for %s of its work",
				       fit->next_exceeds ? "is" : "may be",
				       format_window(target, 0).text);
	else
		g_string_append_printf(
			line, "holds %s of its work%s",
			format_window(target, fit->level).text,
			fit->level == view->overview.longest_level ?
				", the longest window" :
				"");
}

static void describe_caches(GPtrArray *lines, const struct view *view)
{
	const struct wset_overview *overview = &view->overview;
	bool doubt = false;
	GString *line;

	if (!overview->fit_count)
		return;
	line = g_string_new("CPU caches, in 19 windows of 20: ");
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

static void describe_whose(GPtrArray *lines, const struct view *view)
{
	struct view steady;

	/* A guest's memory all looks cold. */
	if (view->recording->report.target.unseen & WSET_UNSEEN_GUEST)
		return;
	if (view->steady) {
		whose_describe(lines, view->steady);
		return;
	}
	steady = report_steady_view(view);
	steady.kept = NULL;
	whose_describe(lines, &steady);
	report_view_release(&steady);
}

static bool lacks_asked_window(const struct view *view)
{
	return view->has_level && view->level != WSET_LEVEL_TOTAL &&
	       view->answer.scope == WSET_SCOPE_LAST;
}

static void excuse_window(GPtrArray *lines, const struct view *view)
{
	const struct wset_recording *recording = view->recording;
	char *needs = lines->pdata[0];

	lines->pdata[0] = g_strdup_printf(
		"%s The %s has no whole window of the length that was asked for (%s).",
		needs, recording->narrowed ? "stretch" : "run",
		format_window(&recording->report.target, view->level).text);
	g_free(needs);
}

GPtrArray *report_sizes(const struct view *view)
{
	GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);

	answer_add_sizes(lines, &view->recording->report, &view->answer);
	if (lines->len && lacks_asked_window(view))
		excuse_window(lines, view);
	if (!view->answer.medians[WSET_QUANTITY_RESIDENT].figure.value)
		describe_cold(lines, view);
	return lines;
}

GPtrArray *report_answer(const struct view *view)
{
	const struct wset_recording *recording = view->recording;
	const struct wset_answer *answer = &view->answer;
	GPtrArray *lines = report_sizes(view);

	describe_whose(lines, view);
	if (stretch_is_chosen())
		stretch_describe(lines, recording);
	else if (recording->has_levels)
		answer_add_phases(lines, &recording->report, answer,
				  recording->info.start_ns);
	return lines;
}

GPtrArray *report_remarks(const struct view *view)
{
	GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);

	describe_gaps(lines, view->recording);
	describe_thinning(lines, view->recording);
	/* Only who counts lines is likely to be fitting a cache. */
	if (view->verbose || view->json ||
	    wset_report_has_hints(&view->recording->report))
		describe_caches(lines, view);
	for (size_t i = 0; sections[i]; i++)
		if (sections[i]->summary &&
		    (!sections[i]->has_data ||
		     sections[i]->has_data(view->recording)))
			sections[i]->summary(lines, view);
	return lines;
}

static void add_mentions(GPtrArray *lines, const struct view *view)
{
	for (size_t i = 0; sections[i]; i++)
		if (sections[i]->mention &&
		    sections[i]->mode() == SECTION_OFF &&
		    sections[i]->has_data(view->recording))
			g_ptr_array_add(lines, g_strdup(sections[i]->mention));
}

GPtrArray *report_summary(const struct view *view)
{
	GPtrArray *lines = report_answer(view);

	g_ptr_array_extend_and_steal(lines, report_remarks(view));
	add_mentions(lines, view);
	return lines;
}

static void add_next(GPtrArray *lines, const struct view *view)
{
	const struct wset_recording *recording = view->recording;
	/* A pipe cannot be read again. */
	bool is_stdin = !strcmp(view->path, "-") ||
			!strcmp(view->path, "/dev/stdin");
	g_autofree char *path = answer_quote(is_stdin ? "FILE" : view->path);
	const char *options = "--html run.html", *purpose = "explore it";
	bool advises = recording->report.target.cgroup[0] &&
		       recording->has_levels;
	GString *command;

	if (any_section(SECTION_ADDED))
		return;
	if (advises) {
		options = "--advise";
		purpose = recording->narrowed ? "limits for the whole run" :
						"which limits to set";
	} else if (stacks_section.has_data(recording)) {
		bool knows_cold = wset_recording_has_addresses(recording);

		options = knows_cold ? "--cold" : "--stacks";
		purpose = "stack by stack";
	} else if (recording->has_levels) {
		options = "--maps";
		purpose = "mapping by mapping";
	}
	command = g_string_new(NULL);
	g_string_printf(command, "wsetctl report %s %s", path, options);
	/* A limit that fits only a stretch, or a short window, could kill. */
	if (!advises)
		stretch_repeat(command,
			       view->has_level && !lacks_asked_window(view) ?
				       (int)view->level :
				       WSET_ANY_LEVEL);
	answer_add_next(lines, g_string_free(command, false), purpose);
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
	if (recording->has_levels &&
	    recording->report.target.engine != WSET_ENGINE_MODULE)
		fprintf(out, "; by the %s engine",
			wset_engine_name(recording->report.target.engine));
	if (info->runs > 1)
		fprintf(out, "; run %u of %u", info->run, info->runs);
	fputc('\n', out);
}

void report_print_head(FILE *out, const struct view *view)
{
	g_autoptr(GPtrArray) answer = report_answer(view);
	g_autoptr(GPtrArray) remarks = report_remarks(view);

	add_next(answer, view);
	add_mentions(remarks, view);
	print_subject(out, view->recording);
	answer_print(out, answer);
	if (remarks->len)
		fputc('\n', out);
	for (size_t i = 0; i < remarks->len; i++)
		print_sentence(out, remarks->pdata[i]);
}
