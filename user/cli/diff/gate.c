// SPDX-License-Identifier: GPL-2.0
/*
 * --fail-over. Only the levels are judged: among hundreds of stacks, some would
 * seem to have grown by chance, and memory may just have changed hands.
 */
#include <math.h>

#include "cli/diff/comparison.h"
#include "cli/diff/render.h"
#include "cli/errors.h"

/* A's median in its longest window with enough samples, as a mean over runs. */
static double longest_median(const struct comparison *comparison,
			     enum wset_unit unit)
{
	double size = wset_unit_bytes(unit);
	double sum = 0;

	for_each_run(run, comparison) {
		const struct wset_series *series =
			run->recording->report.series;
		int k = WSET_LEVEL_TOTAL - 1;

		while (k > 0 && series[k].stats.regular < WSET_MIN_SAMPLES)
			k--;
		if (run->side == WSET_A)
			sum += (double)series[k].stats.units[unit].median;
	}
	return size * sum / (double)comparison->counts[WSET_A];
}

/*
 * The most that A would touch in the same window of the clock, if it ran at B's
 * speed: in proportion, but no more than its total. If the speed is not known,
 * what A touches when given much longer.
 */
static double at_equal_speed(const struct comparison *comparison,
			     const struct wset_pair *pair, enum wset_unit unit)
{
	double speedup = comparison_speedup(comparison), a = pair->change.a;

	if (pair->window < 0 || isinf(pair->window))
		return a;
	if (isnan(speedup))
		return fmax(a, longest_median(comparison, unit));
	return fmax(a, fmin(a * speedup, a / pair->share));
}

static void excuse(struct comparison *comparison)
{
	if (isnan(comparison_speedup(comparison)))
		say_once(
			comparison->summary,
			"Some windows grew, but hold no more than A's longer ones do, as if B only ran faster. The gate lets that pass; to rule it out, record whole runs, or use --period manual and wset_tick().");
	else
		say_once(
			comparison->summary,
			"Some windows grew by no more than B's speed explains. The gate lets that pass; to compare equal work, use --period manual and wset_tick().");
}

static void judge_table(struct comparison *comparison, enum table_id id,
			enum wset_unit unit)
{
	const struct wset_pairing *table = comparison->tables[id];
	struct gate *gate = &comparison->gate;
	double limit = 1 + gate->percent / 100;

	for (size_t i = 0; table && i < table->pairs->len; i++) {
		struct wset_pair *pair = table->pairs->pdata[i];
		const struct wset_change *change = &pair->change;
		double allowed;

		gate->judged += wset_change_was_judged(change);
		if (change->verdict != WSET_LARGER ||
		    change->b <= change->a * limit)
			continue;
		allowed = at_equal_speed(comparison, pair, unit);
		if (change->b > allowed * limit &&
		    change->b > allowed + change->margin)
			g_ptr_array_add(gate->failures, pair);
		else
			excuse(comparison);
	}
}

static void say_outcome(struct comparison *comparison)
{
	g_autofree char *grown =
		list_changes(comparison->gate.failures, WSET_LARGER);
	const struct gate *gate = &comparison->gate;

	if (gate->failed)
		say_once(
			comparison->summary,
			"Gate failed: the working set grew by more than %g%%: %s.",
			gate->percent, grown);
	else if (gate->judged)
		say_once(
			comparison->summary,
			"Gate passed: no level shows a real growth of more than %g%%.",
			gate->percent);
	else
		say_once(
			comparison->summary,
			"Gate undecided: no level has enough samples on both sides. Record with --repeat, or for longer.");
}

bool gate_judge(struct comparison *comparison, double percent)
{
	struct gate *gate = &comparison->gate;

	if (!comparison->tables[TABLE_PAGES]) {
		complain(
			"--fail-over has no working set to judge; record both sides with the module loaded, as root");
		return false;
	}
	gate->asked = true;
	gate->percent = percent;
	judge_table(comparison, TABLE_PAGES, WSET_UNIT_PAGES);
	judge_table(comparison, TABLE_LINES, WSET_UNIT_LINES);
	gate->failed = gate->failures->len;
	say_outcome(comparison);
	return true;
}
