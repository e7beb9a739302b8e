// SPDX-License-Identifier: GPL-2.0
/* What is known of a run as a whole: its times, its peak RSS, what it lacks. */
#include <inttypes.h>
#include <math.h>

#include "cli/diff/comparison.h"

static bool is_whole_program(const struct wset_recording *recording)
{
	return recording->whole && recording->ending.exited;
}

uint64_t run_compared_ns(const struct run *run)
{
	return run->recording->narrowed ?
		       wset_recording_stretch_ns(run->recording) :
		       wset_recording_run_ns(run->recording);
}

bool comparison_is_of_whole_programs(const struct comparison *comparison)
{
	for_each_run(run, comparison)
		if (!is_whole_program(run->recording))
			return false;
	return true;
}

double comparison_speedup(const struct comparison *comparison)
{
	const struct wset_pair *elapsed =
		comparison->tables[TABLE_TIMES]->pairs->pdata[0];

	if (!comparison_is_of_whole_programs(comparison) ||
	    !(elapsed->change.b > 0))
		return NAN;
	return elapsed->change.a / elapsed->change.b;
}

static void add(struct wset_pairing *table, const struct run *run,
		const char *name, uint64_t value)
{
	wset_pair_add(wset_pairing_row(table, run->side, name, name), run->side,
		      run->number, (double)value);
}

/* The first window is left out: it holds the start, or the wait for a caller. */
static void add_time_per_tick(struct wset_pairing *table, const struct run *run)
{
	const struct wset_series *series = &run->recording->report.series[0];
	double *times = g_new(double, series->count + 1);
	const char *name = "time per tick";
	size_t count = 0;

	for (size_t i = 1; i < series->count; i++) {
		const struct wset_sample *sample = &series->samples[i];

		if (!(sample->flags & WSET_SAMPLE_IRREGULAR))
			times[count++] =
				(double)(sample->end_ns - sample->start_ns);
	}
	if (count)
		wset_pairing_row(table, run->side, name, name)
			->sides[run->side]
			.runs.digests[run->number] =
			wset_digest_of(times, count);
	g_free(times);
}

static void note_flaws(GPtrArray *notes, const struct run *run)
{
	const struct wset_recording *recording = run->recording;

	if (!recording->whole)
		say_once(notes, "%s was cut short.", run->path);
	if (is_whole_program(recording) && recording->ending.status)
		say_once(
			notes,
			"The program in %s ended with status %u, so it may not have done all its work.",
			run->path, recording->ending.status);
	if (recording->info.thinning.shift)
		say_once(
			notes,
			"%s was recorded with --thin, so what needs addresses, such as whose memory it is, comes from windows drawn at random.",
			run->path);
	for (size_t i = 0; i < recording->gap_count; i++) {
		const struct wset_gap *gap = &recording->gaps[i];

		if (gap->lost)
			say_once(notes, "%s lost %s (%" PRIu64 "): %s",
				 run->path, gap->what, gap->lost, gap->why);
	}
}

void compare_runs(struct comparison *comparison)
{
	struct wset_pairing *times = comparison_pairing(comparison, 0);
	struct wset_pairing *resident =
		comparison_pairing(comparison, WSET_PAGE_SIZE);
	bool whole = comparison_is_of_whole_programs(comparison);

	for_each_run(run, comparison) {
		const struct wset_recording *recording = run->recording;
		const struct wset_target *target = &recording->report.target;
		const struct wset_ending *ending = &recording->ending;

		add(times, run, whole ? "run time" : "recorded time",
		    wset_recording_run_ns(recording));
		if (whole)
			add(times, run, "CPU time",
			    ending->user_ns + ending->system_ns);
		if (recording->has_levels &&
		    target->period_ns == WSET_PERIOD_MANUAL)
			add_time_per_tick(times, run);
		if (target->peak_rss_bytes)
			add(resident, run, "peak RSS", target->peak_rss_bytes);
		note_flaws(comparison->notes, run);
	}
	wset_pairing_judge(times, NAN);
	wset_pairing_judge(resident, NAN);
	comparison->tables[TABLE_TIMES] = times;
	comparison->tables[TABLE_RESIDENT] = resident;
}
