/* SPDX-License-Identifier: GPL-2.0 */
/* How long a running target's memory has gone untouched, as the module has it. */
#ifndef WSET_LIB_LEVELS_IDLE_AGES_H
#define WSET_LIB_LEVELS_IDLE_AGES_H

#include "lib/netlink/client.h"

/* Leaves a count of 0 if the target has none, or the module is too old to. */
int wset_idle_ages_fetch(struct wset_idle_ages *idle,
			 struct wset_client *client, uint64_t id);

/* How many of the ages, from the first, @target has been tracked for. */
size_t wset_idle_ages_covered(const struct wset_idle_ages *idle,
			      const struct wset_target *target);

#endif /* WSET_LIB_LEVELS_IDLE_AGES_H */
