// SPDX-License-Identifier: GPL-2.0
/*
 * Keeps what is resident up to date, at the cost of what changes.
 *
 * A page comes with its accessed bit set, so the scan finds it. It goes with an
 * invalidation, and that is noted here once it is over. The next scan forgets
 * those pages, and then reads their table again if there still is one.
 */
#include <linux/mm.h>

#include "mm/invalidate.h"

/* Pages @first up to @end may have gone. Needs the spinlock. */
void wset_invalidate_table(struct wset_tables *tables, struct wset_table *table,
			   unsigned int first, unsigned int end)
{
	lockdep_assert_held(&tables->tree.xa_lock);
	if (table->gone_end)
		first = min_t(unsigned int, first, table->gone_first);
	else
		__xa_set_mark(&tables->tree, table->index, WSET_INVALIDATED);
	table->gone_first = first;
	table->gone_end = max_t(unsigned int, end, table->gone_end);
}

static void tell_subscribers(struct wset_tables *tables)
{
	struct wset_subscriber *subscriber;

	list_for_each_entry(subscriber, &tables->subscribers, link)
		subscriber->observer->ops->changed(subscriber);
}

/* If it @tells, the process may be asleep, and its targets parked. */
void wset_invalidate_range(struct wset_tables *tables, unsigned long start,
			   unsigned long end, bool may_sleep, bool tells)
{
	unsigned long index = start >> PMD_SHIFT, last = (end - 1) >> PMD_SHIFT;
	struct wset_table *table;

	do {
		xa_lock(&tables->tree);
		table = xa_find(&tables->tree, &index, last, XA_PRESENT);
		if (table) {
			unsigned long base = index << PMD_SHIFT;

			if (tells &&
			    !xa_marked(&tables->tree, WSET_INVALIDATED))
				tell_subscribers(tables);
			wset_invalidate_table(
				tables, table, pte_index(max(start, base)),
				pte_index(min(end, base + PMD_SIZE) - 1) + 1);
		}
		xa_unlock(&tables->tree);
		if (may_sleep && index < last)
			cond_resched();
	} while (table && index++ < last);
}

static void forget_gone(struct wset_tables *tables, struct wset_table *table)
{
	struct wset_plane resident = table->resident, gone;

	xa_lock(&tables->tree);
	wset_plane_range(&gone, table->gone_first, table->gone_end - 1);
	/* Each page that is still there will be identified anew. */
	if (table->gone_end - table->gone_first == WSET_NODE_PAGES)
		table->lacks_extents = false;
	table->gone_end = 0;
	__xa_clear_mark(&tables->tree, table->index, WSET_INVALIDATED);
	__xa_set_mark(&tables->tree, table->index, WSET_RECOUNT);
	wset_tables_make_fresh(tables, table);
	xa_unlock(&tables->tree);
	table->has_zero = false;
	wset_plane_andnot(&resident, &gone);
	wset_table_set_resident(tables, table, &resident);
}

void wset_invalidate_begin_scan(struct wset_tables *tables,
				struct wset_slice *slice)
{
	struct wset_table *table;
	unsigned int count = 0;
	unsigned long index;

	if (!xa_marked(&tables->tree, WSET_INVALIDATED))
		return;
	xa_for_each_marked(&tables->tree, index, table, WSET_INVALIDATED) {
		forget_gone(tables, table);
		if (++count % WSET_NODES_PER_RESCHED == 0)
			wset_cond_resched(slice);
	}
}

/* After a whole scan: what that did not reach is mapped no more. */
void wset_invalidate_end_scan(struct wset_tables *tables)
{
	struct wset_table *table;
	unsigned long index;

	if (!xa_marked(&tables->tree, WSET_RECOUNT))
		return;
	xa_for_each_marked(&tables->tree, index, table, WSET_RECOUNT) {
		wset_table_set_unused(tables, table);
		xa_lock(&tables->tree);
		table->owed = (struct wset_plane){};
		__xa_clear_mark(&tables->tree, index, WSET_RECOUNT);
		__xa_clear_mark(&tables->tree, index, WSET_RECHECK);
		wset_tables_make_fresh(tables, table);
		xa_unlock(&tables->tree);
		cond_resched();
	}
}
