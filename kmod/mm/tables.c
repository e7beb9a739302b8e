// SPDX-License-Identifier: GPL-2.0
/*
 * Where accessed bits wait between the page tables and the subscribers.
 *
 * Scans and MMU notifier callbacks both note here what they find, under a
 * spinlock. That is the only lock of ours that an unmap or reclaim can meet,
 * however many targets have the address space.
 */

#include <linux/mm.h>
#include <linux/rculist.h>
#include <linux/sched.h>
#include <linux/slab.h>

#include "mm/tables.h"

static struct kmem_cache *table_cache;

/* For zeroed @tables. */
void wset_tables_init(struct wset_tables *tables)
{
	xa_init(&tables->tree);
	INIT_LIST_HEAD(&tables->subscribers);
}

/* Returns false if its target has a subscriber here already. */
bool wset_tables_link(struct wset_tables *tables,
		      struct wset_subscriber *subscriber)
{
	struct wset_observer *observer = subscriber->observer;
	struct wset_subscriber *other;
	bool first = true;

	xa_lock(&tables->tree);
	list_for_each_entry(other, &tables->subscribers, link)
		first &= other->observer != observer;
	if (first) {
		list_add_tail_rcu(&subscriber->link, &tables->subscribers);
		wset_quota_add_share(&observer->account, tables->bytes);
		WRITE_ONCE(tables->extent_users,
			   tables->extent_users + observer->wants_extents);
		tables->anon_users += observer->shares_pages;
	}
	xa_unlock(&tables->tree);
	return first;
}

void wset_tables_unlink(struct wset_tables *tables,
			struct wset_subscriber *subscriber)
{
	struct wset_observer *observer = subscriber->observer;

	xa_lock(&tables->tree);
	list_del(&subscriber->link);
	wset_quota_add_share(&observer->account, -tables->bytes);
	WRITE_ONCE(tables->extent_users,
		   tables->extent_users - observer->wants_extents);
	tables->anon_users -= observer->shares_pages;
	xa_unlock(&tables->tree);
}

/* Returns whether any subscriber has room, so that none can starve another. */
static bool add_shares(struct wset_tables *tables, long bytes)
{
	struct wset_subscriber *subscriber;
	bool fits = false;

	lockdep_assert_held(&tables->tree.xa_lock);

	tables->bytes += bytes;
	list_for_each_entry(subscriber, &tables->subscribers, link)
		fits |= wset_quota_add_share(&subscriber->observer->account,
					     bytes);
	return fits;
}

static bool charge(struct wset_tables *tables, size_t bytes)
{
	if (list_empty(&tables->subscribers))
		return false;
	if (wset_quota_charge_shared(bytes, add_shares(tables, bytes)))
		return true;
	add_shares(tables, -bytes);
	wset_tables_flag(tables, WSET_SAMPLE_LIMITED);
	return false;
}

static void uncharge(struct wset_tables *tables, size_t bytes)
{
	add_shares(tables, -bytes);
	wset_quota_uncharge_shared(bytes);
}

static void *allocation_failed(struct wset_tables *tables, size_t bytes)
{
	uncharge(tables, bytes);
	wset_tables_flag(tables, WSET_SAMPLE_INCOMPLETE);
	return NULL;
}

/* Zeroed memory. */
void *wset_tables_alloc(struct wset_tables *tables, size_t bytes)
{
	bytes = kmalloc_size_roundup(bytes);
	if (!charge(tables, bytes))
		return NULL;
	return kzalloc(bytes, WSET_GFP_NOWAIT) ?:
						 allocation_failed(tables, bytes);
}

static void free_memory(struct wset_tables *tables, void *memory, size_t bytes)
{
	if (memory)
		uncharge(tables, kmalloc_size_roundup(bytes));
	kfree(memory);
}

/* It can outlive the source, so each target is charged when it takes it up. */
struct wset_anon_version *wset_tables_alloc_version(struct wset_tables *tables)
{
	struct wset_anon_version *version;

	if (!charge(tables, sizeof(*version)))
		return NULL;
	version = wset_anon_alloc();
	if (!version)
		return allocation_failed(tables, sizeof(*version));
	add_shares(tables, -sizeof(*version));
	return version;
}

