/* SPDX-License-Identifier: GPL-2.0 */
/* Better layouts for a struct, and what they would gain. */
#ifndef WSET_LIB_COUNTS_REARRANGE_H
#define WSET_LIB_COUNTS_REARRANGE_H

#include "lib/counts/fields.h"

/* A field is hot if the hottest is used at most this many times as often. */
#define WSET_HOT_FACTOR 10

struct wset_slot {
	const struct wset_field *field;
	uint64_t bit_offset;
	bool hot;
};

struct wset_arrangement {
	struct wset_slot *slots; /* by offset */
	size_t count;
	uint64_t size;
	/* That hold hot fields, per object of an array that starts on a line. */
	double lines;
};

enum wset_action {
	WSET_ACTION_NONE,
	WSET_ACTION_REORDER,
	WSET_ACTION_SPLIT,
};

struct wset_proposal {
	struct wset_arrangement now, reordered;
	struct wset_arrangement hot_part; /* empty if it cannot be split */
	enum wset_action action;
	double lines_after;
	double hot_share; /* of all uses, from 0 to 1 */
	/* An estimate of the touches of a line that @action saves in the run. */
	double gain;
};

void wset_propose(struct wset_proposal *proposal,
		  const struct wset_struct *type);
void wset_proposal_clear(struct wset_proposal *proposal);

#endif /* WSET_LIB_COUNTS_REARRANGE_H */
