// SPDX-License-Identifier: GPL-2.0
/*
 * Hands what a source has found to each subscriber, with its hints if it has any.
 *
 * This follows the TLB flush. Before it, an access could store a hint and set
 * no accessed bit, and a hint left behind then might never be taken.
 */

#include "mm/harvest.h"
#include "mm/invalidate.h"
#include "mm/publish.h"
#include "mm/resident.h"
#include "mm/split.h"

static bool takes(const struct wset_subscriber *subscriber, unsigned long index)
{
	return subscriber->active &&
	       wset_observer_wants(subscriber->observer, index);
}

/* Publishes the hints of @pages; leaves the pages that had any. */
static void take_lines(struct wset_source *source, unsigned long index,
		       struct wset_plane *pages)
{
	struct wset_subscriber *subscriber;
	unsigned int w;

	for (w = 0; w < WSET_NODE_WORDS; w++) {
		unsigned long addr = (index << PMD_SHIFT) +
				     w * WSET_WORD_PAGES * PAGE_SIZE;

		if (pages->words[w] &&
		    wset_hints_take(&source->hints, source->mm, addr,
				    &pages->words[w], source->lines))
			wset_tables_flag(&source->tables,
					 WSET_SAMPLE_INCOMPLETE);
		if (!pages->words[w])
			continue;
		wset_for_each_subscriber(subscriber, source)
			if (takes(subscriber, index))
				wset_subscriber_add_lines(subscriber, index, w,
							  pages->words[w],
							  source->lines);
	}
}

static void apply_hints(struct wset_source *source, struct wset_table *table,
			struct wset_touched *touched, struct wset_plane *hinted)
{
	*hinted = touched->pages;
	wset_plane_or(hinted, &touched->unsure);
	if (touched->huge)
		wset_plane_fill(hinted);
	take_lines(source, table->index, hinted);
	/* A hint shows an access whose bit somebody else has taken. */
	wset_plane_or(&touched->pages, hinted);

	if (touched->huge && wset_plane_any(hinted)) {
		touched->huge = false;
		/* Touched since the flush, and those hints are in this take. */
		if (wset_huge_is_young(source->mm, table->index << PMD_SHIFT))
			table->echo = source->turn + 1;
	} else if (table->echo == source->turn) {
		touched->huge = false;
	}
}

static void hand_over(struct wset_tables *tables, struct wset_table *table,
		      struct wset_subscriber *subscriber,
		      const struct wset_touched *touched)
{
	struct wset_node *node;

	if (wset_subscriber_add(subscriber, table->index, touched, &node)) {
		/* So that what is resident here is published again. */
		xa_lock(&tables->tree);
		wset_invalidate_table(tables, table, 0, 1);
		xa_unlock(&tables->tree);
	} else if (node && !node->table) {
		node->table = table;
		table->nodes++;
	}
}

static void publish_table(struct wset_source *source, struct wset_table *table,
			  struct wset_touched *touched, bool locked)
{
	struct wset_subscriber *subscriber;
	struct wset_touched only_hinted;
	struct wset_plane hinted = {};

	if (table->split)
		wset_split_publish(table->split, touched);
	if (wset_hints_own_until(&source->hints, table->index << PMD_SHIFT)) {
		*touched = (struct wset_touched){};
		wset_table_set_unused(&source->tables, table);
		xa_clear_mark(&source->tables.tree, table->index, WSET_RECHECK);
	} else if (locked) {
		apply_hints(source, table, touched, &hinted);
	}
	wset_for_each_subscriber(subscriber, source) {
		if (!takes(subscriber, table->index))
			continue;
		if (!wset_is_hinted_only(&source->hints, subscriber)) {
			hand_over(&source->tables, table, subscriber, touched);
			continue;
		}
		only_hinted = *touched;
		only_hinted.pages = hinted;
		only_hinted.unsure = (struct wset_plane){};
		only_hinted.huge = false;
		hand_over(&source->tables, table, subscriber, &only_hinted);
	}
	wset_tables_release(&source->tables, table);
}

void wset_publish(struct wset_source *source, struct wset_mmap_ctl *mmap,
		  bool with_hints)
{
	struct wset_table *next = wset_tables_take_list(&source->tables);
	bool hints = with_hints && source->hints.producer, locked = false;
	unsigned int count = 0;

	lockdep_assert_held(&source->lock);

	while (next) {
		struct wset_table *table = next;
		struct wset_touched touched;

		if (hints && !locked) {
			locked = !wset_mmap_lock(mmap);
			hints = locked;
			if (!locked)
				wset_tables_flag(&source->tables,
						 WSET_SAMPLE_INCOMPLETE);
		}
		next = wset_tables_take(&source->tables, table, &touched);
		publish_table(source, table, &touched, locked);
		if (!locked) {
			if (++count % WSET_NODES_PER_RESCHED == 0)
				wset_cond_resched(&mmap->slice);
		} else if (!next || wset_mmap_should_yield(mmap)) {
			wset_mmap_unlock(mmap);
			locked = false;
		}
	}
}

/* Tells @subscriber of the memory that the source knew of before it wanted to. */
void wset_publish_resident(struct wset_subscriber *subscriber)
{
	static const struct wset_touched resident = { .resident = true };
	struct wset_tables *tables = &subscriber->source->tables;
	struct wset_table *table;
	unsigned long index;

	lockdep_assert_held(&subscriber->source->lock);
	xa_for_each(&tables->tree, index, table) {
		if (takes(subscriber, index) &&
		    wset_plane_any(&table->resident))
			hand_over(tables, table, subscriber, &resident);
		cond_resched();
	}
}

void wset_publish_flags(struct wset_source *source, unsigned int flags)
{
	struct wset_subscriber *subscriber;

	wset_for_each_subscriber(subscriber, source)
		if (subscriber->active)
			subscriber->pool.flags |= flags;
}

/* What the process pays once, and would pay for any one of its targets. */
void wset_publish_cost(struct wset_source *source, const struct wset_cost *cost)
{
	struct wset_subscriber *subscriber;

	wset_for_each_subscriber(subscriber, source)
		if (subscriber->active)
			wset_cost_add(&subscriber->cost, cost);
}
