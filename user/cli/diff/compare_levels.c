// SPDX-License-Identifier: GPL-2.0
/* Levels are paired by the length of their windows, whatever their numbers. */
#include <inttypes.h>
#include <math.h>

#include "cli/diff/comparison.h"
#include "cli/report/files.h"

/* From the 95% interval of a sampled figure to one of 99%. */
#define INTERVAL_WIDENING 1.314

enum end {
	END_VALUE,
	END_LOW
};

enum line_figure {
	LINES_UNHINTED = 1 << 0,
	LINES_PARTLY_HINTED = 1 << 1,
	LINES_HINTED = 1 << 2,
};

double level_window(const struct wset_report *report, unsigned int level)
{
	const struct wset_target *target = &report->target;

	if (level == WSET_LEVEL_TOTAL)
		return INFINITY;
	if (target->period_ns == WSET_PERIOD_MANUAL)
		return -(double)wset_window_ticks(target, level) *
		       (double)MAX(target->tick_instructions, 1);
	return wset_window_ns(target, level);
}

static const struct wset_report *model_of(const struct comparison *comparison)
{
	return &comparison_first(comparison, WSET_A)->recording->report;
}

int run_level(const struct comparison *comparison, const struct run *run,
	      int level)
{
	for (int k = 0; k < WSET_LEVELS; k++)
		if (level_window(&run->recording->report, k) ==
		    level_window(model_of(comparison), level))
			return k;
	return -1;
}

struct label comparison_window(const struct comparison *comparison, int level)
{
	return format_window(&model_of(comparison)->target, level);
}

double level_unit_bytes(enum table_id id)
{
	return wset_unit_bytes(id == TABLE_LINES ? WSET_UNIT_LINES :
						   WSET_UNIT_PAGES);
}

struct wset_figure level_figure(const struct wset_sample *sample,
				enum table_id id)
{
	if (id == TABLE_PAGES || id == TABLE_LINES)
		return id == TABLE_PAGES ? sample->pages : sample->lines;
	return wset_sample_part(sample, id == TABLE_SUM ? WSET_PART_SUM :
							  WSET_PART_CACHE);
}

static uint32_t flags_of(const struct wset_sample *sample, enum table_id id)
{
	if (id == TABLE_PAGES || id == TABLE_LINES)
		return sample->flags;
	return wset_part_flags(sample, id == TABLE_SUM ? WSET_PART_SUM :
							 WSET_PART_CACHE);
}

static void add_level(struct wset_pair *pair, const struct run *run,
		      unsigned int level, enum table_id id, enum end end)
{
	const struct wset_series *series =
		&run->recording->report.series[level];
	bool is_total = level == WSET_LEVEL_TOTAL;
	const struct wset_sample *samples = is_total ? &series->level.last :
						       series->samples;
	size_t count = is_total ? series->level.has_last : series->count;
	double size = level_unit_bytes(id);
	struct wset_pair_side *side = &pair->sides[run->side];
	double *bytes = g_new(double, count + 1);
	double intervals = 0;
	size_t kept = 0;

	for (size_t i = 0; i < count; i++) {
		struct wset_figure figure = level_figure(&samples[i], id);

		if (!is_total && (samples[i].flags & WSET_SAMPLE_IRREGULAR))
			continue;
		bytes[kept++] = size * (double)(end == END_LOW ? figure.low :
								 figure.value);
		side->flags |= flags_of(&samples[i], id);
		if (figure.kind != WSET_KIND_EXACT)
			side->kind = end == END_LOW ?
					     WSET_KIND_LOW_END :
					     MAX(side->kind, figure.kind);
		if (samples[i].shift && figure.value > figure.low &&
		    figure.kind == WSET_KIND_ESTIMATE)
			intervals += size * (double)(figure.value - figure.low);
	}
	side->runs.digests[run->number] = wset_digest_of(bytes, kept);
	g_free(bytes);
	pair->window = level_window(&run->recording->report, level);
	if (side->level < 0)
		side->level = (int)level;
	/* One run watches the same pages throughout, so its samples hide this. */
	if (kept && pair->sides[WSET_A].runs.count == 1 &&
	    pair->sides[WSET_B].runs.count == 1)
		pair->resolution =
			hypot(pair->resolution,
			      INTERVAL_WIDENING * intervals / (double)kept);
}

static bool has_samples(const struct wset_pair *pair)
{
	return !isnan(pair->change.a) || !isnan(pair->change.b);
}

static int by_window(const void *left, const void *right)
{
	double x = fabs((*(const struct wset_pair *const *)left)->window);
	double y = fabs((*(const struct wset_pair *const *)right)->window);

	return (x > y) - (x < y);
}

static double baseline_total(const struct comparison *comparison,
			     enum table_id id)
{
	double size = level_unit_bytes(id);
	double sum = 0;

	for_each_run(run, comparison) {
		const struct wset_sample *total =
			wset_report_total(&run->recording->report);

		if (run->side == WSET_A)
			sum += (double)level_figure(total, id).value;
	}
	return size * sum / (double)comparison->counts[WSET_A];
}

