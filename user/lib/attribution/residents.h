/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What each process has resident at the end of a window. That is its census, if
 * it has not run since. Otherwise it is as much of that census, and of what it
 * has touched since, as RSS has room for.
 */
#ifndef WSET_LIB_ATTRIBUTION_RESIDENTS_H
#define WSET_LIB_ATTRIBUTION_RESIDENTS_H

#include "lib/attribution/division.h"

struct wset_residents {
	const struct wset_recording *recording;
	struct wset_address_rows *rows;
	GHashTable *by_pid, *overheads;
	/* By a census's number, the next of its address space, or NULL. */
	const struct wset_census **successors;

	/* Over all of @by_pid. @warm is the open window's part of @bytes. */
	uint64_t bytes[WSET_STANDINGS], warm[WSET_STANDINGS], overhead_bytes;
	size_t stale;
};

void wset_residents_init(struct wset_residents *residents,
			 const struct wset_recording *recording,
			 struct wset_address_rows *rows);
void wset_residents_release(struct wset_residents *residents);

/* All three charge rows. @extents are those of that process now. */
void wset_residents_take(struct wset_residents *residents,
			 const struct wset_census *census,
			 const struct wset_extents *extents);
/* Settles @touched, and adds what is new of it. */
void wset_residents_absorb(struct wset_residents *residents,
			   struct wset_pages *touched,
			   const struct wset_extents *extents);
/* Once all has been absorbed and forgotten: what is left of it is not cold. */
void wset_residents_warm(struct wset_residents *residents,
			 const struct wset_pages *touched,
			 const struct wset_extents *extents);

void wset_residents_forget(struct wset_residents *residents, pid_t pid);
/* Windows up to @until_ns were left out, so any process may have run. */
void wset_residents_skip(struct wset_residents *residents, uint64_t until_ns);

/* Fills @credits, and notes in @table how sure they are. */
void wset_residents_close_window(struct wset_residents *residents,
				 const struct wset_sample *window,
				 struct wset_table *table,
				 struct wset_credit credits[WSET_STANDINGS]);

#endif /* WSET_LIB_ATTRIBUTION_RESIDENTS_H */
