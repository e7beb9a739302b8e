/* SPDX-License-Identifier: GPL-2.0 */
/* The few figures that sum up a comparison, and those of them that changed most. */
#ifndef WSET_CLI_DIFF_FINDINGS_H
#define WSET_CLI_DIFF_FINDINGS_H

#include "lib/diff/pairing.h"

struct comparison;

#define MAX_FINDINGS 2

/* In the order in which they are shown. */
enum subject {
	SUBJECT_NEEDS,
	SUBJECT_HOLDS,
	SUBJECT_COLD,
	SUBJECT_WINDOW, /* the level that changed most, in pages */
	SUBJECT_TOTAL,
	SUBJECT_CACHE,
	SUBJECT_LINES,
	SUBJECT_PEAK,
	SUBJECT_TIME,
	SUBJECTS,
};

struct finding {
	enum subject subject;
	const struct wset_pair *pair;
	struct wset_pairing
		*owners; /* whose that figure is; NULL if not known */
};

struct findings {
	const struct wset_pair *figures[SUBJECTS]; /* NULL: not worth a row */
	struct finding largest[MAX_FINDINGS];
	size_t count;
};

/* Once all tables are filled. */
void findings_choose(struct comparison *comparison);
/* Then. Returns false if it has complained. */
bool findings_attribute(struct comparison *comparison);
void findings_release(struct findings *findings);

/* B's figure less A's. */
static inline double pair_difference(const struct wset_pair *pair)
{
	return pair->change.b - pair->change.a;
}

/* By a real change of 1% or more, or by a large one that may be noise. */
bool pair_differs(const struct wset_pair *pair);

#endif /* WSET_CLI_DIFF_FINDINGS_H */
