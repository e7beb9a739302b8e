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

/* The table's PMD entry was made old in the last full scan. */
#define RECHECK XA_MARK_0

#define FRAMES_BYTES (WSET_NODE_PAGES * sizeof(unsigned long))

static struct kmem_cache *table_cache;

/* For zeroed @tables. */
void wset_tables_init(struct wset_tables *tables)
{
	xa_init(&tables->tree);
	INIT_LIST_HEAD(&tables->subscribers);
}

static void free_map(struct wset_pfn_map *map)
{
	if (map)
		kfree(map->frames);
	kfree(map);
}

static void free_table(void *entry)
{
	struct wset_table *table = entry;

	free_map(table->map);
	kfree(table->rare);
	kmem_cache_free(table_cache, table);
}

/* No callback may be running. */
void wset_tables_destroy(struct wset_tables *tables)
{
	wset_pool_destroy(NULL, &tables->tree, free_table);
	wset_quota_uncharge_shared(tables->bytes);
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
		WRITE_ONCE(tables->pfn_users,
			   tables->pfn_users + observer->wants_pfns);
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
	WRITE_ONCE(tables->pfn_users, tables->pfn_users - observer->wants_pfns);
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

static void allocation_failed(struct wset_tables *tables, size_t bytes)
{
	add_shares(tables, -bytes);
	wset_quota_uncharge_shared(bytes);
	wset_tables_flag(tables, WSET_SAMPLE_INCOMPLETE);
}

static struct wset_table *create_table(struct wset_tables *tables,
				       unsigned long index)
{
	size_t bytes = kmem_cache_size(table_cache) +
		       wset_quota_branch_bytes(&tables->tree, index);
	struct wset_table *table;

	if (!charge(tables, bytes))
		return NULL;
	table = kmem_cache_zalloc(table_cache, WSET_GFP_NOWAIT);
	if (table) {
		table->index = index;
		if (!__xa_insert(&tables->tree, index, table, WSET_GFP_NOWAIT))
			return table;
		kmem_cache_free(table_cache, table);
	}
	allocation_failed(tables, bytes);
	return NULL;
}

/* Finds or makes a table, without sleeping. If it cannot, the samples say so. */
struct wset_table *wset_tables_get(struct wset_tables *tables,
				   unsigned long index)
{
	struct wset_table *table = wset_tables_find(tables, index);

	if (likely(table))
		return table;
	xa_lock(&tables->tree);
	table = wset_tables_find(tables, index) ?: create_table(tables, index);
	xa_unlock(&tables->tree);
	return table;
}

static struct wset_pfn_map *create_map(struct wset_tables *tables)
{
	struct wset_pfn_map *map;

	if (!charge(tables, sizeof(*map) + FRAMES_BYTES))
		return NULL;
	map = kzalloc(sizeof(*map), WSET_GFP_NOWAIT);
	if (map)
		map->frames = kzalloc(FRAMES_BYTES, WSET_GFP_NOWAIT);
	if (map && map->frames)
		return map;
	free_map(map);
	allocation_failed(tables, sizeof(*map) + FRAMES_BYTES);
	return NULL;
}

/* Likewise for its PFN map. */
struct wset_pfn_map *wset_tables_get_map(struct wset_tables *tables,
					 unsigned long index)
{
	struct wset_table *table = wset_tables_get(tables, index);

	if (!table)
		return NULL;
	xa_lock(&tables->tree);
	if (!table->map)
		/* Pairs with wset_table_map(). */
		smp_store_release(&table->map, create_map(tables));
	xa_unlock(&tables->tree);
	return wset_table_map(table);
}

/* Returns false if there is no memory; the samples then say so. */
static bool get_rare(struct wset_tables *tables, struct wset_table *table)
{
	lockdep_assert_held(&tables->tree.xa_lock);

	if (table->rare || !charge(tables, sizeof(*table->rare)))
		return table->rare;
	table->rare = kzalloc(sizeof(*table->rare), WSET_GFP_NOWAIT);
	if (!table->rare)
		allocation_failed(tables, sizeof(*table->rare));
	return table->rare;
}

static void make_fresh(struct wset_tables *tables, struct wset_table *table)
{
	lockdep_assert_held(&tables->tree.xa_lock);

	if (table->is_fresh)
		return;
	table->is_fresh = true;
	table->next_fresh = tables->fresh;
	tables->fresh = table;
}

/*
 * Noting a page twice does no harm. Whoever cleared bits calls this before it
 * drops their page table's lock, so that reclaim finds each in one place or the
 * other. A NULL @table is made only if there is something to put in it.
 */
void wset_tables_note(struct wset_tables *tables, unsigned long index,
		      struct wset_table *table, const struct wset_found *found)
{
	bool zero = wset_plane_any(&found->zero);

	if (!found->huge && !zero && !wset_plane_any(&found->young))
		return;
	table = table ?: wset_tables_get(tables, index);
	if (!table)
		return;
	xa_lock(&tables->tree);
	wset_plane_or(&table->young, &found->young);
	if (zero && get_rare(tables, table))
		wset_plane_or(&table->rare->zero, &found->zero);
	wset_plane_or(&table->owed, &found->cleared);
	table->huge |= found->huge;
	make_fresh(tables, table);
	xa_unlock(&tables->tree);
}

/* Somebody else has cleared the accessed bits of @pages. */
void wset_tables_note_unsure(struct wset_tables *tables, unsigned long index,
			     const struct wset_plane *pages)
{
	struct wset_table *table = wset_tables_get(tables, index);

	if (!table)
		return;
	xa_lock(&tables->tree);
	if (get_rare(tables, table))
		wset_plane_or(&table->rare->unsure, pages);
	make_fresh(tables, table);
	xa_unlock(&tables->tree);
}

/* The PFN map of table @index has changed. */
void wset_tables_note_remapped(struct wset_tables *tables, unsigned long index)
{
	xa_lock(&tables->tree);
	make_fresh(tables, wset_tables_find(tables, index));
	xa_unlock(&tables->tree);
}

/* Detaches the fresh tables. Each must then go through wset_tables_take(). */
struct wset_table *wset_tables_take_list(struct wset_tables *tables)
{
	struct wset_table *list;

	xa_lock(&tables->tree);
	list = tables->fresh;
	tables->fresh = NULL;
	xa_unlock(&tables->tree);
	return list;
}

/* Moves what was noted in @table to @touched, and returns the next table. */
struct wset_table *wset_tables_take(struct wset_tables *tables,
				    struct wset_table *table,
				    struct wset_touched *touched)
{
	struct wset_pfn_map *map;
	struct wset_table *next;
	unsigned int w;

	*touched = (struct wset_touched){};
	xa_lock(&tables->tree);
	next = table->next_fresh;
	map = table->map;
	swap(touched->pages, table->young);
	if (table->rare) {
		swap(touched->zero, table->rare->zero);
		swap(touched->unsure, table->rare->unsure);
	}
	swap(touched->huge, table->huge);
	table->is_fresh = false;
	xa_unlock(&tables->tree);
	if (!map)
		return next;
	touched->frames = map->frames;
	for (w = 0; w < WSET_NODE_WORDS; w++)
		if (READ_ONCE(map->changed[w]))
			touched->remapped.words[w] = xchg(&map->changed[w], 0);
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

	xa_for_each_range(&tables->tree, index, table, start >> PMD_SHIFT,
			  (end - 1) >> PMD_SHIFT) {
		unsigned long base = index << PMD_SHIFT;

		wset_plane_range(&pages, pte_index(max(start, base)),
				 pte_index(min(end, base + PMD_SIZE) - 1));
		xa_lock(&tables->tree);
		for (w = 0; w < WSET_NODE_WORDS; w++) {
			owed |= table->owed.words[w] & pages.words[w];
			if (taken)
				table->owed.words[w] &= ~pages.words[w];
		}
		xa_unlock(&tables->tree);
	}
	return owed;
}

/* Copies what @table owes, and says whether that is anything. */
bool wset_tables_owed(struct wset_tables *tables, struct wset_table *table,
		      struct wset_plane *owed)
{
	xa_lock(&tables->tree);
	*owed = table->owed;
	xa_unlock(&tables->tree);
	return wset_plane_any(owed);
}

bool wset_tables_rechecking(struct wset_tables *tables, unsigned long index)
{
	return xa_get_mark(&tables->tree, index, RECHECK);
}

void wset_tables_recheck(struct wset_tables *tables, unsigned long index,
			 bool recheck)
{
	if (recheck)
		xa_set_mark(&tables->tree, index, RECHECK);
	else
		xa_clear_mark(&tables->tree, index, RECHECK);
}

/* Which of the 512 tables from @first on are to be rechecked. */
void wset_tables_rechecks(struct wset_tables *tables, unsigned long first,
			  struct wset_plane *slots)
{
	unsigned long index = first, last = first + PTRS_PER_PMD - 1;

	*slots = (struct wset_plane){};
	for (; xa_find(&tables->tree, &index, last, RECHECK); index++)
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
