// SPDX-License-Identifier: GPL-2.0
/* A member's address space: from its pending pages to its and the target's levels. */

#include <linux/slab.h>

#include "mm/read.h"
#include "target/space.h"

/* Each target is charged for the source, as if it had that to itself. */
#define SPACE_BYTES (sizeof(struct wset_space) + sizeof(struct wset_source))

static struct wset_label make_label(const struct wset_space *space, u64 time_ns)
{
	return (struct wset_label){
		.pid = space->member->process.pid,
		.time_ns = time_ns,
		.execs = space->program,
	};
}

/* Hands a node to the target's PFN set if it has frames, and to a recorder. */
static bool on_closing(struct wset_levels *levels, const struct wset_node *node,
		       unsigned int level, unsigned int shift)
{
	struct wset_space *space =
		container_of(levels, struct wset_space, levels);
	struct wset_target *target = space->member->target;
	bool has_pfns = wset_node_pfns(node);
	struct wset_plane repeats = {};
	struct wset_label label;

	if (has_pfns)
		wset_pfn_set_add(&target->pfns, levels, node, level, shift,
				 &repeats);
	if (target->config.options & WSET_OPT_RANGES &&
	    wset_plane_any(&node->levels[level])) {
		label = make_label(space, space->time_ns);
		label.index = target->row.windows.series[level].taken;
		label.level = level;
		wset_stream_add_window(&target->stream, &label, node, &repeats);
	}
	return has_pfns;
}

static void on_closed(struct wset_levels *levels, unsigned int level,
		      const struct wset_count *rest)
{
	struct wset_target *target =
		container_of(levels, struct wset_space, levels)->member->target;

	lockdep_assert_held(&target->lock);

	wset_count_add(&target->row.windows.open[level].carry, rest);
}

static const struct wset_levels_ops levels_ops = {
	.closing = on_closing,
	.closed = on_closed,
};

/* For struct wset_observer_ops. The stream has a lock of its own. */
void wset_space_resident(struct wset_subscriber *subscriber,
			 unsigned long index, const struct wset_plane *pages)
{
	struct wset_space *space = wset_space_of(subscriber);
	struct wset_label label = make_label(space, subscriber->time_ns);
	struct wset_stream *stream = &space->member->target->stream;

	label.flags = WSET_RANGE_RESIDENT;
	if (pages)
		wset_stream_add_pages(stream, &label, index, pages);
	else
		wset_stream_lose(stream);
}

/* Never sleeps. -ENOSPC: at a limit. Otherwise as wset_source_subscribe(). */
struct wset_space *wset_space_create(struct wset_member *member,
				     struct mm_struct *mm,
				     enum wset_origin origin)
{
	struct wset_observer *observer = &member->target->observer;
	struct wset_space *space;
	int err = -ENOMEM;

	lockdep_assert_held(&wset_process_lock);

	if (!wset_quota_charge(&observer->account, WSET_USE_NODES, SPACE_BYTES))
		return ERR_PTR(-ENOSPC);
	space = kzalloc(sizeof(*space), WSET_GFP_NOWAIT);
	if (space) {
		wset_subscriber_init(&space->subscriber, observer);
		space->member = member;
		space->program = member->program;
		space->levels.seed = observer->seed;
		space->levels.snapshots =
			!(observer->options & WSET_OPT_NO_SNAPSHOTS);
		space->levels.ops = &levels_ops;
		err = wset_source_subscribe(&space->subscriber, mm, origin);
		if (!err) {
			space->unmap_ns = atomic64_read(
				&space->subscriber.source->unmap_ns);
			return space;
		}
	}
	kfree(space);
	wset_quota_uncharge(&observer->account, WSET_USE_NODES, SPACE_BYTES);
	return ERR_PTR(err);
}

