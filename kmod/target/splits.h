/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_SPLITS_H
#define _WSET_SPLITS_H

#include "target/types.h"

/* These need the target's lock; and the first two, the source's. */
void wset_splits_collect(struct wset_space *space);
void wset_splits_free(struct wset_space *space);
void wset_splits_close(struct wset_target *target, u64 tick);

/* The huge pages that the total has, by now. */
static inline u64 wset_splits_huge_pages(const struct wset_target *target)
{
	return target->row.windows.lifetime.carry.huge >> WSET_NODE_SHIFT;
}

#endif /* _WSET_SPLITS_H */
