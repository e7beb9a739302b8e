/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Logs what the wrappers see, and keeps errno. Memory is logged as given up
 * before the call and as taken after it, so that the order holds between threads.
 */
#ifndef WSET_PRELOAD_EVENTS_H
#define WSET_PRELOAD_EVENTS_H

#include "preload/channel.h"

/* @kind is RING_ALLOC or RING_MAP. */
void event_take(enum ring_kind kind, const void *memory, size_t size,
		const void *caller);

/* A release whose place is kept while the call, which may fail, is made. */
struct release {
	struct ticket ticket;
	uint64_t time_ns;
};

struct release event_release_begin(void);
/* @kind is RING_FREE or RING_UNMAP, or RING_SKIP if nothing was released. */
void event_release_end(struct release release, enum ring_kind kind,
		       const void *memory, size_t size);

void event_free(const void *memory);

#endif /* WSET_PRELOAD_EVENTS_H */
