/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_SOURCE_H
#define _WSET_SOURCE_H

#include "mm/state.h"

/* How an address space came to be subscribed to. */
enum wset_origin {
	WSET_ORIGIN_FOUND, /* running already, so it needs a baseline */
	WSET_ORIGIN_FORK,
	WSET_ORIGIN_EXEC,
};

static inline enum wset_source_state
wset_source_state(const struct wset_source *source)
{
	/* Pairs with set_state(). */
	return smp_load_acquire(&source->state);
}

int wset_source_subscribe(struct wset_subscriber *subscriber,
			  struct mm_struct *mm, enum wset_origin origin);
void wset_source_unsubscribe(struct wset_subscriber *subscriber);
int wset_source_lock(struct wset_subscriber *subscriber, bool requested);
void wset_source_unlock(struct wset_source *source);
struct wset_usage wset_source_usage(const struct wset_source *source);
void wset_source_drain(void);

#endif /* _WSET_SOURCE_H */