static struct wset_pairing *pair_levels(struct comparison *comparison,
					enum table_id id, enum end end_a,
					enum end end_b)
{
	/* Where its stack and heap happen to begin can cost a program a page. */
	struct wset_pairing *table =
		comparison_pairing(comparison, level_unit_bytes(id));

	for_each_run(run, comparison) {
		const struct wset_target *target =
			&run->recording->report.target;

		for (unsigned int k = 0; k < WSET_LEVELS; k++) {
			struct label key = format_label(
				"%a", level_window(&run->recording->report, k));

			add_level(
				wset_pairing_row(table, run->side, key.text,
						 format_window(target, k).text),
				run, k, id,
				run->side == WSET_A ? end_a : end_b);
		}
	}
	wset_pairing_judge(table, baseline_total(comparison, id));
	for (size_t i = table->pairs->len; i-- > 0;)
		if (!has_samples(table->pairs->pdata[i]))
			g_ptr_array_remove_index(table->pairs, i);
	g_ptr_array_sort(table->pairs, by_window);
	return table;
}

static unsigned int line_figures(const struct comparison *comparison,
				 enum wset_side side)
{
	unsigned int figures = 0;

	for_each_run(run, comparison) {
		const struct wset_report *report = &run->recording->report;
		const struct wset_sample *total = wset_report_total(report);

		if (run->side != side)
			continue;
		if (!total->hinted_pages)
			figures |= LINES_UNHINTED;
		else if (total->lines.kind == WSET_KIND_BOUND)
			figures |= LINES_PARTLY_HINTED;
		else
			figures |= LINES_HINTED;
	}
	return figures;
}

static const char *describe_lines(unsigned int figures)
{
	if (figures == LINES_UNHINTED)
		return "has no hints";
	if (figures == LINES_HINTED)
		return "has hints for every page";
	return figures == LINES_PARTLY_HINTED ? "has hints for some pages" :
						"mixes kinds of hints";
}

/* Figures of different kinds compare only where their intervals lie apart. */
static struct wset_pairing *pair_unlike_lines(struct comparison *comparison)
{
	struct wset_pairing *table =
		pair_levels(comparison, TABLE_LINES, END_VALUE, END_LOW);
	struct wset_pairing *other =
		pair_levels(comparison, TABLE_LINES, END_LOW, END_VALUE);

	for (size_t i = table->pairs->len; i-- > 0;) {
		struct wset_pair *pair = table->pairs->pdata[i];
		struct wset_pair *mirror = other->pairs->pdata[i];
		struct wset_pair kept = *pair;

		if (mirror->change.verdict == WSET_SMALLER) {
			*pair = *mirror;
			*mirror = kept;
			pair->name = kept.name;
		} else if (pair->change.verdict != WSET_LARGER) {
			g_ptr_array_remove_index(table->pairs, i);
		}
	}
	wset_pairing_free(other);
	return table;
}

static void compare_lines(struct comparison *comparison)
{
	unsigned int a = line_figures(comparison, WSET_A);
	unsigned int b = line_figures(comparison, WSET_B);

	if (a == LINES_UNHINTED && b == LINES_UNHINTED)
		return;
	if (a == b && (a == LINES_HINTED || a == LINES_PARTLY_HINTED)) {
		comparison->tables[TABLE_LINES] = pair_levels(
			comparison, TABLE_LINES, END_VALUE, END_VALUE);
		return;
	}
	comparison->unlike_lines = true;
	comparison->tables[TABLE_LINES] = pair_unlike_lines(comparison);
	say_once(
		comparison->notes,
		"A %s and B %s, so cache lines are compared only in windows where one side's least exceeds the other's most (%u here). Get the hints in the same way for both.",
		describe_lines(a), describe_lines(b),
		comparison->tables[TABLE_LINES]->pairs->len);
}

static struct label describe_period(const struct wset_target *target)
{
	if (target->tick_instructions)
		return format_label("ticks of %" PRIu64
				    " instructions and step %u",
				    target->tick_instructions, target->step);
	if (target->period_ns == WSET_PERIOD_MANUAL)
		return format_label("a manual period and step %u",
				    target->step);
	return format_label("a period of %s and step %u",
			    format_duration((double)target->period_ns).text,
			    target->step);
}

