/* SPDX-License-Identifier: GPL-2.0 */
/* The socket at which processes hand their rings over. */
#ifndef WSET_LIB_HEAP_RING_LISTENER_H
#define WSET_LIB_HEAP_RING_LISTENER_H

#include <glib.h>
#include <stdbool.h>

#include "lib/heap/ring.h"

struct wset_ring_listener {
	int fd; /* readable when someone calls */
	char key[RING_KEY_SIZE + 1]; /* for RING_VARIABLE */
	GQueue callers; /* descriptors of those who have yet to speak */
};

/* Returns 0 or a negative errno. */
int wset_ring_listen(struct wset_ring_listener *listener);
void wset_ring_listener_close(struct wset_ring_listener *listener);

/* @ring_fd lasts for the call, and is -1 if the process could not make a ring. */
typedef void wset_ring_arrival_fn(pid_t pid, int ring_fd, void *context);

/* Gives the new arrivals, parents before their children. */
void wset_ring_accept(struct wset_ring_listener *listener,
		      wset_ring_arrival_fn *arrive, void *context);

#endif /* WSET_LIB_HEAP_RING_LISTENER_H */
