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

/*
 * Adds @pages to @count, or with a @sign of -1 takes them away. Leaves in each plane
 * those that no earlier use has, and returns how many there are in all.
 */
static unsigned int count_pages(struct wset_cache_count *count,
				const struct wset_file_node *node,
				struct wset_plane pages[WSET_FILE_USES],
				s64 sign)
{
	unsigned int use, used = wset_plane_weight(&pages[WSET_FILE_MAPPED]);

	wset_plane_andnot(&pages[WSET_FILE_WRITTEN], &pages[WSET_FILE_READ]);
	for (use = 0; use < WSET_PROBED_USES; use++) {
		unsigned int own;

		wset_plane_andnot(&pages[use], &pages[WSET_FILE_MAPPED]);
		own = wset_plane_weight(&pages[use]);
		count->of[use].pages += sign * own;
		used += own;
	}
	for (use = 0; node->twin && use < WSET_PROBED_USES; use++)
		count->of[use].recounted += sign * used;
	return used;
}

static void count_total(struct wset_file_levels *levels,
			const struct wset_file_node *node, int sign)
{
	struct wset_plane pages[WSET_FILE_USES];
	unsigned int use;

	for (use = 0; use < WSET_FILE_USES; use++)
		pages[use] = node->total[use];
	count_pages(&levels->counts[WSET_LEVEL_TOTAL], node, pages, sign);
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
	window->used = count_pages(count, node, pages, 1);
	for (use = 0; use < WSET_PROBED_USES; use++) {
		wset_plane_andnot(&window->repeats[use], &pages[use]);
		if (!sampled || !node->mappable)
			continue;
		count->of[use].recounted += wset_plane_weight(&pages[use]);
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
