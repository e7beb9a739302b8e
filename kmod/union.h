/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_UNION_H
#define _WSET_UNION_H

#include "space.h"
#include "windows.h"

/* What a group's members have touched between them. Its lock guards this. */
struct wset_union {
	struct xarray frames; /* of struct frame_word */
	struct wset_windows *windows; /* whose carries get the counts */
	struct wset_account *account;
	size_t bytes;
	bool files_whole; /* file and shared memory is not being sampled */
};

void wset_union_init(struct wset_union *all, struct wset_windows *windows,
		     struct wset_account *account);
void wset_union_destroy(struct wset_union *all);
void wset_union_add(struct wset_union *all, const struct wset_levels *levels,
		    const struct wset_node *node, unsigned int level,
		    unsigned int shift, struct wset_plane *repeats);
void wset_union_settle(struct wset_union *all, struct wset_space *space);

#endif /* _WSET_UNION_H */
