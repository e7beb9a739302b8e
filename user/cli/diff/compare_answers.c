// SPDX-License-Identifier: GPL-2.0
/* What the sides need, hold and leave cold: the figures with which report begins. */
#include <math.h>

#include "cli/diff/comparison.h"
#include "cli/errors.h"
#include "cli/render/answer.h"

const char *const answer_names[WSET_QUANTITY_COLD + 1] = {
	[WSET_QUANTITY_NEEDED] = "needs",
	[WSET_QUANTITY_RESIDENT] = "holds",
	[WSET_QUANTITY_COLD] = "cold",
};

static bool has_windows(const struct run *run, int level)
{
	return level == WSET_LEVEL_TOTAL ||
	       (level >= 0 &&
		run->recording->report.series[level].stats.regular);
}

/* Whether every run has @level of A, and would itself choose none that is shorter. */
static bool suits_all(const struct comparison *comparison, int level)
{
	for_each_run(run, comparison) {
		int own = run_level(comparison, run, level);

		if (!has_windows(run, own) || own > (int)run->answer.level)
			return false;
	}
	return true;
}

static int common_level(struct comparison *comparison)
{
	for_each_run(run, comparison)
		run->answer = report_answer_at(run->recording, WSET_ANY_LEVEL);
	for_each_run(run, comparison)
		if (run->answer.level == WSET_LEVEL_TOTAL)
			return WSET_LEVEL_TOTAL;
	for (int k = WSET_LEVEL_TOTAL - 1; k >= 0; k--)
		if (suits_all(comparison, k))
			return k;
	return WSET_LEVEL_TOTAL;
}

static GArray *bytes_of_windows(const struct run *run, unsigned int level,
				enum wset_quantity quantity)
{
	const struct wset_series *all = &run->recording->report.series[level];
	GArray *bytes = g_array_new(false, false, sizeof(double));

	for (size_t i = 0; i < all->count; i++) {
		struct wset_typical typical =
			wset_typical_of(&all->samples[i], quantity);
		double size = WSET_PAGE_SIZE * (double)typical.figure.value;

		if (typical.windows &&
		    wset_answer_has(&run->answer, &all->samples[i]))
			g_array_append_val(bytes, size);
	}
	return bytes;
}

/* An answer may rest on three windows. Shorter ones then show how steady it is. */
static struct wset_digest noise_of(const struct run *run,
				   enum wset_quantity quantity)
{
	struct wset_digest digest = { 0 };

	for (int k = (int)run->answer.level;
	     k >= 0 && digest.count < WSET_MIN_SAMPLES; k--) {
		g_autoptr(GArray) bytes = bytes_of_windows(run, k, quantity);

		digest = wset_digest_about_trend((double *)bytes->data,
						 bytes->len);
	}
	return digest;
}

/* Bounds that point different ways bound nothing. */
static void weaken(struct wset_pair_side *side, uint32_t kind)
{
	if (kind != WSET_KIND_EXACT)
		side->kind = side->kind == WSET_KIND_EXACT ||
					     side->kind == kind ?
				     kind :
				     WSET_KIND_ESTIMATE;
}

static struct wset_pair_side *side_of(struct wset_pairing *table,
				      const struct run *run,
				      enum wset_quantity quantity, int level)
{
	const char *name = answer_names[quantity];
	struct wset_pair *pair = wset_pairing_row(table, run->side, name, name);

	pair->window = level_window(&run->recording->report, level);
	if (!run->number)
		pair->sides[run->side].level = level;
	return &pair->sides[run->side];
}

static void add_median(struct wset_pairing *table, const struct run *run,
		       enum wset_quantity quantity)
{
	const struct wset_typical *typical = &run->answer.medians[quantity];
	struct wset_pair_side *side =
		side_of(table, run, quantity, (int)run->answer.level);
	struct wset_digest *digest = &side->runs.digests[run->number];
	uint32_t kind = typical->figure.kind;

	*digest = noise_of(run, quantity);
	digest->mean = WSET_PAGE_SIZE * (double)typical->figure.value;
	if (quantity == WSET_QUANTITY_NEEDED)
		side->flags |= typical->flags;
	if (quantity == WSET_QUANTITY_COLD && kind != WSET_KIND_EXACT)
		kind = typical->are_lows ? WSET_KIND_LOW_END :
					   WSET_KIND_ESTIMATE;
	side->may_be_high |= quantity == WSET_QUANTITY_COLD &&
			     typical->flags & WSET_SAMPLE_MAY_BE_LOW;
	weaken(side, kind);
}

static bool all_know(const struct comparison *comparison,
		     enum wset_quantity quantity)
{
	for_each_run(run, comparison)
		if (run->answer.scope == WSET_SCOPE_LAST ||
		    !run->answer.medians[quantity].figure.value)
			return false;
	return true;
}