static void note_mismatches(struct comparison *comparison)
{
	const struct run *first = comparison_first(comparison, WSET_A);
	const struct wset_target *model = &first->recording->report.target;
	GPtrArray *pairs = comparison->tables[TABLE_PAGES]->pairs;

	for_each_run(run, comparison) {
		const struct wset_target *target =
			&run->recording->report.target;

		if (target->period_ns == model->period_ns &&
		    target->tick_instructions == model->tick_instructions &&
		    target->step == model->step)
			continue;
		say_once(
			comparison->notes,
			"%s has %s, but %s has %s. Only windows of the same length, and the total, are compared.",
			first->path, describe_period(model).text, run->path,
			describe_period(target).text);
		break;
	}
	for (size_t i = 0; i < pairs->len; i++) {
		const struct wset_pair *pair = pairs->pdata[i];
		uint32_t flags = pair->sides[WSET_A].flags |
				 pair->sides[WSET_B].flags;

		if (pair->sides[WSET_A].kind == WSET_KIND_BOUND ||
		    pair->sides[WSET_B].kind == WSET_KIND_BOUND)
			say_once(
				comparison->notes, "Figures marked <= %s.",
				comparison_count_by(comparison,
						    WSET_ENGINE_PROC) ?
					"are upper bounds, as the proc engine's total always is" :
					"count whole huge pages, whose use may be all that changed");
		if (flags & WSET_SAMPLE_MAY_BE_LOW)
			say_once(
				comparison->notes,
				"Figures marked >~ may have missed accesses; 'wsetctl report' says why.");
	}
}

/* Not to see the page cache is not to have none. */
static void compare_cache(struct comparison *comparison)
{
	const struct run *blind = NULL;
	bool matters = false;

	for_each_run(run, comparison) {
		const struct wset_report *report = &run->recording->report;
		const struct wset_sample *total = wset_report_total(report);

		if (!total->has_cache && !blind)
			blind = run;
		matters |= total->has_cache ||
			   wset_target_reads_unseen(&report->target);
	}
	if (blind && matters)
		say_once(
			comparison->notes,
			"The page cache is not compared, since %s does not see it: %s.",
			blind->path, file_blind_spot(blind->recording));
	if (blind)
		return;
	for (enum table_id id = TABLE_CACHE; id <= TABLE_SUM; id++)
		comparison->tables[id] =
			pair_levels(comparison, id, END_VALUE, END_VALUE);
	for_each_run(run, comparison)
		if (file_blind_spot(run->recording))
			say_once(
				comparison->notes,
				"The page cache may be more than is shown: %s.",
				file_blind_spot(run->recording));
}

/* A change of the whole run is real if it is real in one of its phases. */
static struct wset_change change_in_phases(const struct comparison *comparison,
					   enum table_id id,
					   const struct wset_pair *pair)
{
	struct wset_change change = pair->change;
	double sign = change.b > change.a ? 1 : -1;

	for (size_t i = 0; i < comparison->phases.count; i++) {
		struct wset_phase phase = comparison->phases.at[i];
		struct wset_growth growth =
			level_growth(comparison, id, pair, phase);
		double margin = fmax(growth.margin, pair->resolution);

		if (wset_phase_is_whole(phase) || margin >= change.margin ||
		    fabs(change.b - change.a) <= margin ||
		    sign * (growth.means[WSET_B].value -
			    growth.means[WSET_A].value) <=
			    margin)
			continue;
		change.margin = margin;
		change.basis = WSET_BASIS_PHASE;
		change.verdict = sign > 0 ? WSET_LARGER : WSET_SMALLER;
	}
	return change;
}

static bool is_exact(const struct wset_pair_side *side)
{
	return side->kind == WSET_KIND_EXACT &&
	       !(side->flags & WSET_SAMPLE_MAY_BE_LOW);
}

static void judge_exact_total(struct wset_pair *pair, enum table_id id)
{
	struct wset_change *change = &pair->change;

	if (!is_exact(&pair->sides[WSET_A]) ||
	    !is_exact(&pair->sides[WSET_B]) || isnan(change->b - change->a))
		return;
	change->basis = WSET_BASIS_EXACT;
	change->margin = LAYOUT_UNITS * level_unit_bytes(id);
	if (fabs(change->b - change->a) <= change->margin)
		change->verdict = WSET_WITHIN_NOISE;
	else
		change->verdict = change->b > change->a ? WSET_LARGER :
							  WSET_SMALLER;
}

/* With one run a side, a total is still known, and a change of phase is no noise. */
static void judge_lone_runs(struct comparison *comparison, enum table_id id)
{
	const struct wset_pairing *table = comparison->tables[id];

	for (size_t i = 0; table && i < table->pairs->len; i++) {
		struct wset_pair *pair = table->pairs->pdata[i];

		if (isinf(pair->window))
			judge_exact_total(pair, id);
		else if (pair->change.verdict == WSET_WITHIN_NOISE)
			pair->change = change_in_phases(comparison, id, pair);
	}
}

static bool has_levels(const struct wset_recording *recording)
{
	return recording->has_levels;
}

void compare_levels(struct comparison *comparison)
{
	if (!comparison_all_have(comparison, has_levels, "Working sets",
				 "the module loaded, as root"))
		return;
	comparison->tables[TABLE_PAGES] =
		pair_levels(comparison, TABLE_PAGES, END_VALUE, END_VALUE);
	note_mismatches(comparison);
	compare_cache(comparison);
	compare_lines(comparison);
	find_phases(comparison);
	if (comparison->runs->len > WSET_SIDES)
		return;
	for (enum table_id id = TABLE_PAGES; id <= TABLE_LINES; id++)
		judge_lone_runs(comparison, id);
}
