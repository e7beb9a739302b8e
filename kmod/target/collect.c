// SPDX-License-Identifier: GPL-2.0
/*
 * A node's way from pending pages to its member's and its target's figures, and
 * its end. The target counts private pages by address, as the member does, and
 * leaves the others to its shared set.
 */
#include "compat.h"
#include "mm/resident.h"
#include "target/aging.h"
#include "target/collect.h"
#include "target/files.h"
#include "target/shares.h"
#include "target/splits.h"

static struct wset_node_count count_pages(const struct wset_node *node,
					  unsigned int level,
					  const struct wset_plane *pages)
{
	struct wset_node_count count = { .pages = wset_plane_weight(pages) };
	unsigned int w, slot;
	u64 rest;

	if (node->huge & BIT(level))
		count.huge = count.pages;
	for (w = 0; node->blocks && w < WSET_NODE_WORDS; w++) {
		wset_for_each_bit(slot, rest, pages->words[w]) {
			u64 lines = wset_node_lines(node, level, w, slot);

			count.hinted += !!lines;
			count.lines += hweight64(lines);
		}
	}
	return count;
}

static void add_private(struct wset_count *to, const struct wset_node *node,
			unsigned int level, struct wset_node_count count,
			s64 weight)
{
	to->pages += count.pages * weight;
	to->huge += count.huge * weight;
	to->hinted += count.hinted * weight;
	to->lines += count.lines * weight;
	to->unsure += count.unsure * weight;
	if (node->unidentified & BIT(level))
		to->recounted += count.pages * weight;
}

/* Leaves in @pages those that the target's window had already. */
static void close_shared(struct wset_space *space, const struct wset_node *node,
			 unsigned int level, unsigned int shift,
			 struct wset_plane *pages)
{
	struct wset_target *target = space->member->target;
	struct wset_count *carry = &target->row.windows.open[level].carry;
	struct wset_plane sample, private = *pages;
	struct wset_node_count count;
	u64 live;

	wset_sample_mask(space->levels.seed, node->index, shift, &sample);
	wset_shares_remove(node, &private);
	wset_plane_and(&private, &sample);
	count = count_pages(node, level, &private);
	/* What they belong to is unknown, so each member's count apart. */
	count.unsure = wset_node_unsure(node, level, pages, &sample);
	add_private(carry, node, level, count, BIT(shift));
	live = (u64)wset_plane_common(&private, &node->resident) << shift;
	carry->live += live;
	carry->live_huge += count.huge ? live : 0;
	wset_shares_add_window(&target->shared, node, level, shift, &sample,
			       pages);
}

/* Hands a node to the target if any of it can be shared, and to a recorder. */
static bool on_closing(struct wset_levels *levels, const struct wset_node *node,
		       const struct wset_plane *pages, unsigned int level,
		       unsigned int shift)
{
	struct wset_space *space =
		container_of(levels, struct wset_space, levels);
	struct wset_target *target = space->member->target;
	bool shares = node->shares || node->unidentified & BIT(level);
	struct wset_plane repeats = {};
	struct wset_label label;

	if (shares) {
		repeats = *pages;
		close_shared(space, node, level, shift, &repeats);
	}
	if (target->config.options & WSET_OPT_RANGES && wset_plane_any(pages)) {
		label = wset_space_label(space, space->time_ns);
		label.index = target->row.windows.series[level].taken;
		label.level = level;
		wset_stream_add_window(&target->stream, &label, node, pages,
				       &repeats);
	}
	return shares;
}

static void on_closed(struct wset_levels *levels, unsigned int level,
		      const struct wset_count *rest)
{
	struct wset_target *target =
		container_of(levels, struct wset_space, levels)->member->target;

	lockdep_assert_held(&target->lock);
	wset_count_add(&target->row.windows.open[level].carry, rest);
}

const struct wset_levels_ops wset_collect_levels_ops = {
	.closing = on_closing,
	.closed = on_closed,
};

