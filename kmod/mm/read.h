/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_READ_H
#define _WSET_READ_H

#include "mm/state.h"

unsigned int wset_reset_ns(void);

/* For using the mmap lock while the source's is held. */
struct wset_mmap_ctl wset_read_locking(struct wset_source *source,
				       const struct wset_observer *observer);

/* These need wset_source_lock(), and do nothing once the source has ended. */
int wset_read_baseline(struct wset_subscriber *subscriber, bool requested);
int wset_read_tick(struct wset_subscriber *subscriber,
		   struct wset_demand demand, u64 idle_stamp);
bool wset_read_is_due(const struct wset_source *source);
void wset_read_resident(struct wset_subscriber *subscriber);
void wset_read_leave(struct wset_subscriber *subscriber);

/* For the release of the address space, with the source's lock. */
void wset_read_last(struct wset_source *source);

#endif /* _WSET_READ_H */
