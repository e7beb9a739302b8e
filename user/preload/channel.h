/* SPDX-License-Identifier: GPL-2.0 */
/* The writing end of a ring. It takes no lock, so signal handlers may write. */
#ifndef WSET_PRELOAD_CHANNEL_H
#define WSET_PRELOAD_CHANNEL_H

#include <stdbool.h>

#include "channel/ring.h"

struct channel {
	struct ring *ring;
	/* The tail, plus 1, at which the recorder was last given up on. */
	_Atomic uint64_t abandoned;
};

/* A place in the order of events. The recorder waits until it is filled. */
struct ticket {
	struct ring *ring; /* NULL if there was no room */
	uint64_t position;
};

/* Reads the environment. Returns false if it names no recorder. */
bool channel_find_recorder(void);

/* Returns whether the recorder has heard of the ring, or that there is none. */
bool channel_open(struct channel *channel, uint64_t parent_id,
		  uint64_t start_ns);
/* Tells the recorder that this program will have no ring. */
void channel_decline(void);

/* If not, an event is not worth a stack, and has been counted as lost. */
bool channel_admits(struct channel *channel);

/* Waits while the ring is full, unless the recorder is dead or stuck. */
struct ticket channel_reserve(struct channel *channel, unsigned int count);
void channel_fill(struct ticket ticket, enum ring_kind kind,
		  const uint64_t *words, unsigned int count);

/* Both at once. Returns false if there was no room. */
bool channel_send(struct channel *channel, enum ring_kind kind,
		  const uint64_t *words, unsigned int count);

/* Its words are @head, and then a @text of less than RING_PATH_SIZE. */
bool channel_send_text(struct channel *channel, enum ring_kind kind,
		       const uint64_t *head, unsigned int count,
		       const char *text);

#endif /* WSET_PRELOAD_CHANNEL_H */
