// SPDX-License-Identifier: GPL-2.0
/*
 * A binary tree over the steps. A node holds the changes to all steps below it
 * that its children have yet to hear of, so those nearer the root are the later.
 */
#include "lib/curve/depths.h"

#include <glib.h>

/* A run of additions: their sum, and the highest that it was on the way. */
struct change {
	int64_t sum, peak;
};

struct wset_depths {
	unsigned int height;
	struct change
		nodes[]; /* the root is 1; the children of n are 2n, 2n+1 */
};

struct wset_depths *wset_depths_new(uint32_t last)
{
	unsigned int height = g_bit_storage(last);
	struct wset_depths *depths = g_malloc0(
		sizeof(*depths) + (sizeof(struct change) << (height + 1)));

	depths->height = height;
	return depths;
}

static void append(struct change *change, struct change later)
{
	change->peak = MAX(change->peak, change->sum + later.peak);
	change->sum += later.sum;
}

void wset_depths_add(struct wset_depths *depths, uint32_t step, int64_t pages)
{
	struct change change = { pages, MAX(pages, 0) }, *nodes = depths->nodes;
	size_t node = 1;

	for (unsigned int bit = depths->height; pages && bit--;) {
		append(&nodes[2 * node], nodes[node]);
		append(&nodes[2 * node + 1], nodes[node]);
		nodes[node] = (struct change){ 0 };
		node *= 2;
		if (step >> bit & 1)
			append(&nodes[node++], change);
	}
}

uint64_t wset_depths_after(const struct wset_depths *depths, uint32_t step)
{
	struct change all = { 0 };

	for (size_t node = ((size_t)1 << depths->height) + step; node;
	     node /= 2)
		append(&all, depths->nodes[node]);
	return all.peak;
}