static struct wset_residence count_residence(const struct wset_node *node,
					     const struct wset_plane *pages)
{
	struct wset_residence count = {
		.pages = wset_plane_weight(pages),
		.live = wset_plane_common(pages, &node->total),
	};

	if (node->huge & BIT(WSET_LEVEL_TOTAL))
		count.live_huge = count.live;
	return count;
}

/* Adds what @node has resident to both rows, or with -1 takes it away. */
static void reside(struct wset_space *space, const struct wset_node *node,
		   int sign)
{
	struct wset_target *target = space->member->target;
	struct wset_plane private = node->resident;
	struct wset_residence count;

	if (!wset_plane_any(&private))
		return;
	count = count_residence(node, &private);
	wset_windows_reside(&space->member->row.windows, count, sign);
	if (node->shares) {
		wset_shares_map(&target->shared, node, sign);
		wset_shares_remove(node, &private);
		count = count_residence(node, &private);
	}
	count.unidentified = node->lacks_shares ? count.pages : 0;
	wset_windows_reside(&target->row.windows, count, sign);
}

static void count_private_total(struct wset_node *node)
{
	struct wset_plane private = node->total, every;

	wset_shares_remove(node, &private);
	if (node->replaced)
		wset_plane_or(&private, node->replaced);
	node->private_total = count_pages(node, WSET_LEVEL_TOTAL, &private);
	wset_plane_fill(&every);
	node->private_total.unsure =
		wset_node_unsure(node, WSET_LEVEL_TOTAL, &node->total, &every);
}

static void collect_lines(struct wset_space *space, struct wset_node *node)
{
	unsigned int w, slot;
	u64 rest;

	for (w = 0; w < WSET_NODE_WORDS; w++) {
		u64 *lines = node->pending_lines[w];

		wset_for_each_bit(slot, rest,
				  lines ? node->pending.words[w] : 0) {
			if (lines[slot] && wset_subscriber_get_block(
						   &space->subscriber, node, w))
				wset_levels_add_lines(&space->levels, node,
						      w * WSET_WORD_PAGES +
							      slot,
						      lines[slot]);
			lines[slot] = 0;
		}
	}
}

/* A new node may be at the address of one that has become a number. */
static void allow_for_return(struct wset_space *space)
{
	struct wset_member *member = space->member;
	unsigned int level;

	for (level = 0; level < WSET_LEVELS; level++) {
		struct wset_window *own =
			wset_windows_open(&member->row.windows, level);
		u64 pages = wset_retired_take(&space->levels.retired, level,
					      own->shift);

		own->carry.recounted += pages;
		wset_windows_open(&member->target->row.windows, level)
			->carry.recounted += pages;
	}
}

static void add_pending(struct wset_space *space, struct wset_node *node)
{
	struct wset_levels *levels = &space->levels;

	if (node->pending_lines)
		collect_lines(space, node);
	if (node->unsure && wset_plane_any(&node->unsure->pending))
		wset_levels_add_unsure(levels, node, &node->unsure->pending);
	if (!wset_plane_any(&node->pending))
		return;
	if (!wset_plane_any(&node->total) &&
	    wset_retired_may_have(&levels->retired, node->index))
		allow_for_return(space);
	if (node->zero) {
		space->subscriber.zero_pages -=
			wset_plane_common(node->zero, &node->pending);
		wset_plane_andnot(node->zero, &node->pending);
	}
	if (node->pending_huge)
		wset_levels_add_huge(levels, node);
	else
		wset_levels_add_pages(levels, node, &node->pending);
}

