/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_AGES_H
#define _WSET_AGES_H

#include "count/plane.h"

#define WSET_AGE_BITS 3

/*
 * Windows nest, so a page needs only the lowest level that has it: that plus one,
 * a plane for each bit. Past the last window, it is in none.
 */
struct wset_ages {
	struct wset_plane bits[WSET_AGE_BITS];
};

/* Gives @pages to @level. */
static inline void wset_ages_set(struct wset_ages *ages, unsigned int level,
				 const struct wset_plane *pages)
{
	wset_planes_set(ages->bits, WSET_AGE_BITS, level + 1, pages);
}

/* All that @level has, once those below it have closed. */
static inline void wset_ages_at(const struct wset_ages *ages,
				unsigned int level, struct wset_plane *pages)
{
	wset_plane_fill(pages);
	wset_planes_keep(ages->bits, WSET_AGE_BITS, level + 1, pages);
}

/* The same, and they go on to the next level. */
static inline void wset_ages_close(struct wset_ages *ages, unsigned int level,
				   struct wset_plane *pages)
{
	wset_ages_at(ages, level, pages);
	wset_ages_set(ages, level + 1, pages);
}

#endif /* _WSET_AGES_H */