static void add_census(struct wset_pairing *table, const struct run *run,
		       const struct wset_cold *cold, int level)
{
	for (int i = WSET_QUANTITY_RESIDENT; i <= WSET_QUANTITY_COLD; i++) {
		struct wset_pair_side *side = side_of(table, run, i, level);
		double bytes = (double)(i == WSET_QUANTITY_COLD ?
						cold->cold_bytes :
						cold->resident_bytes);

		side->runs.digests[run->number] = wset_digest_of(&bytes, 1);
		weaken(side,
		       cold->exact ? WSET_KIND_EXACT : WSET_KIND_ESTIMATE);
	}
}

/* For windows that have no cold figure of their own. */
static void add_censuses(struct comparison *comparison, int asked)
{
	g_autoptr(GArray)
		colds = g_array_new(false, false, sizeof(struct wset_cold));
	int level = -1; /* A's */

	for_each_run(run, comparison) {
		struct view view =
			report_view_at(run->recording, run->path, asked);
		int own;

		view.answer = run->answer;
		own = report_census_level(&view);
		level = colds->len ? level : own;
		if (own < 0 || own != run_level(comparison, run, level) ||
		    view.overview.cold[own].partial)
			return;
		g_array_append_val(colds, view.overview.cold[own]);
	}
	for (size_t i = 0; i < colds->len; i++) {
		const struct run *run =
			&g_array_index(comparison->runs, struct run, i);

		add_census(comparison->tables[TABLE_ANSWER], run,
			   &g_array_index(colds, struct wset_cold, i),
			   run_level(comparison, run, level));
	}
}

static void add_cold(struct comparison *comparison, int asked)
{
	for_each_run(run, comparison) {
		if (!(run->recording->report.target.unseen & WSET_UNSEEN_GUEST))
			continue;
		say_once(
			comparison->notes,
			"The figures leave out all that the guest in %s touches, so cold memory is not compared.",
			run->path);
		return;
	}
	if (!all_know(comparison, WSET_QUANTITY_RESIDENT)) {
		add_censuses(comparison, asked);
		return;
	}
	for_each_run(run, comparison)
		for (int i = WSET_QUANTITY_RESIDENT; i <= WSET_QUANTITY_COLD;
		     i++)
			add_median(comparison->tables[TABLE_ANSWER], run, i);
}

static struct label span_of(const struct comparison *comparison,
			    enum wset_side side)
{
	const struct run *run = comparison_first(comparison, side);
	const struct wset_recording *recording = run->recording;
	uint64_t start_ns = recording->info.start_ns;

	if (recording->narrowed)
		return answer_span(recording->from_ns, recording->to_ns,
				   start_ns);
	if (run->answer.scope != WSET_SCOPE_PHASE)
		return format_label("throughout");
	return answer_span(run->answer.from_ns, run->answer.to_ns, start_ns);
}

static void say_when(struct comparison *comparison)
{
	struct label a = span_of(comparison, WSET_A);
	struct label b = span_of(comparison, WSET_B);
	bool repeated = comparison->runs->len > WSET_SIDES, in_phase = false;

	for_each_run(run, comparison)
		in_phase |= run->answer.scope == WSET_SCOPE_PHASE;
	if (comparison_first(comparison, WSET_A)->recording->narrowed)
		say_once(
			comparison->notes,
			"This is of A %s, and B %s%s. Times, peak RSS, allocations and counts are of the whole runs.",
			a.text, b.text,
			repeated ? ", in their first runs" : "");
	else if (in_phase && repeated)
		say_once(
			comparison->notes,
			"Needs, holds and cold are of each run's longest steady phase.");
	else if (in_phase)
		say_once(
			comparison->notes,
			"Needs, holds and cold are of the longest steady phase: A %s, and B %s.",
			a.text, b.text);
}

bool compare_answers(struct comparison *comparison, int asked)
{
	int level = asked;

	if (!comparison->tables[TABLE_PAGES])
		return true;
	if (asked == WSET_ANY_LEVEL)
		level = common_level(comparison);
	for_each_run(run, comparison) {
		int own = run_level(comparison, run, level);

		if (!has_windows(run, own)) {
			complain(
				"'%s' has no whole window of %s%s; choose a shorter one with --window or --level, or record both sides for longer and with one period",
				run->path,
				comparison_window(comparison, level).text,
				run->recording->narrowed ? " in that stretch" :
							   "");
			return false;
		}
		run->answer = report_answer_at(run->recording, own);
	}
	comparison->tables[TABLE_ANSWER] =
		comparison_pairing(comparison, LAYOUT_UNITS * WSET_PAGE_SIZE);
	if (all_know(comparison, WSET_QUANTITY_NEEDED))
		for_each_run(run, comparison)
			add_median(comparison->tables[TABLE_ANSWER], run,
				   WSET_QUANTITY_NEEDED);
	add_cold(comparison, asked);
	wset_pairing_judge(comparison->tables[TABLE_ANSWER], NAN);
	say_when(comparison);
	return true;
}
