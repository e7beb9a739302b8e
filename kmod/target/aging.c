// SPDX-License-Identifier: GPL-2.0
/*
 * The span of each page's last touch. A young page was touched between its last
 * visit and now, and how long ago that visit was depends on the samples it is in.
 */
#include "target/aging.h"
#include "target/shares.h"

/* Before any baseline. */
void wset_aging_start(struct wset_aging *aging)
{
	aging->files_visited = wset_stamp(ktime_get_ns());
	memset32(aging->visited, aging->files_visited,
		 ARRAY_SIZE(aging->visited));
}

/* The last tick's scans came no earlier, though another target may have made them. */
u64 wset_aging_visit_ns(const struct wset_target *target)
{
	const struct wset_windows *windows = &target->row.windows;

	if (!windows->period_ns)
		return windows->open[0].start_ns;
	return target->clock.origin_ns + windows->tick * windows->period_ns;
}

/* Of the last tick, be it one that a parked target slept through. */
void wset_aging_note_visit(struct wset_target *target)
{
	struct wset_windows *windows = &target->row.windows;
	const struct wset_window *open = &windows->open[0];
	u32 stamp = wset_stamp(wset_aging_visit_ns(target));
	struct wset_aging *aging = &target->aging;
	unsigned int shift;

	lockdep_assert_held(&target->lock);
	/* A tick that missed something may have missed a whole member. */
	if (!windows->is_read || windows->missed_ns == open->start_ns)
		return;
	for (shift = open->shift; shift <= WSET_SHIFT_MAX; shift++)
		aging->visited[shift] = stamp;
	if (target->shared.files_whole || !open->shift)
		aging->files_visited = stamp;
	/* A file's page can be touched through a table that is not watched. */
	if (target->shared.files_whole && windows->thinning)
		aging->hidden = max(aging->hidden, wset_stamp(open->start_ns));
}

/*
 * Before @node has its new shares and @resident pages. Those that come untouched may
 * have been in use elsewhere until now.
 */
void wset_aging_arrive(struct wset_space *space, struct wset_node *node,
		       const struct wset_plane *resident, bool remapped,
		       u32 now)
{
	struct wset_pool *pool = &space->subscriber.pool;
	struct wset_plane new = *resident;

	if (!space->levels.snapshots)
		return;
	if (remapped)
		wset_shares_fetch_ages(pool, node);
	wset_plane_andnot(&new, &node->resident);
	wset_plane_andnot(&new, &node->pending);
	wset_generations_add(&node->generations, pool, &new, resident,
			     (struct wset_span){ .newest = now });
	if (!remapped)
		wset_shares_give_ages(&space->member->target->shared, node,
				      &new);
}

static void date(struct wset_space *space, struct wset_node *node,
		 const struct wset_plane *pages, u32 oldest, u32 now)
{
	struct wset_target *target = space->member->target;
	struct wset_span span = { oldest, now }, files = span;
	struct wset_plane private = *pages;

	if (oldest)
		files.oldest = max(oldest, target->aging.files_visited);
	if (node->shares) {
		wset_shares_date(&target->shared, node, pages, span, files);
		wset_shares_remove(node, &private);
	}
	wset_generations_add(&node->generations, &space->subscriber.pool,
			     &private, &node->resident, span);
}

/* Once @node has its resident pages. It is still pending. */
void wset_aging_touch(struct wset_space *space, struct wset_node *node,
		      bool lacked_shares, u32 now)
{
	struct wset_aging *aging = &space->member->target->aging;
	struct wset_plane sample, rest = node->pending;

	if (!space->levels.snapshots)
		return;
	/* Meanwhile its touches were hidden from other members, and theirs from it. */
	if (lacked_shares)
		date(space, node, &node->resident, 0, now);
	if ((node->lacks_shares || node->pending_unidentified) &&
	    space->subscriber.observer->shares_pages && wset_plane_any(&rest))
		aging->hidden = now;
	if (node->unsure)
		date(space, node, &node->unsure->pending, 0, now);
	/* A huge page's bit does not say that any one small page was touched. */
	if (node->pending_huge) {
		date(space, node, &rest, 0, now);
		return;
	}
	if (aging->shift) {
		wset_sample_mask(space->levels.seed, node->index, aging->shift,
				 &sample);
		wset_plane_and(&sample, &rest);
		wset_plane_andnot(&rest, &sample);
		date(space, node, &sample, aging->visited[aging->shift], now);
	}
	date(space, node, &rest, aging->visited[0], now);
}
