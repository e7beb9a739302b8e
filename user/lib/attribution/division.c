// SPDX-License-Identifier: GPL-2.0
#include "lib/attribution/division.h"

#include "lib/symbols/spans.h"

struct walk {
	const struct wset_division *division;
	const struct wset_stretch *stretch;
	uint64_t at; /* all below this is done */
	const struct wset_span *taken, *taken_end;
};

static void give(const struct walk *walk, struct wset_tally *owner,
		 uint64_t end)
{
	if (owner)
		walk->division->give(owner, walk->stretch, walk->at, end,
				     walk->division->context);
}

static void give_unowned(struct walk *walk, uint64_t until)
{
	const struct wset_division *division = walk->division;

	while (walk->at < until) {
		struct wset_tally *owner = NULL;
		uint64_t end;

		while (walk->taken != walk->taken_end &&
		       walk->taken->end <= walk->at)
			walk->taken++;
		if (walk->taken != walk->taken_end &&
		    walk->taken->start <= walk->at) {
			end = walk->taken->end;
		} else {
			owner = wset_address_rows_get(division->rows,
						      division->pages, walk->at,
						      &end);
			if (walk->taken != walk->taken_end)
				end = MIN(end, walk->taken->start);
		}
		end = MIN(end, until);
		give(walk, owner, end);
		walk->at = end;
	}
}

static void give_extent(const struct wset_extent *extent, void *context)
{
	struct walk *walk = context;
	uint64_t end = MIN(extent->end, walk->stretch->end);

	if (extent->since_ns > walk->division->until_ns)
		return;
	give_unowned(walk, extent->start);
	give(walk, extent->owner, end);
	walk->at = end;
}

void wset_divide(const struct wset_division *division)
{
	const GArray *stretches = division->pages->stretches;
	struct walk walk = { .division = division };

	if (division->taken && division->taken->len) {
		walk.taken = (void *)division->taken->data;
		walk.taken_end = walk.taken + division->taken->len;
	}
	for (unsigned int i = 0; i < stretches->len; i++) {
		walk.stretch =
			&g_array_index(stretches, struct wset_stretch, i);
		if (division->only_new && walk.stretch->resident)
			continue;
		walk.at = walk.stretch->start;
		wset_extents_within(division->extents, walk.at,
				    walk.stretch->end, give_extent, &walk);
		give_unowned(&walk, walk.stretch->end);
	}
}