/* The usual case: pages that it had, and still has, were touched again. */
static bool is_steady(const struct wset_node *node,
		      const struct wset_plane *resident)
{
	return !node->pending_remapped && !node->pending_unidentified &&
	       !node->lacks_shares && !node->pending_lines &&
	       !(node->unsure && wset_plane_any(&node->unsure->pending)) &&
	       (!node->pending_huge || node->huge & BIT(WSET_LEVEL_TOTAL)) &&
	       wset_plane_subset(&node->pending, &node->total) &&
	       wset_plane_equal(resident, &node->resident);
}

static void change_node(struct wset_space *space, struct wset_node *node,
			const struct wset_plane *resident, bool remapped,
			u32 now)
{
	struct wset_subscriber *subscriber = &space->subscriber;
	struct wset_target *target = space->member->target;
	struct wset_count *total = &target->row.windows.lifetime.carry;

	wset_aging_arrive(space, node, resident, remapped, now);
	reside(space, node, -1);
	add_private(total, node, WSET_LEVEL_TOTAL, node->private_total, -1);
	if (remapped)
		wset_shares_update(&target->shared, &subscriber->pool,
				   &subscriber->source->tables, node);
	if (target->observer.shares_pages &&
	    (node->lacks_shares || node->pending_unidentified))
		node->unidentified |= BIT(0) | BIT(WSET_LEVEL_TOTAL);
	if (remapped && space->levels.snapshots)
		wset_shares_give_ages(&target->shared, node, resident);
	add_pending(space, node);
	node->resident = *resident;
	count_private_total(node);
	add_private(total, node, WSET_LEVEL_TOTAL, node->private_total, 1);
	reside(space, node, 1);
}

static void collect_node(struct wset_space *space, struct wset_node *node,
			 u32 now)
{
	struct wset_subscriber *subscriber = &space->subscriber;
	struct wset_plane resident = node->table->resident, touched;
	bool vacant = !wset_table_is_used(node->table);
	bool remapped = subscriber->observer->shares_pages &&
			(node->pending_remapped || node->pending_unidentified ||
			 node->lacks_shares);
	bool lacked_shares = node->lacks_shares;

	if (node->pending_huge)
		wset_plane_fill(&node->pending);
	if (wset_is_hinted_only(&subscriber->source->hints, subscriber)) {
		touched = node->total;
		wset_plane_or(&touched, &node->pending);
		wset_plane_and(&resident, &touched);
	}
	if (is_steady(node, &resident))
		add_pending(space, node);
	else
		change_node(space, node, &resident, remapped, now);
	wset_aging_touch(space, node, lacked_shares, now);
	if (node->shares)
		wset_shares_add_total(&space->member->target->shared, node,
				      remapped);
	wset_files_add_mapped(space, node);
	if (vacant || node->vacant.link.next)
		wset_vacancy_set(&space->vacancy, &node->vacant, vacant);

	if (node->unsure)
		node->unsure->pending = (struct wset_plane){};
	node->pending = (struct wset_plane){};
	node->pending_huge = false;
	node->pending_remapped = false;
	node->pending_unidentified = false;
	node->is_pending = false;
}

static void collect_usage(struct wset_space *space)
{
	struct wset_subscriber *subscriber = &space->subscriber;
	const struct wset_source *source = subscriber->source;
	struct wset_member *member = space->member;
	const struct wset_windows *windows = &member->row.windows;
	unsigned long rss;

	member->row.zero_pages += subscriber->zero_pages;
	member->target->row.zero_pages += subscriber->zero_pages;
	subscriber->zero_pages = 0;
	if (!source->pinned)
		return;
	space->excluded = 0;
	if (!wset_hints_exclude(&source->hints) &&
	    !wset_is_hinted_only(&source->hints, subscriber))
		return;
	rss = wset_mm_resident(source->mm);
	space->excluded =
		rss -
		min_t(u64, rss, windows->residence.pages << windows->thinning);
}

