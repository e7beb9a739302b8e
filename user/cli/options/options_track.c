// SPDX-License-Identifier: GPL-2.0
/* The options that say how a target is tracked. */
#include "cli/errors.h"
#include "cli/options/options.h"
#include "cli/options/parse.h"

static bool take_period(struct request *request, const char *text)
{
	enum parse_result result =
		parse_period(text, &request->track.period_ns);

	if (result == PARSE_NO_UNIT)
		complain(
			"--period '%.64s' is ambiguous without a unit; add us, ms, s, min or h, as in 20ms",
			text);
	else if (result != PARSE_OK)
		complain(
			"--period '%.64s' is %s; give a time from 1ms to 1h, such as 20ms or 0.5s, or 'manual'",
			text,
			result == PARSE_MALFORMED ? "not a time" :
						    "out of range");
	request->track.has_period = true;
	return result == PARSE_OK;
}

static bool take_step(struct request *request, const char *text)
{
	request->track.has_step = true;
	return take_u32("step", text, WSET_STEP_MIN, WSET_STEP_MAX,
			&request->track.step);
}

/* Each of three options decides how much is sampled, so only one may. */
static bool sampling_is_open(bool decided)
{
	if (decided)
		complain(
			"--exact, --max-overhead and --sample-shift contradict each other; give only one");
	return !decided;
}

static bool take_budget(struct request *request, const char *text)
{
	struct wset_track_options *track = &request->track;
	enum parse_result result;

	if (!sampling_is_open(track->has_shift ||
			      (track->has_budget && !track->budget_ppm)))
		return false;
	result = parse_budget(text, &track->budget_ppm);
	if (result != PARSE_OK)
		complain(
			"--max-overhead '%.64s' is %s; give a percentage of one CPU from 0.0001 to 100, or use --exact for no limit",
			text,
			result == PARSE_MALFORMED ? "not a percentage" :
						    "out of range");
	track->has_budget = true;
	return result == PARSE_OK;
}

static bool take_exact(struct request *request, const char *text G_GNUC_UNUSED)
{
	struct wset_track_options *track = &request->track;

	if (!sampling_is_open(track->has_shift || track->budget_ppm))
		return false;
	track->has_budget = true;
	track->budget_ppm = WSET_BUDGET_EXACT;
	return true;
}

static bool take_shift(struct request *request, const char *text)
{
	struct wset_track_options *track = &request->track;

	track->has_shift = true;
	return sampling_is_open(track->has_budget) &&
	       take_u32("sample-shift", text, 0, WSET_SHIFT_MAX, &track->shift);
}

static bool take_seed(struct request *request, const char *text)
{
	request->track.has_seed = true;
	return take_integer("seed", text, 0, UINT64_MAX, &request->track.seed);
}

static bool take_no_snapshots(struct request *request,
			      const char *text G_GNUC_UNUSED)
{
	request->track.options |= WSET_OPT_NO_SNAPSHOTS;
	return true;
}

static bool take_no_cache(struct request *request,
			  const char *text G_GNUC_UNUSED)
{
	request->track.options |= WSET_OPT_NO_CACHE;
	return true;
}

static bool take_no_idle_skip(struct request *request,
			      const char *text G_GNUC_UNUSED)
{
	request->track.options |= WSET_OPT_NO_IDLE_SKIP;
	return true;
}

const struct option_spec track_options[] = {
	{ "period", "T|manual", "time between ticks, 1ms to 1h (default 20ms)",
	  .take = take_period },
	{ "step", "N", "windows grow 2^N times a level, 1 to 4 (default 2)",
	  .take = take_step },
	{ "no-snapshots", NULL, "keep only the total",
	  .take = take_no_snapshots },
	{ "no-cache", NULL, "leave out the page cache that read() uses",
	  .take = take_no_cache },
	{ "max-overhead", "PERCENT",
	  "of one CPU (default 2); above it, pages are sampled",
	  .take = take_budget },
	{ "exact", NULL, "never sample, whatever it costs",
	  .take = take_exact },
	{ "sample-shift", "N", "for checking: level 0 watches one page in 2^N",
	  .take = take_shift },
	{ "seed", "N", "for checking: fix the choice of sampled pages",
	  .take = take_seed },
	{ "no-idle-skip", NULL,
	  "for checking: read every page table at every tick",
	  .take = take_no_idle_skip },
	{},
};
