/* SPDX-License-Identifier: GPL-2.0 */
/*
 * wsetctl's end of the channel. One that is all zeros offers nothing. A thread
 * answers those who ask, so that they do not wait while the owner is busy; rings
 * and ticks are kept for the owner.
 */
#ifndef WSET_LIB_CHANNEL_LISTENER_H
#define WSET_LIB_CHANNEL_LISTENER_H

#include <glib.h>

#include "channel/channel.h"

/* @ring_fd lasts for the call, and is -1 if the process could not make a ring. */
typedef void wset_arrival_fn(pid_t pid, int ring_fd, void *context);
/* For CHANNEL_SHADOW and CHANNEL_LEAVING. It may wset_channel_give() to @caller. */
typedef void wset_shadow_fn(pid_t pid, enum channel_service service, int caller,
			    void *context);
/* Returns whether it took a tick. */
typedef bool wset_tick_fn(void *context);

struct wset_channel {
	union channel_key key;
	bool listens;
	int fd; /* readable when rings or ticks wait, or a ring is filling up */
	wset_arrival_fn *arrive; /* set it before the first ring can come */
	void *context;

	/* The rest is private. */
	int socket, epoll;
	wset_shadow_fn *shadow;
	wset_tick_fn *tick;
	void *shadow_context, *tick_context;
	GThread *thread;
	GMutex lock; /* for what follows */
	bool closing;
	GQueue callers; /* descriptors of those who have yet to speak */
	GQueue rings; /* struct arrival */
	GQueue ticks; /* descriptors of those who wait for one */
};

/* @fd stays the caller's. */
void wset_channel_offer_file(struct wset_channel *listener,
			     enum channel_service file, int fd);
/*
 * These three return 0 or a negative errno. Ticks name the socket: after the
 * process that is @attached to, or after ourselves if that is 0.
 */
int wset_channel_offer_ticks(struct wset_channel *listener, pid_t attached);
int wset_channel_offer_rings(struct wset_channel *listener);
int wset_channel_offer_shadows(struct wset_channel *listener,
			       wset_shadow_fn *answer, void *context);

/* Puts what is offered in the environment. */
void wset_channel_export(const struct wset_channel *listener);

/* Starts the thread, after the fork. With @tick, that takes the ticks too. */
void wset_channel_serve(struct wset_channel *listener, wset_tick_fn *tick,
			void *context);
void wset_channel_give(int caller, int fd);

/*
 * Gives the rings that have come to @arrive, parents' before their children's.
 * Returns whether there were any.
 */
bool wset_channel_accept(struct wset_channel *listener);
/* Takes the next tick's caller, who waits until it is closed; or returns -1. */
int wset_channel_take_tick(struct wset_channel *listener);

/* Gives the last rings to @arrive, lets all callers go, and offers nothing. */
void wset_channel_close(struct wset_channel *listener);

#endif /* WSET_LIB_CHANNEL_LISTENER_H */
