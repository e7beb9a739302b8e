// SPDX-License-Identifier: GPL-2.0
/* The way of split huge pages into a target's figures. */

#include "mm/split.h"
#include "target/splits.h"

/* Moves their pending pages into level 0, and frees those that are over. */
void wset_splits_collect(struct wset_space *space)
{
	struct wset_subscriber *subscriber = &space->subscriber;
	struct wset_split *split, *next;

	list_for_each_entry_safe(split, next, &subscriber->splits, link) {
		if (split->counting)
			wset_ages_set(&split->ages, 0, &split->pending);
		split->pending = (struct wset_plane){};
		split->counting = split->scanned;
		if (split->state == WSET_SPLIT_OVER)
			wset_split_free(subscriber, split);
	}
}

void wset_splits_free(struct wset_space *space)
{
	struct wset_split *split, *next;

	list_for_each_entry_safe(split, next, &space->subscriber.splits, link)
		wset_split_free(&space->subscriber, split);
}

static void close_split(struct wset_space *space, struct wset_split *split,
			unsigned int level)
{
	struct wset_target *target = space->member->target;
	bool covered = split->covered & BIT(level);
	struct wset_label label;
	struct wset_plane pages;

	wset_ages_close(&split->ages, level, &pages);
	split->covered |= split->counting << level;
	/* Those that are due go one by one, and what is left is no fair sample. */
	if (!covered || !wset_plane_any(&pages) ||
	    READ_ONCE(split->state) != WSET_SPLIT_WATCHED)
		return;
	wset_split_count_add(&target->ext.split[level],
			     wset_plane_weight(&pages));
	if (!(target->config.options & WSET_OPT_RANGES))
		return;
	label = wset_space_label(space, space->time_ns);
	label.index = target->row.windows.series[level].taken;
	label.level = level;
	label.flags = WSET_RANGE_SPLIT;
	wset_stream_add_pages(&target->stream, &label, split->table->index,
			      &pages, NULL);
}

/* For the levels that @tick closes; before the target's. */
void wset_splits_close(struct wset_target *target, u64 tick)
{
	const struct wset_rotation *rotation = &target->rotation;
	u64 huge_pages = wset_splits_huge_pages(target);
	struct wset_member *member;
	struct wset_split *split;
	unsigned int level, top;

	lockdep_assert_held(&target->lock);
	if (!rotation->watching)
		return;
	top = wset_windows_top(&target->row.windows, tick);
	wset_for_each_member(member, target, WSET_RUNNING) {
		if (member->state != WSET_MEMBER_COUNTING)
			continue;
		list_for_each_entry(split, &member->space->subscriber.splits,
				    link)
			for (level = 0; level <= top; level++)
				close_split(member->space, split, level);
	}
	for (level = 0; level <= top; level++) {
		struct wset_split_count *count = &target->ext.split[level];

		count->unsplittable = min_t(u64, rotation->unsplittable, ~0U);
		count->unsampled = min_t(
			u64, huge_pages - min(huge_pages, rotation->huge_pages),
			~0U);
	}
}
