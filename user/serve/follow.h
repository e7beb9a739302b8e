/* SPDX-License-Identifier: GPL-2.0 */
/* Keeps the cgroups that match --cgroups tracked, as they come and go. */
#ifndef WSET_SERVE_FOLLOW_H
#define WSET_SERVE_FOLLOW_H

#include <glib.h>

#include "lib/netlink/client.h"

/*
 * One round. Unless @nested, a cgroup above or below a tracked one is left out.
 * One that is left out or refused is named once, and tried each round.
 */
void follow_cgroups(const GPtrArray *globs, bool nested,
		    const struct wset_track_options *options);

/* Untracks what was tracked here, and nothing else. */
void follow_end(void);

#endif /* WSET_SERVE_FOLLOW_H */