/* Moves all that is pending to the member, and its cost to @cost. */
void wset_collect(struct wset_space *space, struct wset_cost *cost)
{
	struct wset_subscriber *subscriber = &space->subscriber;
	struct wset_node *node = subscriber->pending;
	struct wset_member *member = space->member;
	struct wset_slice slice = {};
	unsigned int nodes = 0;
	u64 start_ns = node ? ktime_get_ns() : 0;

	lockdep_assert_held(&member->target->lock);
	lockdep_assert_held(&subscriber->source->lock);
	for (; node; node = node->next_pending) {
		collect_node(space, node, wset_stamp(start_ns));
		if (++nodes % WSET_NODES_PER_RESCHED == 0)
			wset_cond_resched(&slice);
	}
	if (nodes)
		cost->scan_ns += ktime_get_ns() - start_ns - slice.waited_ns;
	subscriber->pending = NULL;
	wset_splits_collect(space);
	subscriber->vacated = 0;
	WRITE_ONCE(subscriber->crowded, false);

	wset_windows_flag(&member->row.windows, subscriber->pool.flags,
			  subscriber->pool.flags);
	subscriber->pool.flags = 0;
	wset_cost_add(cost, &subscriber->cost);
	subscriber->cost = (struct wset_cost){};
	collect_usage(space);
	space->time_ns = subscriber->time_ns;
}

static void vacate_node(struct wset_space *space, struct wset_node *node)
{
	reside(space, node, -1);
	node->resident = (struct wset_plane){};
}

static void free_node(struct wset_space *space, struct wset_node *node)
{
	struct wset_subscriber *subscriber = &space->subscriber;
	struct wset_table *table = node->table;

	lockdep_assert_held(&subscriber->source->lock);
	wset_vacancy_set(&space->vacancy, &node->vacant, false);
	wset_shares_free(&space->member->target->shared, &subscriber->pool,
			 node->shares);
	wset_subscriber_erase(subscriber, node);
	if (table) {
		table->nodes--;
		wset_tables_release(&subscriber->source->tables, table);
	}
}

/* What it has becomes a number in each open window. Nothing may be pending. */
static void retire_node(struct wset_space *space, struct wset_node *node)
{
	vacate_node(space, node);
	wset_windows_retire_node(&space->member->row.windows, &space->levels,
				 node);
	free_node(space, node);
	cond_resched();
}

/* Frees nodes whose memory has gone. Returns whether more will go in time. */
bool wset_collect_trim(struct wset_space *space)
{
	struct mm_struct *mm = space->subscriber.source->mm;
	struct wset_vacancy *vacancy = &space->vacancy;
	struct wset_vacant *vacant;

	for (;;) {
		vacancy->nodes = space->subscriber.node_count;
		vacant = wset_vacancy_next(vacancy, READ_ONCE(mm->hiwater_rss),
					   true);
		if (!vacant)
			return wset_vacancy_has_excess(vacancy);
		retire_node(space,
			    container_of(vacant, struct wset_node, vacant));
	}
}

/* Frees the nodes that its target wants no more. */
void wset_collect_thin(struct wset_space *space)
{
	struct wset_subscriber *subscriber = &space->subscriber;
	struct wset_node *node;
	unsigned long index;

	xa_for_each(&subscriber->nodes, index, node) {
		if (!wset_observer_wants(subscriber->observer, index))
			retire_node(space, node);
		cond_resched();
	}
}

/* The address space has ended, so none of it is resident. */
void wset_collect_vacate(struct wset_space *space)
{
	struct wset_node *node;
	unsigned long index;

	xa_for_each(&space->subscriber.nodes, index, node) {
		vacate_node(space, node);
		cond_resched();
	}
}

/* After wset_collect_vacate(). */
void wset_collect_free(struct wset_space *space)
{
	struct wset_node *node;
	unsigned long index;

	wset_splits_free(space);
	xa_for_each(&space->subscriber.nodes, index, node) {
		free_node(space, node);
		cond_resched();
	}
	/* What an insertion that failed halfway has left. */
	xa_destroy(&space->subscriber.nodes);
}
