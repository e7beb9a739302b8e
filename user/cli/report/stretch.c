// SPDX-License-Identifier: GPL-2.0
#include "cli/report/stretch.h"

#include <errno.h>
#include <math.h>
#include <string.h>

#include "cli/errors.h"
#include "cli/options/options.h"
#include "cli/options/parse.h"
#include "cli/render/answer.h"
#include "cli/render/format.h"
#include "cli/render/json.h"
#include "lib/levels/run_phases.h"
#include "lib/recording/narrow.h"

/* The first two are from the start of the recording. 0: not given. */
static uint64_t from_ns, to_ns, window_ns;
/* Those three as they were typed, or NULL. */
static const char *from_text, *to_text, *window_text;
static bool steady;

static bool take_from(struct request *request G_GNUC_UNUSED, const char *text)
{
	from_text = text;
	from_ns = 0;
	/* Zero is no duration, but is a place to begin. */
	if (parse_duration(text, &from_ns) == PARSE_OUT_OF_RANGE &&
	    !g_ascii_strtod(text, NULL))
		return true;
	return take_duration("from", text, &from_ns);
}

static bool take_to(struct request *request G_GNUC_UNUSED, const char *text)
{
	to_text = text;
	return take_duration("to", text, &to_ns);
}

static bool take_window(struct request *request G_GNUC_UNUSED, const char *text)
{
	window_text = text;
	return take_duration("window", text, &window_ns);
}

const struct option_spec stretch_options[] = {
	{ "window", "T", "the level whose window is nearest to T, as in 1min",
	  .take = take_window },
	{ "from", "T", "leave out the run's first T, as in 30s",
	  .take = take_from },
	{ "to", "T", "leave out what came over T after its start",
	  .take = take_to },
	{ "steady", NULL, "only the longest phase in which it stays level",
	  .flag = &steady },
	{},
};

bool stretch_options_agree(const struct request *request)
{
	if (steady && (from_text || to_ns))
		complain(
			"--steady finds a stretch itself; leave it out, or --from and --to");
	else if (to_ns && to_ns <= from_ns)
		complain(
			"--to must be later than --from; both count from the start of the recording");
	else if (window_ns && request->has_level)
		complain(
			"--window and --level each choose the level; leave one out");
	else
		return true;
	return false;
}

bool stretch_is_chosen(void)
{
	return steady || from_text || to_ns;
}

/* "--from 0" chooses the whole run, which needs no narrowing. */
static bool narrows(void)
{
	return steady || from_ns || to_ns;
}

unsigned int stretch_parts(void)
{
	return narrows() ? WSET_LOAD_OWNERS | WSET_LOAD_FILES : 0;
}

static bool narrow(struct wset_recording **recording, const char *path,
		   uint64_t from, uint64_t to)
{
	struct wset_recording *whole = *recording, *part;
	int err = wset_recording_part(&part, whole, from, to);

	if (err == -ENODATA)
		complain(
			"no whole window of '%s' lies in that stretch; it ran for %s, so widen --from and --to within that%s",
			path,
			format_duration((double)wset_recording_run_ns(whole))
				.text,
			whole->report.target.engine == WSET_ENGINE_PROC ?
				". The proc engine leaves gaps between its windows; --samples lists them" :
				"");
	else if (err)
		complain("cannot narrow '%s': %s", path, strerror(-err));
	if (err)
		return false;
	part->owned_uncut = whole;
	*recording = part;
	return true;
}

/* "10M" parses as minutes, but is how --tick-instructions takes a count. */
static bool is_count(const char *text, const struct wset_target *target)
{
	if (!target->tick_instructions || !text || !g_str_has_suffix(text, "M"))
		return false;
	complain(
		"--from and --to take times, not counts of instructions such as '%.64s'; the report's 'Phases' and --samples have the times",
		text);
	return true;
}

bool stretch_apply(struct wset_recording **recording, const char *path)
{
	const struct wset_report *report = &(*recording)->report;
	uint64_t start_ns = (*recording)->info.start_ns;
	const struct wset_run_phase *longest;
	struct wset_run_phases phases;

	if (!narrows())
		return true;
	if (!report->series[0].count) {
		complain(
			"'%s' has no windows to choose from; leave out --from, --to and --steady",
			path);
		return false;
	}
	if (is_count(from_text, &report->target) ||
	    is_count(to_text, &report->target))
		return false;
	if (!steady)
		return narrow(recording, path, from_ns ? start_ns + from_ns : 0,
			      to_ns ? start_ns + to_ns : UINT64_MAX);
	phases = wset_run_phases_of(report);
	longest = wset_longest_phase(&phases);
	if (longest)
		return narrow(recording, path, longest->from_ns,
			      longest->to_ns);
	complain(
		"'%s' has no steady phase; record for longer, or choose a stretch with --from and --to",
		path);
	return false;
}

static double distance_of(const struct wset_target *target, unsigned int level)
{
	return fabs(log(wset_window_ns(target, level) / (double)window_ns));
}

bool stretch_level(const struct request *request,
		   const struct wset_recording *recording, int *level)
{
	const struct wset_target *target = &recording->report.target;

	*level = request->has_level ? (int)request->level : WSET_ANY_LEVEL;
	if (!window_ns)
		return true;
	if (target->period_ns == WSET_PERIOD_MANUAL) {
		complain(
			"--window needs windows of a length in time, and this recording has none; use --level");
		return false;
	}
	*level = 0;
	for (unsigned int k = 1; k < WSET_LEVEL_TOTAL; k++)
		if (distance_of(target, k) < distance_of(target, *level))
			*level = (int)k;
	return true;
}

static void repeat_option(GString *command, const char *name, const char *text)
{
	g_autofree char *quoted = text ? answer_quote(text) : NULL;

	if (quoted)
		g_string_append_printf(command, " --%s %s", name, quoted);
}

void stretch_repeat(GString *command, int level)
{
	repeat_option(command, "from", from_text);
	repeat_option(command, "to", to_text);
	if (steady)
		g_string_append(command, " --steady");
	if (level == WSET_ANY_LEVEL)
		return;
	if (window_text)
		repeat_option(command, "window", window_text);
	else
		g_string_append_printf(command, " --level %d", level);
}

static struct label span_of(const struct wset_recording *recording)
{
	return answer_span(recording->from_ns, recording->to_ns,
			   recording->info.start_ns);
}

void stretch_describe(GPtrArray *lines, const struct wset_recording *recording)
{
	if (!recording->narrowed) {
		g_ptr_array_add(lines, g_strdup("When: the whole run."));
		return;
	}
	g_ptr_array_add(
		lines,
		g_strdup_printf(
			"When: %s%s%s. Costs, peak RSS, processes, and counts of allocations, fields and sizes are of the whole run.",
			steady ? answer_longest_phase(
					 &recording->report.target) :
				 "",
			steady ? ", " : "", span_of(recording).text));
}

void stretch_put(json_t *object, const struct wset_recording *recording)
{
	json_put(object, "stretch",
		 recording->narrowed ?
			 json_span(recording->from_ns, recording->to_ns) :
			 json_null());
}
