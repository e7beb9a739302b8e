/* SPDX-License-Identifier: GPL-2.0 */
/* The reading end of a ring, whose program may have overwritten any of it. */
#ifndef WSET_LIB_HEAP_RING_READER_H
#define WSET_LIB_HEAP_RING_READER_H

#include <stdbool.h>

#include "channel/ring.h"

struct wset_ring_reader {
	struct ring *ring;
	uint64_t tail;
	uint64_t skipped; /* slots that were reserved and never filled */
	uint64_t stalled_ns; /* since when the one at @tail has been so, or 0 */
};

/* Returns false unless @fd is a ring. @fd stays the caller's. */
bool wset_ring_open(struct wset_ring_reader *reader, int fd);
void wset_ring_close(struct wset_ring_reader *reader);

/* @words has room for RING_SLOT_WORDS at least, whatever @count is. */
typedef void wset_ring_take_fn(enum ring_kind kind, const uint64_t *words,
			       unsigned int count, void *context);

/* Gives what the ring holds. If @last, it waits for no slot to be filled. */
void wset_ring_drain(struct wset_ring_reader *reader, uint64_t now_ns,
		     bool last, wset_ring_take_fn *take, void *context);

/* Whether the last drain left records behind. */
static inline bool wset_ring_is_stalled(const struct wset_ring_reader *reader)
{
	return reader->stalled_ns;
}

#endif /* WSET_LIB_HEAP_RING_READER_H */