void wset_extent_set_object(struct wset_extent *extent,
			    struct wset_object object)
{
	struct wset_anon_version *old = wset_object_version(&extent->object);
	struct wset_anon_version *new = wset_object_version(&object);

	if (new) {
		wset_anon_get(new);
		atomic_inc(&new->extents);
	}
	if (old)
		atomic_dec(&old->extents);
	wset_anon_put(old);
	extent->object = object;
}

static void free_extents(struct wset_tables *tables, struct wset_table *table,
			 bool only_empty)
{
	struct wset_extent **link = &table->extents, *extent;

	while ((extent = *link)) {
		if (only_empty && wset_plane_any(&extent->pages)) {
			link = &extent->next;
			continue;
		}
		*link = extent->next;
		wset_extent_set_object(extent, (struct wset_object){});
		free_memory(tables, extent, sizeof(*extent));
	}
}

static size_t table_bytes(struct wset_tables *tables, unsigned long index)
{
	return kmem_cache_size(table_cache) +
	       wset_quota_branch_bytes(&tables->tree, index);
}

static void free_table(struct wset_tables *tables, struct wset_table *table)
{
	__xa_erase(&tables->tree, table->index);
	uncharge(tables, table_bytes(tables, table->index));
	free_extents(tables, table, false);
	free_memory(tables, table->rare, sizeof(*table->rare));
	kmem_cache_free(table_cache, table);
}

/* No callback may be running. */
void wset_tables_destroy(struct wset_tables *tables)
{
	struct wset_table *table;
	unsigned long index;

	xa_for_each(&tables->tree, index, table) {
		xa_lock(&tables->tree);
		free_table(tables, table);
		xa_unlock(&tables->tree);
		cond_resched();
	}
	/* What an insertion that failed halfway has left. */
	xa_destroy(&tables->tree);
}

/* For wset_tables_release(). */
void __wset_tables_release(struct wset_tables *tables, struct wset_table *table)
{
	xa_lock(&tables->tree);
	if (!table->is_fresh &&
	    !xa_get_mark(&tables->tree, table->index, WSET_RECHECK))
		free_table(tables, table);
	xa_unlock(&tables->tree);
}

/* False if every target is at a limit, and has it in no sample. */
bool wset_tables_wanted(struct wset_tables *tables, unsigned long index)
{
	struct wset_subscriber *subscriber;

	lockdep_assert_held(&tables->tree.xa_lock);
	list_for_each_entry(subscriber, &tables->subscribers, link)
		if (wset_observer_wants(subscriber->observer, index))
			return true;
	return false;
}

/* Finds a table, or makes one if it is wanted. */
struct wset_table *wset_tables_get(struct wset_tables *tables,
				   unsigned long index)
{
	struct wset_table *table = wset_tables_find(tables, index);
	size_t bytes;

	lockdep_assert_held(&tables->tree.xa_lock);
	if (likely(table) || !wset_tables_wanted(tables, index))
		return table;
	bytes = table_bytes(tables, index);
	if (!charge(tables, bytes))
		return NULL;
	table = kmem_cache_zalloc(table_cache, WSET_GFP_NOWAIT);
	if (table) {
		table->index = index;
		if (!__xa_insert(&tables->tree, index, table, WSET_GFP_NOWAIT))
			return table;
		kmem_cache_free(table_cache, table);
	}
	return allocation_failed(tables, bytes);
}

static bool get_rare(struct wset_tables *tables, struct wset_table *table)
{
	if (!table->rare)
		table->rare = wset_tables_alloc(tables, sizeof(*table->rare));
	return table->rare;
}

void wset_tables_make_fresh(struct wset_tables *tables,
			    struct wset_table *table)
{
	lockdep_assert_held(&tables->tree.xa_lock);
	if (table->is_fresh)
		return;
	table->is_fresh = true;
	table->next_fresh = tables->fresh;
	/* wset_read_is_due() peeks. */
	WRITE_ONCE(tables->fresh, table);
}

/*
 * Noting a page twice does no harm. Whoever cleared bits calls this before it
 * drops their page table's lock, so that reclaim finds each in one place or the
 * other.
 */
