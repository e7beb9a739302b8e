// SPDX-License-Identifier: GPL-2.0
/*
 * The span of each page's last touch. A young page was touched between its last
 * visit and now, and how long ago that visit was depends on the samples it is in.
 */
#include "target/aging.h"
#include "target/shares.h"

/* Of the last tick, be it one that a parked target slept through. */
void wset_aging_note_visit(struct wset_target *target)
{
	const struct wset_window *open = &target->row.windows.open[0];
	struct wset_aging *aging = &target->aging;
	u32 stamp = wset_stamp(open->start_ns);
	unsigned int shift;

	lockdep_assert_held(&target->lock);
	for (shift = open->shift; shift <= WSET_SHIFT_MAX; shift++)
		aging->visited[shift] = stamp;
	if (target->shared.files_whole || !open->shift)
		aging->files_visited = stamp;
}

/*
 * Before @node has its new @resident pages, and after it has its new shares. Pages
 * that come untouched may have been in use elsewhere until now.
 */
void wset_aging_arrive(struct wset_space *space, struct wset_node *node,
		       const struct wset_plane *resident, bool remapped,
		       u32 now)
{
	struct wset_plane new = *resident;

	if (!space->levels.snapshots)
		return;
	wset_plane_andnot(&new, &node->resident);
	wset_generations_add(&node->generations, &space->subscriber.pool, &new,
			     resident, (struct wset_span){ .newest = now });
	wset_shares_give_ages(&space->member->target->shared, node,
			      remapped ? resident : &new);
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
	const struct wset_aging *aging = &space->member->target->aging;
	struct wset_plane sample, rest = node->pending;

	if (!space->levels.snapshots)
		return;
	/* Meanwhile its touches were hidden from other members, and theirs from it. */
	if (lacked_shares)
		date(space, node, &node->resident, 0, now);
	if (node->unsure)
		date(space, node, &node->unsure->pending, 0, now);
	/* A huge page's bit does not say that any one small page was touched. */
	if (node->pending_huge || space->behind) {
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
