/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_LEVELS_H
#define _WSET_LEVELS_H

#include "count/node.h"
#include "count/resched.h"
#include "count/retired.h"

/* Distinct units in a window, scaled up if they were sampled. */
struct wset_count {
	u64 pages;
	u64 huge; /* of those pages, the ones inside a touched huge page */
	u64 hinted; /* of those pages, the ones that had hints */
	u64 lines; /* in the hinted pages */
	u64 unsure; /* beside those pages: see struct wset_unsure */
	u64 file; /* of a group's pages, the ones of files */
	u64 shared; /* and of shared memory */
	u64 recounted; /* of those pages, the most that can be there twice */
	u64 live; /* of those pages, the ones that are resident at the close */
	u64 live_huge;
};

struct wset_levels;

/* For a target, which counts its members' levels as they close. */
struct wset_levels_ops {
	/* Sees a node's @pages before they fold. Returns whether it counted them. */
	bool (*closing)(struct wset_levels *levels,
			const struct wset_node *node,
			const struct wset_plane *pages, unsigned int level,
			unsigned int shift);
	/* Gets the count of the other nodes. */
	void (*closed)(struct wset_levels *levels, unsigned int level,
		       const struct wset_count *rest);
};

/* The eight levels of one address space. The target's lock guards them. */
struct wset_levels {
	struct hlist_head nodes[WSET_WINDOWS];
	struct wset_count total;
	struct wset_retired retired;
	u64 seed;
	u64 waited_ns; /* by closes, for others that wanted the CPU */
	bool snapshots; /* if false, only the total is kept */
	const struct wset_levels_ops *ops; /* may be NULL */
};

void wset_count_add(struct wset_count *to, const struct wset_count *from);
void wset_levels_add_pages(struct wset_levels *levels, struct wset_node *node,
			   const struct wset_plane *pages);
void wset_levels_add_huge(struct wset_levels *levels, struct wset_node *node);
void wset_levels_add_unsure(struct wset_levels *levels, struct wset_node *node,
			    const struct wset_plane *pages);
void wset_levels_add_lines(struct wset_levels *levels, struct wset_node *node,
			   unsigned int page, u64 lines);
void wset_levels_close(struct wset_levels *levels, unsigned int level,
		       unsigned int shift, struct wset_count *count);
void wset_levels_close_node(struct wset_levels *levels, struct wset_node *node,
			    unsigned int level, unsigned int shift,
			    struct wset_count *count);

#endif /* _WSET_LEVELS_H */
