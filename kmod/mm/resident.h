/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_RESIDENT_H
#define _WSET_RESIDENT_H

#include "mm/hints.h"
#include "mm/tables.h"

/* One look at what an address space has mapped, touched or not. */
struct wset_resident_walk {
	struct wset_mmap_ctl *mmap;
	struct wset_tables *tables;
	const struct wset_hints *hints;
	struct wset_subscriber *subscriber;
	bool reports; /* its observer is told the resident pages */
	bool forked; /* note the frames of all that it has seen touched */
};

int wset_resident_walk(struct wset_resident_walk *walk);

#endif /* _WSET_RESIDENT_H */
