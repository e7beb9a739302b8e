// SPDX-License-Identifier: GPL-2.0
#include "cli/diff/findings.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "cli/diff/render.h"

/* As a part of A's figure. */
#define LEAST_REAL 0.01
/* By so much more than Needs, another window must change to be news. */
#define LEAST_LEAD 0.05

static double size_of(const struct wset_pair *pair)
{
	return fabs(pair_difference(pair));
}

static double part_of(const struct wset_pair *pair)
{
	return size_of(pair) / fmax(pair->change.a, 1);
}

bool pair_differs(const struct wset_pair *pair)
{
	if (!pair || !pair->sides[WSET_A].present ||
	    !pair->sides[WSET_B].present)
		return false;
	if (pair_stands_out(pair))
		return part_of(pair) >= LEAST_REAL;
	return part_of(pair) >= NOTABLE_PART &&
	       size_of(pair) > LAYOUT_UNITS * WSET_PAGE_SIZE;
}

static const struct wset_pair *row_named(const struct comparison *comparison,
					 enum table_id id, const char *name)
{
	const struct wset_pairing *table = comparison->tables[id];

	for (size_t i = 0; table && i < table->pairs->len; i++) {
		const struct wset_pair *pair = table->pairs->pdata[i];

		if (!strcmp(pair->name, name))
			return pair;
	}
	return NULL;
}

/* Of the rows with a window of up to @longest that really changed by over @least. */
static const struct wset_pair *most_changed(const struct wset_pairing *table,
					    double longest, double least)
{
	const struct wset_pair *most = NULL;

	for (size_t i = 0; table && i < table->pairs->len; i++) {
		const struct wset_pair *pair = table->pairs->pdata[i];

		if (fabs(pair->window) <= longest && pair_stands_out(pair) &&
		    pair_differs(pair) &&
		    part_of(pair) > (most ? part_of(most) : least))
			most = pair;
	}
	return most;
}

/* Longer windows follow the total, since they have the start-up in them. */
static const struct wset_pair *other_window(const struct comparison *comparison)
{
	const struct wset_pair *const *figures = comparison->findings.figures;
	const struct wset_pair *needs = figures[SUBJECT_NEEDS];
	bool total_differs = pair_differs(figures[SUBJECT_TOTAL]);
	const struct wset_pair *model = needs ?: figures[SUBJECT_TOTAL];

	return most_changed(
		comparison->tables[TABLE_PAGES],
		needs && total_differs ? fabs(needs->window) / 2 : DBL_MAX,
		pair_differs(model) ? part_of(model) + LEAST_LEAD : 0);
}

static void choose_figures(struct comparison *comparison)
{
	const struct wset_pair **figures = comparison->findings.figures;
	const struct wset_pair *cache =
		row_named(comparison, TABLE_CACHE, "total");
	const struct wset_pair *peak =
		row_named(comparison, TABLE_RESIDENT, "peak RSS");

	figures[SUBJECT_NEEDS] = row_named(comparison, TABLE_ANSWER,
					   answer_names[WSET_QUANTITY_NEEDED]);
	figures[SUBJECT_HOLDS] = row_named(
		comparison, TABLE_ANSWER, answer_names[WSET_QUANTITY_RESIDENT]);
	figures[SUBJECT_COLD] = row_named(comparison, TABLE_ANSWER,
					  answer_names[WSET_QUANTITY_COLD]);
	figures[SUBJECT_TOTAL] = row_named(comparison, TABLE_PAGES, "total");
	figures[SUBJECT_WINDOW] = other_window(comparison);
	figures[SUBJECT_CACHE] = pair_differs(cache) ? cache : NULL;
	figures[SUBJECT_LINES] =
		most_changed(comparison->tables[TABLE_LINES], INFINITY, 0) ?:
			row_named(comparison, TABLE_LINES, "total");
	/* That engine's RSS has Valgrind, or the hints' shadow. */
	if (!comparison_count_by(comparison, WSET_ENGINE_HINTS) &&
	    (!figures[SUBJECT_HOLDS] || pair_differs(peak)))
		figures[SUBJECT_PEAK] = peak;
	figures[SUBJECT_TIME] =
		comparison->tables[TABLE_TIMES]->pairs->pdata[0];
}

/* What may be noise comes before a real change only if it is twice as large. */
static double weight_of(const struct wset_pair *pair)
{
	return size_of(pair) / (pair_stands_out(pair) ? 1 : 2);
}

/* Keeps the weightiest, and of two that are equal the first. */
static void consider(struct findings *findings, enum subject subject)
{
	struct finding next = { subject, findings->figures[subject], NULL };

	if (!pair_differs(next.pair))
		return;
	for (size_t i = 0; i < findings->count; i++) {
		struct finding held = findings->largest[i];

		if (weight_of(next.pair) > weight_of(held.pair)) {
			findings->largest[i] = next;
			next = held;
		}
	}
	if (findings->count < MAX_FINDINGS)
		findings->largest[findings->count++] = next;
}

/*
 * A figure that includes others is news only if they explain under half of it. What
 * may be noise explains no real change, and what shrank explains no growth.
 */
static void consider_rest(struct findings *findings, enum subject subject)
{
	const struct wset_pair *pair = findings->figures[subject];
	double explained = 0;

	if (!pair)
		return;
	for (size_t i = 0; i < findings->count; i++) {
		const struct wset_pair *other = findings->largest[i].pair;

		if (pair_difference(other) * pair_difference(pair) > 0 &&
		    (pair_stands_out(other) || !pair_stands_out(pair)))
			explained += size_of(other);
	}
	if (size_of(pair) > 2 * explained)
		consider(findings, subject);
}

/* Lines are news where they changed by another part than the pages did. */
static void consider_lines(struct findings *findings)
{
	const struct wset_pair *lines = findings->figures[SUBJECT_LINES];

	if (!lines || findings->count == MAX_FINDINGS)
		return;
	if (!findings->count ||
	    part_of(lines) > part_of(findings->largest[0].pair) + LEAST_LEAD)
		consider(findings, SUBJECT_LINES);
}

void findings_choose(struct comparison *comparison)
{
	static const enum subject rest[] = { SUBJECT_TOTAL, SUBJECT_CACHE,
					     SUBJECT_HOLDS, SUBJECT_PEAK,
					     SUBJECT_WINDOW };
	struct findings *findings = &comparison->findings;

	choose_figures(comparison);
	consider(findings, SUBJECT_NEEDS);
	consider(findings, SUBJECT_COLD);
	for (size_t i = 0; i < G_N_ELEMENTS(rest); i++)
		consider_rest(findings, rest[i]);
	consider_lines(findings);
}

void findings_release(struct findings *findings)
{
	for (size_t i = 0; i < findings->count; i++)
		wset_pairing_free(findings->largest[i].owners);
}