/* Needs no lock of the target's, so a long one delays nobody. */
int wset_space_baseline(struct wset_space *space, bool requested)
{
	struct wset_subscriber *subscriber = &space->subscriber;
	int err = wset_source_lock(subscriber, requested) ?:
			  wset_read_baseline(subscriber, requested);

	wset_source_unlock(subscriber->source);
	return err;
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

static void collect_node(struct wset_space *space, struct wset_node *node)
{
	const struct wset_plane *total = &node->levels[WSET_LEVEL_TOTAL];
	struct wset_levels *levels = &space->levels;
	struct wset_count before = levels->total;
	struct wset_node_pfns *pfns = node->pfns;
	unsigned int w;

	if (node->pending_huge)
		wset_plane_fill(&node->pending);
	/* The source may have had these frames since before we came. */
	for (w = 0; pfns && w < WSET_NODE_WORDS; w++)
		pfns->changed.words[w] |= node->pending.words[w] &
					  ~total->words[w];
	if (node->pending_lines)
		collect_lines(space, node);
	if (node->unsure && wset_plane_any(&node->unsure->pending)) {
		wset_levels_add_unsure(levels, node, &node->unsure->pending);
		node->unsure->pending = (struct wset_plane){};
	}
	if (node->pending_huge)
		wset_levels_add_huge(levels, node);
	else if (wset_plane_any(&node->pending))
		wset_levels_add_pages(levels, node, &node->pending);
	node->pending = (struct wset_plane){};
	node->pending_huge = false;
	node->is_pending = false;

	if (memcmp(&before, &levels->total, sizeof(before)) ||
	    (pfns && wset_plane_any(&pfns->changed)))
		wset_pfn_set_add_total(&space->member->target->pfns, node);
}

/*
 * Moves all that is pending to the member, and its cost to @cost. Needs the
 * source's lock too. Returns whether there were any pages.
 */
bool wset_space_collect(struct wset_space *space, struct wset_cost *cost)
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
		collect_node(space, node);
		if (++nodes % WSET_NODES_PER_RESCHED == 0)
			wset_cond_resched(&slice);
	}
	if (nodes)
		cost->scan_ns += ktime_get_ns() - start_ns - slice.waited_ns;
	subscriber->pending = NULL;
	wset_windows_flag(&member->row.windows, subscriber->pool.flags,
			  subscriber->pool.flags);
	subscriber->pool.flags = 0;
	wset_cost_add(cost, &subscriber->cost);
	subscriber->cost = (struct wset_cost){};

	member->row.zero_pages += subscriber->zero_pages - space->zero_pages;
	member->target->row.zero_pages += subscriber->zero_pages -
					  space->zero_pages;
	space->zero_pages = subscriber->zero_pages;
	space->time_ns = subscriber->time_ns;
	return nodes;
}

/*
 * Reads it a last time, unless its release has. With @cost, that is counted.
 * Returns when its work began, after any wait.
 */
u64 wset_space_end(struct wset_space *space, struct wset_cost *cost)
{
	struct wset_subscriber *subscriber = &space->subscriber;
	struct wset_windows *windows = &space->member->row.windows;
	int err = wset_source_lock(subscriber, false);
	u64 start_ns = ktime_get_ns(), scan_ns = subscriber->cost.scan_ns;

	if (err) {
		subscriber->pool.flags |= WSET_SAMPLE_INCOMPLETE;
		subscriber->time_ns = start_ns;
	}
	wset_read_leave(subscriber);
	if (cost) {
		wset_space_collect(space, cost);
		/* The time of this collecting is no tick's. */
		cost->scan_ns = scan_ns;
	}
	wset_source_unlock(subscriber->source);
	if (cost)
		wset_windows_retire(windows, &space->levels);
	return start_ns;
}

/* After wset_space_end(). */
void wset_space_free(struct wset_space *space)
{
	struct wset_account *account = &space->subscriber.observer->account;

	wset_source_unsubscribe(&space->subscriber);
	wset_subscriber_destroy(&space->subscriber);
	kfree(space);
	wset_quota_uncharge(account, WSET_USE_NODES, SPACE_BYTES);
}
