/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_RETIRED_H
#define _WSET_RETIRED_H

#include "count/node.h"

#define WSET_RETIRED_WORDS 32

/* What is remembered of nodes that have become numbers. Zero it to begin. */
struct wset_retired {
	u64 pages[WSET_LEVELS]; /* that each open window has from them */
	/* Their keys lie in this range, and have their bits in the filter. */
	unsigned long first;
	unsigned long end;
	u64 filter[WSET_RETIRED_WORDS];
};

void wset_retired_add(struct wset_retired *retired, unsigned long key);
bool wset_retired_may_have(const struct wset_retired *retired,
			   unsigned long key);
u64 wset_retired_take(struct wset_retired *retired, unsigned int level,
		      unsigned int shift);

#endif /* _WSET_RETIRED_H */
