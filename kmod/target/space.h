/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_SPACE_H
#define _WSET_SPACE_H

#include "target/types.h"

struct wset_space *wset_space_create(struct wset_member *member,
				     struct mm_struct *mm,
				     enum wset_origin origin);
int wset_space_baseline(struct wset_space *space, bool requested);
void wset_space_resident(struct wset_subscriber *subscriber,
			 unsigned long index, const struct wset_plane *pages);

/* These need the target's lock. */
u64 wset_space_end(struct wset_space *space, struct wset_cost *cost);
void wset_space_free(struct wset_space *space);

static inline struct wset_space *
wset_space_of(struct wset_subscriber *subscriber)
{
	return container_of(subscriber, struct wset_space, subscriber);
}

#endif /* _WSET_SPACE_H */
