/* SPDX-License-Identifier: GPL-2.0 */
/* The running targets as they are now, for whatever shows them over and over. */
#ifndef WSET_LIB_LEVELS_LIVE_H
#define WSET_LIB_LEVELS_LIVE_H

#include <glib.h>

#include "lib/netlink/client.h"

struct wset_live {
	struct wset_target target;
	struct wset_level levels[WSET_LEVELS];
	struct wset_idle_ages idle;
	/* Unlike a group's rss_bytes, this has a shared page once at most. */
	uint64_t resident_bytes;
};

/*
 * An array of struct wset_live, by rising ID. It has no exited target, and of
 * those with one name and kind only the one that the name finds.
 */
int wset_live_fetch(struct wset_client *client, GArray **lives);

/*
 * A lower bound on the bytes that the last window of @level did not touch, of those
 * resident at its end. False if there is no whole window, or it may be low.
 */
bool wset_live_cold(const struct wset_live *live, unsigned int level,
		    uint64_t *bytes);

/* An array of pid_t: the running processes of @target that we can see. */
GArray *wset_live_pids(struct wset_client *client,
		       const struct wset_target *target);

#endif /* WSET_LIB_LEVELS_LIVE_H */
