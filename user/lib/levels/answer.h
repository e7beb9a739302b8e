/* SPDX-License-Identifier: GPL-2.0 */
/* What a target needs, what it holds, and how much of that is cold. */
#ifndef WSET_LIB_LEVELS_ANSWER_H
#define WSET_LIB_LEVELS_ANSWER_H

#include "lib/levels/run_phases.h"

/* What a window can be asked for. All are in pages, but for the lines. */
enum wset_quantity {
	/* Live, or touched where that is not known; and the page cache read. */
	WSET_QUANTITY_NEEDED,
	WSET_QUANTITY_RESIDENT,
	WSET_QUANTITY_COLD,
	WSET_QUANTITY_LIVE,
	WSET_QUANTITY_TOUCHED,
	WSET_QUANTITY_CACHE,
	WSET_QUANTITY_USED,
	WSET_QUANTITY_LINES,
	WSET_QUANTITIES,
};

/* One figure for several windows. Its kind and flags are the weakest of theirs. */
struct wset_typical {
	size_t windows; /* 0 if it is not known */
	struct wset_figure figure;
	uint32_t flags; /* as from wset_part_flags() */
	bool are_lows; /* no window's value can be too high */
	bool omits_reads; /* see wset_bound_outweighs_reads() */
};

/* Which windows an answer is of. */
enum wset_scope {
	WSET_SCOPE_ALL, /* every regular one */
	WSET_SCOPE_PHASE, /* those of the longest steady phase */
	WSET_SCOPE_LAST, /* none is regular, so the last; or the total */
};

struct wset_answer {
	struct wset_run_phases phases;
	enum wset_scope scope;
	uint64_t from_ns, to_ns;
	unsigned int level;
	struct wset_typical medians[WSET_QUANTITIES];
	struct wset_typical busiest; /* the most needed, in any phase */
};

#define WSET_ANY_LEVEL (-1)

/*
 * Of @level, or of the longest that has three windows. Unless @is_stretch says that
 * the report was cut down to one already, it looks at the longest steady phase.
 */
struct wset_answer wset_answer_of(const struct wset_report *report, int level,
				  bool is_stretch);

/*
 * Whether the mapped pages are an upper bound, and out by more than all the reads
 * that were seen, while others were not. What is needed then leaves those out.
 */
bool wset_bound_outweighs_reads(const struct wset_sample *sample);
struct wset_typical wset_typical_of(const struct wset_sample *sample,
				    enum wset_quantity quantity);
/* Whether @sample is a regular window in the answer's stretch. */
bool wset_answer_has(const struct wset_answer *answer,
		     const struct wset_sample *sample);

/* Over the regular windows in the answer's stretch. Cold is resident less live. */
struct wset_typical wset_answer_median(const struct wset_answer *answer,
				       const struct wset_series *series,
				       enum wset_quantity quantity);

#endif /* WSET_LIB_LEVELS_ANSWER_H */
