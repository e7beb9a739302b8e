// SPDX-License-Identifier: GPL-2.0
/*
 * The level arithmetic for files. A page counts for one use in a window: as mapped,
 * which the address spaces count; or else as read; or else as written.
 */

#include "count/file_levels.h"

void wset_file_levels_init(struct wset_file_levels *levels,
			   struct wset_cache_count *counts, bool snapshots)
{
	unsigned int level;

	*levels = (struct wset_file_levels){ .counts = counts,
					     .snapshots = snapshots };
	for (level = 0; level <= WSET_WINDOWS; level++)
		INIT_LIST_HEAD(&levels->nodes[level]);
}

/* Leaves in @pages those of each use that no earlier use has. */
static void separate(struct wset_plane pages[WSET_FILE_USES])
{
	wset_plane_andnot(&pages[WSET_FILE_WRITTEN], &pages[WSET_FILE_READ]);
	wset_plane_andnot(&pages[WSET_FILE_WRITTEN], &pages[WSET_FILE_MAPPED]);
	wset_plane_andnot(&pages[WSET_FILE_READ], &pages[WSET_FILE_MAPPED]);
}

static void count_total(struct wset_file_levels *levels,
			const struct wset_file_node *node, int sign)
{
	struct wset_plane pages[WSET_FILE_USES];
	unsigned int use;

	for (use = 0; use < WSET_FILE_USES; use++)
		pages[use] = node->total[use];
	separate(pages);
	for (use = 0; use < WSET_PROBED_USES; use++)
		levels->counts[WSET_LEVEL_TOTAL].of[use].pages +=
			sign * (int)wset_plane_weight(&pages[use]);
}

/* A new node may be one that has become a number. */
static void allow_for_return(struct wset_file_levels *levels)
{
	unsigned int level, use;

	for (level = 0; level < WSET_LEVELS; level++) {
		u64 pages = wset_retired_take(&levels->retired, level, 0);

		for (use = 0; use < WSET_PROBED_USES; use++)
			levels->counts[level].of[use].recounted += pages;
	}
}

/* @key tells @node from others, as for struct wset_retired. */
void wset_file_levels_add(struct wset_file_levels *levels,
			  struct wset_file_node *node, unsigned long key,
			  enum wset_file_use use,
			  const struct wset_plane *pages)
{
	if (!node->link.next) {
		INIT_LIST_HEAD(&node->link);
		if (wset_retired_may_have(&levels->retired, key))
			allow_for_return(levels);
	}
	wset_file_levels_renew(levels, node);
	node->mappable |= use == WSET_FILE_MAPPED;
	if (levels->snapshots)
		wset_ages_set(&node->ages[use], 0, pages);
	if (wset_plane_subset(pages, &node->total[use]))
		return;
	count_total(levels, node, -1);
	wset_plane_or(&node->total[use], pages);
	count_total(levels, node, 1);
}

/*
 * Closes the level that @node is listed at, and lists it at the next. If mapped
 * files were @sampled there, any page of it may or may not be among them.
 */
void wset_file_levels_close_node(struct wset_file_levels *levels,
				 struct wset_file_node *node, bool sampled,
				 struct wset_file_window *window)
{
	struct wset_cache_count *count = &levels->counts[node->level];
	struct wset_plane pages[WSET_FILE_USES];
	unsigned int use;

	for (use = 0; use < WSET_FILE_USES; use++)
		wset_ages_close(&node->ages[use], node->level, &pages[use]);
	for (use = 0; use < WSET_PROBED_USES; use++)
		window->pages[use] = window->repeats[use] = pages[use];
	separate(pages);
	window->used = wset_plane_weight(&pages[WSET_FILE_MAPPED]);
	for (use = 0; use < WSET_PROBED_USES; use++) {
		unsigned int own = wset_plane_weight(&pages[use]);

		wset_plane_andnot(&window->repeats[use], &pages[use]);
		window->used += own;
		count->of[use].pages += own;
		if (!sampled || !node->mappable)
			continue;
		count->of[use].recounted += own;
		count->of[use].unsure +=
			wset_plane_weight(&window->repeats[use]);
	}
	list_move_tail(&node->link, &levels->nodes[++node->level]);
}

/* Forgets a node that every window has closed early, with these @window_pages. */
void wset_file_levels_retire(struct wset_file_levels *levels,
			     struct wset_file_node *node, unsigned long key,
			     const u16 *window_pages)
{
	struct wset_retired *retired = &levels->retired;
	struct wset_plane used = {};
	unsigned int i;

	for (i = 0; i < WSET_WINDOWS; i++)
		retired->pages[i] += window_pages[i];
	for (i = 0; i < WSET_FILE_USES; i++)
		wset_plane_or(&used, &node->total[i]);
	retired->pages[WSET_LEVEL_TOTAL] += wset_plane_weight(&used);
	wset_retired_add(retired, key);
	list_del(&node->link);
}
