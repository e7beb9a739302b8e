// SPDX-License-Identifier: GPL-2.0
/*
 * --fail-over. Only the levels are judged: among hundreds of stacks, some would
 * seem to have grown by chance, and memory may just have changed hands.
 */
#include <math.h>

#include "cli/diff/comparison.h"
#include "cli/errors.h"

/* By so much, a phase of one run may outpace another's for no fault of its own. */
#define SPEED_SLACK 1.5

/* Room for the samples that a verdict needs, and as many that are irregular. */
#define LONG_PHASE_TICKS (2 * WSET_MIN_SAMPLES)
/* It uses few of the lines in its pages, and more pages in a large program. */
#define PRELOAD_LINES_SHARE 0.25
#define PRELOAD_SLACK 8

/* One table, in one phase. */
struct trial {
	struct comparison *comparison;
	enum table_id id;
	struct standing standing;
	struct wset_phase phase;
	double stretch;
	const struct wset_pair *rows[WSET_LEVELS]; /* the shortest first */
	struct wset_growth growths[WSET_LEVELS];
	size_t count;
};

/* What A would touch in a window if it ran at B's speed. */
struct baseline {
	double least, most;
};

static void clear_reason(void *data)
{
	struct reason *reason = data;

	g_free(reason->cause);
	g_free(reason->remedy);
}

void gate_init(struct gate *gate)
{
	*gate = (struct gate){
		.rulings = g_array_new(false, false, sizeof(struct ruling)),
		.reasons = g_array_new(false, false, sizeof(struct reason)),
		.sentences = g_ptr_array_new_with_free_func(g_free),
	};
	g_array_set_clear_func(gate->reasons, clear_reason);
}

void gate_release(struct gate *gate)
{
	g_array_unref(gate->rulings);
	g_array_unref(gate->reasons);
	g_ptr_array_unref(gate->sentences);
}

const struct ruling *gate_ruling(const struct gate *gate,
				 const struct wset_pair *pair)
{
	for (size_t i = 0; i < gate->rulings->len; i++)
		if (g_array_index(gate->rulings, struct ruling, i).pair == pair)
			return &g_array_index(gate->rulings, struct ruling, i);
	return NULL;
}

static bool is_timed(const struct wset_pair *pair)
{
	return pair->window > 0 && isfinite(pair->window);
}

/* Likewise, to run slower leaves at least what lies on the line to a shorter one. */
static double at_lower_speed(const struct trial *trial, size_t row,
			     double speed)
{
	double a = trial->growths[row].means[WSET_A].value;
	double shorter = 0, part = 0;

	if (row && trial->growths[row - 1].windows) {
		shorter = fmin(trial->growths[row - 1].means[WSET_A].value, a);
		part = trial->rows[row - 1]->window / trial->rows[row]->window;
	}
	if (speed < part)
		return shorter * speed / part;
	return shorter + (a - shorter) * (speed - part) / (1 - part);
}

/*
 * To run twice as fast is to have a window twice as long. That holds at most
 * twice as much, and no more than a longer window does; and at least what lies
 * on the line to the next one.
 */
static struct baseline baseline_of(const struct trial *trial, size_t row)
{
	const struct wset_pair *pair = trial->rows[row];
	double a = trial->growths[row].means[WSET_A].value;
	double speedup = comparison_speedup(trial->comparison);
	double likely = fmax(speedup, 1);
	double fastest = isnan(speedup) ? INFINITY :
					  likely * trial->stretch * SPEED_SLACK;
	struct baseline baseline = { a, a };

	if (!is_timed(pair))
		return baseline;
	for (size_t i = row + 1; i < trial->count; i++) {
		double longer = trial->growths[i].means[WSET_A].value;
		double times = trial->rows[i]->window / pair->window;

		if (!trial->growths[i].windows)
			continue;
		/* If the speed is not known, the total would excuse anything. */
		if (isinf(times) && isinf(fastest))
			break;
		baseline.least = fmax(
			baseline.least,
			a + (longer - a) * fmin((likely - 1) / (times - 1), 1));
		baseline.most = fmax(baseline.most, fmin(longer, a * fastest));
		if (times >= fastest)
			break;
	}
	if (speedup < 1)
		baseline.least = at_lower_speed(trial, row, speedup);
	return baseline;
}

static enum doubt doubt_about(const struct wset_growth *growth, double limit,
			      struct baseline baseline)
{
	struct wset_window_size a = growth->means[WSET_A],
				b = growth->means[WSET_B];
	double excess = b.value - limit * baseline.least;

	if (isinf(b.high) || (excess > 0 && isinf(a.high)))
		return DOUBT_MAY_BE_LOW;
	if (excess > 0 && b.value <= limit * baseline.most)
		return DOUBT_SPEED;
	if (fabs(excess) > growth->margin && (a.low < a.high || b.low < b.high))
		return DOUBT_INTERVAL;
	return DOUBT_NOISE;
}

static double preload_bytes(const struct trial *trial)
{
	if (!trial->standing.only_b_preloads)
		return 0;
	return PRELOAD_BYTES *
	       (trial->id == TABLE_LINES ? PRELOAD_LINES_SHARE : 1);
}