void wset_tables_note(struct wset_tables *tables, struct wset_table *table,
		      const struct wset_found *found)
{
	wset_plane_or(&table->young, &found->young);
	if (wset_plane_any(&found->zero) && get_rare(tables, table))
		wset_plane_or(&table->rare->zero, &found->zero);
	wset_plane_or(&table->owed, &found->cleared);
	table->huge |= found->huge;
	wset_tables_make_fresh(tables, table);
}

/* Somebody else has cleared the accessed bits of @pages. */
void wset_tables_note_unsure(struct wset_tables *tables, unsigned long index,
			     const struct wset_plane *pages)
{
	struct wset_table *table;

	xa_lock(&tables->tree);
	table = wset_tables_get(tables, index);
	if (table) {
		if (get_rare(tables, table))
			wset_plane_or(&table->rare->unsure, pages);
		wset_tables_make_fresh(tables, table);
	}
	xa_unlock(&tables->tree);
}

/* Detaches the fresh tables. Each must then go through wset_tables_take(). */
struct wset_table *wset_tables_take_list(struct wset_tables *tables)
{
	struct wset_table *list;

	xa_lock(&tables->tree);
	list = tables->fresh;
	tables->fresh = NULL;
	tables->created = 0;
	xa_unlock(&tables->tree);
	return list;
}

/* Moves what was noted in @table to @touched, and returns the next table. */
struct wset_table *wset_tables_take(struct wset_tables *tables,
				    struct wset_table *table,
				    struct wset_touched *touched)
{
	struct wset_table *next;

	*touched = (struct wset_touched){
		.resident = wset_table_is_used(table),
	};
	xa_lock(&tables->tree);
	next = table->next_fresh;
	swap(touched->pages, table->young);
	if (table->rare) {
		touched->zero = table->rare->zero;
		touched->unsure = table->rare->unsure;
		*table->rare = (struct wset_rare_planes){};
	}
	if (table->remapped)
		free_extents(tables, table, true);
	touched->huge = table->huge;
	touched->remapped = table->remapped;
	touched->unidentified = table->lacked_extents;
	table->lacked_extents = table->lacks_extents;
	table->huge = false;
	table->remapped = false;
	table->is_fresh = false;
	xa_unlock(&tables->tree);
	return next;
}

/*
 * Did we clear an accessed bit in [@start, @end) that nobody has been told of?
 * @taken says that the asker now knows.
 */
bool wset_tables_repay(struct wset_tables *tables, unsigned long start,
		       unsigned long end, bool taken)
{
	struct wset_table *table;
	struct wset_plane pages;
	unsigned long index;
	unsigned int w;
	u64 owed = 0;

	xa_lock(&tables->tree);
	xa_for_each_range(&tables->tree, index, table, start >> PMD_SHIFT,
			  (end - 1) >> PMD_SHIFT) {
		unsigned long base = index << PMD_SHIFT;

		wset_plane_range(&pages, pte_index(max(start, base)),
				 pte_index(min(end, base + PMD_SIZE) - 1));
		for (w = 0; w < WSET_NODE_WORDS; w++) {
			owed |= table->owed.words[w] & pages.words[w];
			if (taken)
				table->owed.words[w] &= ~pages.words[w];
		}
	}
	xa_unlock(&tables->tree);
	return owed;
}

/* Moves what @table owes to @owed, and says whether that is anything. */
bool wset_tables_take_owed(struct wset_tables *tables, struct wset_table *table,
			   struct wset_plane *owed)
{
	xa_lock(&tables->tree);
	*owed = table->owed;
	table->owed = (struct wset_plane){};
	xa_unlock(&tables->tree);
	return wset_plane_any(owed);
}

/* Which of the 512 tables from @first on have @mark. */
void wset_tables_marked(struct wset_tables *tables, unsigned long first,
			xa_mark_t mark, struct wset_plane *slots)
{
	unsigned long index = first, last = first + PTRS_PER_PMD - 1;

	*slots = (struct wset_plane){};
	if (!xa_marked(&tables->tree, mark))
		return;
	for (; xa_find(&tables->tree, &index, last, mark); index++)
		wset_plane_set(slots, index - first);
}

int __init wset_tables_cache_init(void)
{
	table_cache = KMEM_CACHE(wset_table, 0);
	return table_cache ? 0 : -ENOMEM;
}

void wset_tables_cache_exit(void)
{
	kmem_cache_destroy(table_cache);
}
