/* SPDX-License-Identifier: GPL-2.0 */
/* wsetctl's end of the channel. One that is all zeros offers nothing. */
#ifndef WSET_LIB_CHANNEL_LISTENER_H
#define WSET_LIB_CHANNEL_LISTENER_H

#include <glib.h>

#include "channel/channel.h"

/* @ring_fd lasts for the call, and is -1 if the process could not make a ring. */
typedef void wset_arrival_fn(pid_t pid, int ring_fd, void *context);

struct wset_channel {
	union channel_key key;
	bool listens;
	int fd; /* readable when someone calls */
	GQueue callers; /* descriptors of those who have yet to speak */
	GQueue ticks; /* that of a caller who waits for a tick, or none */
	wset_arrival_fn *arrive; /* set it before the first ring can come */
	void *context;
};

/* @fd stays the caller's. */
void wset_channel_offer_ledger(struct wset_channel *listener,
			       enum channel_service ledger, int fd);

/*
 * These two return 0 or a negative errno. Ticks come first, since they name the
 * socket: after the process that is @attached to, or after ourselves if that is 0.
 */
int wset_channel_offer_ticks(struct wset_channel *listener, pid_t attached);
int wset_channel_offer_rings(struct wset_channel *listener);

/* Puts what is offered in the environment. */
void wset_channel_export(const struct wset_channel *listener);

/*
 * Gives rings to @arrive, parents' before their children's, up to the next call
 * for a tick. Returns whether there were any.
 */
bool wset_channel_accept(struct wset_channel *listener);
/* Takes that tick's caller, who waits until it is closed; or returns -1. */
int wset_channel_take_tick(struct wset_channel *listener);

/* Gives the last rings to @arrive, lets all callers go, and offers nothing. */
void wset_channel_close(struct wset_channel *listener);

#endif /* WSET_LIB_CHANNEL_LISTENER_H */
