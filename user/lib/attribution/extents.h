/* SPDX-License-Identifier: GPL-2.0 */
/* The allocations of one process, by address, in a tree that forks in O(1). */
#ifndef WSET_LIB_ATTRIBUTION_EXTENTS_H
#define WSET_LIB_ATTRIBUTION_EXTENTS_H

#include <stdbool.h>
#include <stdint.h>

struct wset_tally;

/* Shared by the trees that inherit it; its @owner holds it while any has it. */
struct wset_extent {
	uint64_t start, end, since_ns;
	struct wset_tally *owner;
	bool from_allocator;
};

/* NULL is the empty tree. */
struct wset_extents;

typedef void wset_extent_fn(const struct wset_extent *extent, void *context);

struct wset_extents *wset_extents_fork(struct wset_extents *tree);
void wset_extents_free(struct wset_extents *tree);

/* Adds a copy of @extent, which must not be empty or overlap another. */
void wset_extents_add(struct wset_extents **tree,
		      const struct wset_extent *extent);
/* One must begin at @start. */
void wset_extents_remove(struct wset_extents **tree, uint64_t start);

/* The first that ends above @address, or NULL. */
const struct wset_extent *wset_extents_from(const struct wset_extents *tree,
					    uint64_t address);

/* Both go by rising address: those that overlap a range, or began after a time. */
void wset_extents_within(const struct wset_extents *tree, uint64_t start,
			 uint64_t end, wset_extent_fn *visit, void *context);
void wset_extents_after(const struct wset_extents *tree, uint64_t time_ns,
			wset_extent_fn *visit, void *context);

#endif /* WSET_LIB_ATTRIBUTION_EXTENTS_H */
