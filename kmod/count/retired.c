// SPDX-License-Identifier: GPL-2.0
/*
 * A node whose memory has gone is freed, and stays in each open window as a
 * number. If its key comes back, some pages may then count twice. This bounds how
 * many, in constant space: it can mistake a new key for an old one, but never
 * an old one for a new.
 */
#include <linux/minmax.h>

#include "count/retired.h"

void wset_retired_add(struct wset_retired *retired, unsigned long key)
{
	retired->first = retired->end ? min(retired->first, key) : key;
	retired->end = max(retired->end, key + 1);
	retired->filter[key / 64 % WSET_RETIRED_WORDS] |= BIT_ULL(key % 64);
}

bool wset_retired_may_have(const struct wset_retired *retired,
			   unsigned long key)
{
	return key >= retired->first && key < retired->end &&
	       retired->filter[key / 64 % WSET_RETIRED_WORDS] &
		       BIT_ULL(key % 64);
}

/* The most that one node's return can count twice at @level, sampled by @shift. */
u64 wset_retired_take(struct wset_retired *retired, unsigned int level,
		      unsigned int shift)
{
	u64 most = BIT_ULL(max_t(unsigned int, shift, WSET_NODE_SHIFT));
	u64 pages = min(retired->pages[level], most);

	retired->pages[level] -= pages;
	return pages;
}
