/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_FILE_LEVELS_H
#define _WSET_FILE_LEVELS_H

#include "count/sample_ext.h"

/* The levels of 512 pages of one file. Zero it to begin. */
struct wset_file_node {
	struct list_head link; /* of a level no higher than its lowest */
	u8 level;
	bool twin; /* another node may have the same pages; set before any use */
	bool mappable; /* the target may map some of it, unseen by a sample */
	struct wset_ages ages[WSET_FILE_USES];
	struct wset_plane total[WSET_FILE_USES];
};

/* A target's levels of the page cache. The target's lock guards them. */
struct wset_file_levels {
	/* Each has its oldest first. The last is of those in no window. */
	struct list_head nodes[WSET_WINDOWS + 1];
	struct wset_retired retired;
	struct wset_cache_count *counts; /* one for each level */
	bool snapshots;
};

/* What a window had of one node. */
struct wset_file_window {
	struct wset_plane pages[WSET_PROBED_USES];
	struct wset_plane
		repeats[WSET_PROBED_USES]; /* counted for another use */
	u16 used; /* the pages of any use */
};

void wset_file_levels_init(struct wset_file_levels *levels,
			   struct wset_cache_count *counts, bool snapshots);
void wset_file_levels_add(struct wset_file_levels *levels,
			  struct wset_file_node *node, unsigned long key,
			  enum wset_file_use use,
			  const struct wset_plane *pages);
void wset_file_levels_close_node(struct wset_file_levels *levels,
				 struct wset_file_node *node, bool sampled,
				 struct wset_file_window *window);
void wset_file_levels_retire(struct wset_file_levels *levels,
			     struct wset_file_node *node, unsigned long key,
			     const u16 *window_pages);

/* The oldest node that is listed at @level, or NULL. */
static inline struct wset_file_node *
wset_file_levels_first(struct wset_file_levels *levels, unsigned int level)
{
	return list_first_entry_or_null(&levels->nodes[level],
					struct wset_file_node, link);
}

/* Makes @node the newest, whatever its pages. */
static inline void wset_file_levels_renew(struct wset_file_levels *levels,
					  struct wset_file_node *node)
{
	node->level = levels->snapshots ? 0 : WSET_WINDOWS;
	list_move_tail(&node->link, &levels->nodes[node->level]);
}

#endif /* _WSET_FILE_LEVELS_H */
