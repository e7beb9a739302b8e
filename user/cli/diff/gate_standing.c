// SPDX-License-Identifier: GPL-2.0
/* What makes two sides unfit to be judged, whatever their figures. */
#include "cli/diff/comparison.h"
#include "lib/recording/own_code.h"

/* Recordings whose lengths differ by more have had unequal time to touch memory. */
#define UNEQUAL_LENGTHS 1.25

/* Such a run touched at least its total, but its windows may be of other work. */
static void note_unfinished(struct standing *standing, const struct run *run)
{
	standing->may_pass = false;
	standing->windows_count = false;
	standing->total_may_fail &= run->side == WSET_B;
}

static void check_endings(struct comparison *comparison,
			  struct standing *standing)
{
	const struct wset_ending *model =
		&comparison_first(comparison, WSET_A)->recording->ending;

	for_each_run(run, comparison) {
		const struct wset_ending *ending = &run->recording->ending;

		if (!run->recording->whole) {
			gate_add_reason(&comparison->gate,
					"Record it again, to its end.",
					"%s was cut short.", run->path);
			note_unfinished(standing, run);
		} else if (ending->exited && model->exited &&
			   ending->status != model->status) {
			gate_add_reason(
				&comparison->gate,
				"Record runs that do the same work.",
				"The program ended with status %u in %s, but with %u in %s.",
				ending->status, run->path, model->status,
				comparison_first(comparison, WSET_A)->path);
			note_unfinished(standing, run);
			standing->total_may_fail &= !model->status;
		}
	}
}

static double mean_length(const struct comparison *comparison,
			  enum wset_side side)
{
	double sum = 0;

	for_each_run(run, comparison)
		if (run->side == side)
			sum += (double)run_compared_ns(run);
	return sum / (double)comparison->counts[side];
}

static void check_lengths(struct comparison *comparison,
			  struct standing *standing)
{
	double a = mean_length(comparison, WSET_A);
	double b = mean_length(comparison, WSET_B);

	if (comparison_is_of_whole_programs(comparison) ||
	    !standing->may_pass || MAX(a, b) <= UNEQUAL_LENGTHS * MIN(a, b))
		return;
	if (b > a) {
		standing->total_may_fail = false;
		return;
	}
	standing->may_pass = false;
	gate_add_reason(&comparison->gate,
			"Record both sides with the same --duration.",
			"B was recorded for %s, but A for %s.",
			format_duration(b).text, format_duration(a).text);
}

static void check_cache(struct comparison *comparison)
{
	const struct run *blind = NULL, *seeing = NULL;

	for_each_run(run, comparison) {
		if (wset_report_total(&run->recording->report)->has_cache)
			seeing = run;
		else
			blind = run;
	}
	if (blind && seeing)
		gate_add_reason(
			&comparison->gate,
			"Record both sides in the same way, on the same kernel.",
			"%s sees the page cache, but %s does not.",
			seeing->path, blind->path);
}

/* Each engine counts other pages: hints, for one, leave out code. */
static void check_engines(struct comparison *comparison,
			  struct standing *standing)
{
	const struct run *first = comparison_first(comparison, WSET_A);
	const struct wset_target *model = &first->recording->report.target;

	for_each_run(run, comparison) {
		const struct wset_target *target =
			&run->recording->report.target;

		if (target->engine == model->engine &&
		    (target->producer == WSET_PRODUCER_VALGRIND) ==
			    (model->producer == WSET_PRODUCER_VALGRIND))
			continue;
		gate_add_reason(
			&comparison->gate,
			"Record both sides with the same engine, and with --lines on both or neither.",
			"%s and %s were measured in ways that count different pages.",
			first->path, run->path);
		*standing = (struct standing){ 0 };
		return;
	}
}

static bool only_b_preloads(const struct comparison *comparison)
{
	bool with[WSET_SIDES] = { false };

	for_each_run(run, comparison) {
		GPtrArray *code = wset_own_code_find(run->recording->spaces);

		if (!code)
			continue;
		with[run->side] = true;
		g_ptr_array_unref(code);
	}
	return with[WSET_B] && !with[WSET_A];
}

struct standing gate_standing(struct comparison *comparison)
{
	struct standing standing = { true, true, true,
				     only_b_preloads(comparison) };

	check_engines(comparison, &standing);
	check_endings(comparison, &standing);
	check_lengths(comparison, &standing);
	check_cache(comparison);
	return standing;
}
