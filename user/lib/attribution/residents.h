/* SPDX-License-Identifier: GPL-2.0 */
/* What each process has resident: its last census, and all that it touched since. */
#ifndef WSET_LIB_ATTRIBUTION_RESIDENTS_H
#define WSET_LIB_ATTRIBUTION_RESIDENTS_H

#include "lib/attribution/division.h"

struct wset_residents {
	struct wset_address_rows *rows;
	GHashTable *by_pid;
};

void wset_residents_init(struct wset_residents *residents,
			 struct wset_address_rows *rows);
void wset_residents_release(struct wset_residents *residents);

/* Both charge rows with what is new. @extents are those of that process now. */
void wset_residents_take(struct wset_residents *residents,
			 const struct wset_census *census,
			 const struct wset_extents *extents);
void wset_residents_absorb(struct wset_residents *residents,
			   const struct wset_pages *touched,
			   const struct wset_extents *extents);

void wset_residents_forget(struct wset_residents *residents, pid_t pid);

/* For the address space of @touched, or NULL. */
const struct wset_pages *
wset_residents_find(const struct wset_residents *residents,
		    const struct wset_pages *touched);

#endif /* WSET_LIB_ATTRIBUTION_RESIDENTS_H */
