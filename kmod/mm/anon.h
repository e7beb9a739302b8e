/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_ANON_H
#define _WSET_ANON_H

#include <linux/refcount.h>

#include "count/plane.h"

/*
 * 512 anonymous pages that a fork has shared. A page keeps its offset when it is
 * copied, so each copy is in another version, and its page frame tells which.
 */
struct wset_anon_version {
	refcount_t refs;
	atomic_t extents; /* of those; without any, no process has its pages */

	/* Guarded by versions_lock. */
	struct hlist_node link; /* of one among siblings */
	struct list_head siblings; /* the other versions of the same offsets */
	unsigned long anon_vma; /* only ever compared */
	unsigned long index; /* the first offset, in units of 512 pages */
	u16 tags[WSET_NODE_PAGES]; /* each is set once, so readers peek */
};

/* An anonymous page, as its struct page tells of it. */
struct wset_anon_page {
	unsigned long anon_vma;
	unsigned long offset;
	unsigned long pfn;
};

static inline u16 wset_anon_tag(unsigned long pfn)
{
	return pfn % U16_MAX + 1;
}

static inline void wset_anon_get(struct wset_anon_version *version)
{
	refcount_inc(&version->refs);
}

/* None sleeps. */
struct wset_anon_version *wset_anon_alloc(void);
struct wset_anon_version *wset_anon_find(const struct wset_anon_page *page,
					 struct wset_anon_version *near,
					 bool adds,
					 struct wset_anon_version *spare);
void wset_anon_put(struct wset_anon_version *version);

int wset_anon_cache_init(void);
void wset_anon_cache_exit(void);

#endif /* _WSET_ANON_H */
