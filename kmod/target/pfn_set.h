/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_PFN_SET_H
#define _WSET_PFN_SET_H

#include "count/windows.h"
#include "subscriber.h"

/* What a target's members have touched between them. Its lock guards this. */
struct wset_pfn_set {
	struct xarray frames; /* of struct frame_word */
	struct wset_windows *windows; /* whose carries get the counts */
	struct wset_pool pool;
	bool files_whole; /* file and shared memory is not being sampled */
};

void wset_pfn_set_init(struct wset_pfn_set *set, struct wset_windows *windows,
		       struct wset_account *account);
void wset_pfn_set_destroy(struct wset_pfn_set *set);
void wset_pfn_set_add(struct wset_pfn_set *set,
		      const struct wset_levels *levels,
		      const struct wset_node *node, unsigned int level,
		      unsigned int shift, struct wset_plane *repeats);
void wset_pfn_set_add_total(struct wset_pfn_set *set, struct wset_node *node);

#endif /* _WSET_PFN_SET_H */
