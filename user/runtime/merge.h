/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Merging the hints of straight-line code, for the plugin and the Valgrind tool.
 *
 * Addresses are constant offsets from bases of unknown alignment. Two bytes at
 * most a line apart lie in one line or in neighbours, so hinting both hints
 * every byte between them. Only bytes that are accessed are ever hinted, so
 * merging neither adds a line nor loses one.
 */
#ifndef WSET_RUNTIME_MERGE_H
#define WSET_RUNTIME_MERGE_H

#include <stdbool.h>

#include "uapi/wset_hints.h"

#define MERGE_LINE (1L << WSET_HINTS_LINE_SHIFT)
/* These two keep the cost linear. Past them, a hint is merely repeated. */
#define MERGE_MEMORY 48
#define MERGE_LOOKAHEAD 48

/* The bytes from @first to @last, at most a line apart. */
struct merge_access {
	unsigned long base; /* equal numbers stand for equal addresses */
	long first;
	long last;
};

struct merge_byte {
	unsigned long base;
	long offset;
};

/* The bytes that were hinted most recently. All zero is empty. */
struct merge_state {
	struct merge_byte hinted[MERGE_MEMORY];
	unsigned int count; /* ever added: the oldest are overwritten */
};

/* What to hint before an access, as offsets from its base. */
struct merge_plan {
	long first;
	long last;
	bool hint_first;
	bool hint_last;
};

static inline unsigned int merge_kept(const struct merge_state *state)
{
	return state->count < MERGE_MEMORY ? state->count : MERGE_MEMORY;
}

/* How far the nearest hinted bytes are, or more than a line. */
struct merge_gap {
	long below;
	long above;
};

static inline struct merge_gap merge_gap_at(const struct merge_state *state,
					    unsigned long base, long offset)
{
	struct merge_gap gap = { MERGE_LINE + 1, MERGE_LINE + 1 };

	for (unsigned int i = 0; i < merge_kept(state); i++) {
		long distance = state->hinted[i].offset - offset;

		if (state->hinted[i].base != base)
			continue;
		if (distance >= 0 && distance < gap.above)
			gap.above = distance;
		if (distance <= 0 && -distance < gap.below)
			gap.below = -distance;
	}
	return gap;
}

static inline bool merge_covers(const struct merge_state *state,
				unsigned long base, long offset)
{
	struct merge_gap gap = merge_gap_at(state, base, offset);

	return gap.below + gap.above <= MERGE_LINE;
}

/* Record a byte as hinted. Returns whether that takes a store. */
static inline bool merge_add(struct merge_state *state, unsigned long base,
			     long offset)
{
	struct merge_byte *slot = &state->hinted[state->count % MERGE_MEMORY];

	if (merge_covers(state, base, offset))
		return false;
	slot->base = base;
	slot->offset = offset;
	state->count++;
	return true;
}

static inline bool merge_covers_access(const struct merge_state *state,
				       const struct merge_access *access)
{
	return merge_covers(state, access->base, access->first) &&
	       merge_covers(state, access->base, access->last);
}

/* Plan the first of @count accesses, all of which happen if the first does. */
static inline struct merge_plan merge_next(struct merge_state *state,
					   const struct merge_access *accesses,
					   unsigned int count)
{
	struct merge_plan plan = { accesses->first, accesses->last, false,
				   false };

	if (merge_covers_access(state, accesses))
		return plan;
	for (unsigned int i = 1; i < count && i < MERGE_LOOKAHEAD; i++) {
		const struct merge_access *next = &accesses[i];
		long first = next->first < plan.first ? next->first :
							plan.first;
		long last = next->last > plan.last ? next->last : plan.last;

		if (next->base == accesses->base &&
		    last - first <= MERGE_LINE &&
		    !merge_covers_access(state, next)) {
			plan.first = first;
			plan.last = last;
		}
	}
	/* Where this goes on from earlier hints, its far end alone will do. */
	if (merge_gap_at(state, accesses->base, plan.first).below + plan.last -
		    plan.first >
	    MERGE_LINE)
		plan.hint_first = merge_add(state, accesses->base, plan.first);
	plan.hint_last = merge_add(state, accesses->base, plan.last);
	return plan;
}

#endif /* WSET_RUNTIME_MERGE_H */