/* @settled: a longer window has been shown to be under the threshold. */
static struct ruling rule(const struct trial *trial, size_t row, bool settled)
{
	const struct comparison *comparison = trial->comparison;
	const struct wset_growth *growth = &trial->growths[row];
	const struct wset_pair *pair = trial->rows[row];
	struct wset_window_size a = growth->means[WSET_A],
				b = growth->means[WSET_B];
	struct baseline baseline = baseline_of(trial, row);
	double limit = 1 + comparison->gate.percent / 100;
	double unit = level_unit_bytes(trial->id);
	double least = limit * (baseline.least - (a.value - a.low));
	double most = limit * (baseline.most + (a.high - a.value));
	double layout = comparison->runs->len > WSET_SIDES ? 1 : LAYOUT_UNITS;
	double preload = preload_bytes(trial);
	bool is_total = isinf(pair->window);
	struct ruling ruling = {
		.pair = pair,
		.table = trial->id,
		.outcome = OUTCOME_UNDECIDED,
		.doubt = doubt_about(growth, limit, baseline),
		.phase = is_total ? WSET_WHOLE_RUN : trial->phase,
		.growth = *growth,
	};

	if (b.low - fmax(growth->margin, layout * unit) >
	    most + PRELOAD_SLACK * preload) {
		if (is_total && !trial->standing.total_may_fail)
			ruling.doubt = DOUBT_RUNS;
		else if (!is_total && comparison->phases.shifted &&
			 wset_phase_is_whole(trial->phase))
			ruling.doubt = DOUBT_PHASES;
		else
			ruling.outcome = OUTCOME_FAILED;
	} else if (b.high + growth->margin <= least + preload + unit) {
		ruling.outcome = OUTCOME_PASSED;
		ruling.doubt = DOUBT_RUNS;
		if (!trial->standing.may_pass)
			ruling.outcome = OUTCOME_UNDECIDED;
	} else if (!is_total && isfinite(b.high) &&
		   b.value <= limit * baseline.most + preload + unit &&
		   (growth->windows < WSET_MIN_SAMPLES ||
		    (settled && is_timed(pair)))) {
		ruling.outcome = OUTCOME_NONE;
	} else if (preload > 0 && b.low - growth->margin > most) {
		ruling.doubt = DOUBT_PRELOAD;
	}
	return ruling;
}

static double ratio_of(const struct ruling *ruling)
{
	return ruling->growth.means[WSET_B].value /
	       ruling->growth.means[WSET_A].value;
}

static void keep_worst(struct ruling *kept, struct ruling ruling)
{
	if (!kept->pair || ruling.outcome > kept->outcome ||
	    (ruling.outcome == kept->outcome &&
	     ratio_of(&ruling) > ratio_of(kept)))
		*kept = ruling;
}

/* Whether the phase lasted for long enough that its total does not speak for it. */
static bool needs_windows(const struct trial *trial)
{
	double part = trial->phase.to - trial->phase.from;

	if (trial->id != TABLE_PAGES || !trial->standing.windows_count)
		return false;
	for_each_run(run, trial->comparison) {
		const struct wset_target *target =
			&run->recording->report.target;
		double ticks = target->period_ns == WSET_PERIOD_MANUAL ?
				       (double)target->ticks :
				       (double)run_compared_ns(run) /
					       (double)target->period_ns;

		if (part * ticks < LONG_PHASE_TICKS ||
		    target->options & WSET_OPT_NO_SNAPSHOTS)
			return false;
	}
	return true;
}

static void judge_phase(struct trial *trial, struct ruling *rulings)
{
	bool settled = false;

	for (size_t i = 0; i < trial->count; i++)
		trial->growths[i] = level_growth(trial->comparison, trial->id,
						 trial->rows[i], trial->phase);
	for (size_t i = trial->count; i-- > 0;) {
		bool is_total = isinf(trial->rows[i]->window);
		struct ruling ruling;

		if (!trial->growths[i].windows ||
		    !(is_total || trial->standing.windows_count))
			continue;
		ruling = rule(trial, i, settled);
		settled |= !is_total && ruling.outcome == OUTCOME_PASSED;
		keep_worst(&rulings[i], ruling);
	}
	trial->comparison->gate.lacks_windows |= !settled &&
						 needs_windows(trial);
}

static void judge_table(struct comparison *comparison, enum table_id id,
			struct standing standing)
{
	const struct wset_pairing *table = comparison->tables[id];
	struct trial trial = { comparison, id, .standing = standing };
	struct ruling rulings[WSET_LEVELS] = { 0 };

	for (size_t i = 0; table && i < table->pairs->len; i++)
		if (level_is_in_all(comparison, table->pairs->pdata[i]))
			trial.rows[trial.count++] = table->pairs->pdata[i];
	for (size_t i = 0; i < comparison->phases.count; i++) {
		trial.phase = comparison->phases.at[i];
		trial.stretch = comparison->phases.stretches[i];
		judge_phase(&trial, rulings);
	}
	for (size_t i = 0; i < trial.count; i++)
		if (rulings[i].pair)
			g_array_append_val(comparison->gate.rulings,
					   rulings[i]);
}

bool gate_judge(struct comparison *comparison, double percent)
{
	struct gate *gate = &comparison->gate;
	struct standing standing;

	if (!comparison->tables[TABLE_PAGES]) {
		complain(
			"--fail-over has no working set to judge, since a recording has no levels; record both sides again, and see 'wsetctl check' if that gives none");
		return false;
	}
	gate->asked = true;
	gate->percent = percent;
	standing = gate_standing(comparison);
	gate->allows_for_preload = standing.only_b_preloads;
	judge_table(comparison, TABLE_PAGES, standing);
	judge_table(comparison, TABLE_SUM, standing);
	judge_table(comparison, TABLE_LINES, standing);
	gate->outcome = gate->reasons->len || gate->lacks_windows ?
				OUTCOME_UNDECIDED :
				OUTCOME_PASSED;
	for (size_t i = 0; i < gate->rulings->len; i++)
		gate->outcome = MAX(
			gate->outcome,
			g_array_index(gate->rulings, struct ruling, i).outcome);
	gate_explain(comparison);
	return true;
}
