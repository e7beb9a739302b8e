/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_RESIDENT_H
#define _WSET_RESIDENT_H

#include "mm/hints.h"
#include "subscriber.h"

/* One look at what an address space has mapped, touched or not. */
struct wset_resident_walk {
	struct wset_mmap_ctl *mmap;
	const struct wset_hints *hints;
	struct wset_subscriber *subscriber; /* its observer is told */
};

/* Is a page the program's only once it has had a hint? */
static inline bool wset_is_hinted_only(const struct wset_hints *hints,
				       const struct wset_subscriber *subscriber)
{
	return hints->complete ||
	       subscriber->observer->options & WSET_OPT_HINTED_ONLY;
}

int wset_resident_walk(struct wset_resident_walk *walk);

#endif /* _WSET_RESIDENT_H */
