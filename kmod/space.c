// SPDX-License-Identifier: GPL-2.0
/*
 * An address space's nodes, and where accessed bits wait for the next tick.
 *
 * Scans and MMU notifier callbacks both note what they find in a node's fresh
 * plane, under a spinlock. Only a tick moves that into the levels, so the long
 * folds need no lock that the target could meet.
 */

#include <linux/mm.h>
#include <linux/sched.h>
#include <linux/slab.h>

#include "sharing.h"
#include "space.h"

/* The table's PMD entry was made old in the last full visit. */
#define RECHECK XA_MARK_0
/* The node's total or its frames have changed since its group counted it. */
#define UNSETTLED XA_MARK_1

static struct kmem_cache *node_cache;

void wset_space_init(struct wset_space *space, struct wset_account *account,
		     u64 seed, bool snapshots)
{
	*space = (struct wset_space){
		.levels = { .seed = seed, .snapshots = snapshots },
		.account = account,
	};
	xa_init(&space->nodes);
}

/* No callback may be running. */
void wset_space_destroy(struct wset_space *space)
{
	struct wset_node *node;
	unsigned long index;
	unsigned int w;

	xa_for_each(&space->nodes, index, node) {
		/* One by one, since xa_destroy() would not reschedule. */
		xa_erase(&space->nodes, index);
		for (w = 0; node->blocks && w < WSET_NODE_WORDS; w++)
			kfree(node->blocks[w]);
		kfree(node->blocks);
		kfree(node->unsure);
		wset_sharing_free(node->sharing);
		kmem_cache_free(node_cache, node);
		cond_resched();
	}
	/* What an insertion that failed halfway has left. */
	xa_destroy(&space->nodes);
	wset_memory_uncharge(space->account, WSET_USE_NODES, space->bytes);
}

static void set_flags(atomic_t *to, unsigned int flags)
{
	if (~atomic_read(to) & flags)
		atomic_or(flags, to);
}

/* Marks the open windows and the total. */
void wset_space_flag(struct wset_space *space, unsigned int flags)
{
	set_flags(&space->window_flags, flags);
	set_flags(&space->total_flags, flags);
}

static bool charge(struct wset_space *space, size_t bytes)
{
	lockdep_assert_held(&space->nodes.xa_lock);

	if (!wset_memory_charge(space->account, WSET_USE_NODES, bytes)) {
		wset_space_flag(space, WSET_SAMPLE_LIMITED);
		return false;
	}
	space->bytes += bytes;
	return true;
}

static void allocation_failed(struct wset_space *space, size_t bytes)
{
	lockdep_assert_held(&space->nodes.xa_lock);

	space->bytes -= bytes;
	wset_memory_uncharge(space->account, WSET_USE_NODES, bytes);
	wset_space_flag(space, WSET_SAMPLE_INCOMPLETE);
}

static struct wset_node *create_node(struct wset_space *space,
				     unsigned long index)
{
	size_t bytes = kmem_cache_size(node_cache) +
		       wset_memory_branch_bytes(&space->nodes, index);
	struct wset_node *node;

	if (!charge(space, bytes))
		return NULL;
	node = kmem_cache_zalloc(node_cache, WSET_GFP_NOWAIT);
	if (!node)
		goto err_uncharge;
	node->index = index;
	if (__xa_insert(&space->nodes, index, node, WSET_GFP_NOWAIT))
		goto err_free;
	return node;

err_free:
	kmem_cache_free(node_cache, node);
err_uncharge:
	allocation_failed(space, bytes);
	return NULL;
}

/* Finds or makes a node, without sleeping. If it cannot, the samples say so. */
struct wset_node *wset_space_get(struct wset_space *space, unsigned long index)
{
	struct wset_node *node = wset_space_find(space, index);

	if (likely(node))
		return node;
	xa_lock(&space->nodes);
	node = wset_space_find(space, index) ?: create_node(space, index);
	xa_unlock(&space->nodes);
	return node;
}

/* Zeroed memory that hangs off a node. Needs the spinlock. */
void *wset_space_alloc(struct wset_space *space, size_t bytes)
{
	void *memory;

	if (!charge(space, bytes))
		return NULL;
	memory = kzalloc(bytes, WSET_GFP_NOWAIT);
	if (!memory)
		allocation_failed(space, bytes);
	return memory;
}

/* Takes back what turned out to be of no use, for want of more. */
void wset_space_undo_alloc(struct wset_space *space, void *memory, size_t bytes)
{
	kfree(memory);
	allocation_failed(space, bytes);
}

static void *alloc_for_lines(struct wset_space *space, size_t bytes)
{
	void *memory;

	xa_lock(&space->nodes);
	memory = wset_space_alloc(space, bytes);
	xa_unlock(&space->nodes);
	return memory;
}

/* Likewise for the line block of a node's @word. Needs the target's lock. */
bool wset_space_get_block(struct wset_space *space, struct wset_node *node,
			  unsigned int word)
{
	if (!node->blocks)
		node->blocks = alloc_for_lines(
			space, WSET_NODE_WORDS * sizeof(*node->blocks));
	if (!node->blocks)
		return false;
	if (!node->blocks[word])
		node->blocks[word] =
			alloc_for_lines(space, sizeof(struct wset_line_block));
	return node->blocks[word];
}

static bool found_touched(const struct wset_found *found)
{
	return found->huge || wset_plane_any(&found->young);
}

static void make_fresh(struct wset_space *space, struct wset_node *node)
{
	lockdep_assert_held(&space->nodes.xa_lock);

	if (node->is_fresh)
		return;
	node->is_fresh = true;
	node->next_fresh = space->fresh;
	space->fresh = node;
}

static void note_zero(struct wset_space *space, struct wset_node *node,
		      const struct wset_plane *zero)
{
	unsigned int w;

	for (w = 0; w < WSET_NODE_WORDS; w++)
		space->zero_pages +=
			hweight64(zero->words[w] & ~node->zero.words[w]);
	wset_plane_or(&node->zero, zero);
}

/*
 * Noting a page twice does no harm. Whoever cleared bits calls this before it
 * drops their table's lock, so that reclaim finds each in one place or the other.
 */
void wset_space_note(struct wset_space *space, struct wset_node *node,
		     const struct wset_found *found)
{
	bool touched = found_touched(found);
	bool zero = wset_plane_any(&found->zero);

	if (!touched && !zero)
		return;
	xa_lock(&space->nodes);
	if (zero)
		note_zero(space, node, &found->zero);
	if (touched) {
		wset_plane_or(&node->fresh, &found->young);
		wset_plane_or(&node->owed, &found->cleared);
		node->fresh_huge |= found->huge;
		make_fresh(space, node);
	}
	xa_unlock(&space->nodes);
}

/* The same, making the node only if there is something to put in it. */
void wset_space_note_at(struct wset_space *space, unsigned long index,
			const struct wset_found *found)
{
	struct wset_node *node;

	if (!found_touched(found) && !wset_plane_any(&found->zero))
		return;
	node = wset_space_get(space, index);
	if (node)
		wset_space_note(space, node, found);
}

/* Notes the young 1 GiB page @pud, which has @addr. */
void wset_space_note_gigantic(struct wset_space *space, unsigned long addr,
			      pud_t pud)
{
	static const struct wset_found found = { .huge = true };
	unsigned long first = (addr & PUD_MASK) >> PMD_SHIFT;
	unsigned int i;

	wset_space_flag(space, WSET_SAMPLE_GIGANTIC);
	for (i = 0; i < PTRS_PER_PMD; i++) {
		if (space->in_group)
			wset_sharing_note_gigantic(space, first + i, pud,
						   WSET_SEEN_ANYWHERE);
		wset_space_note_at(space, first + i, &found);
	}
}

/* Detaches the fresh nodes. Each must then go through wset_space_take_fresh(). */
struct wset_node *wset_space_take_list(struct wset_space *space)
{
	struct wset_node *list;

	xa_lock(&space->nodes);
	list = space->fresh;
	space->fresh = NULL;
	xa_unlock(&space->nodes);
	return list;
}

/* Moves @node's fresh bits to @found and @unsure; returns the next node. */
struct wset_node *wset_space_take_fresh(struct wset_space *space,
					struct wset_node *node,
					struct wset_found *found,
					struct wset_plane *unsure)
{
	struct wset_node *next;

	xa_lock(&space->nodes);
	next = node->next_fresh;
	found->young = node->fresh;
	found->huge = node->fresh_huge;
	node->fresh = (struct wset_plane){};
	node->fresh_huge = false;
	*unsure = (struct wset_plane){};
	if (node->unsure)
		swap(*unsure, node->unsure->fresh);
	node->is_fresh = false;
	xa_unlock(&space->nodes);
	return next;
}

/* Forgets all that was found so far, but for what is owed to reclaim. */
void wset_space_discard_fresh(struct wset_space *space)
{
	struct wset_node *node = wset_space_take_list(space);
	struct wset_plane unsure;
	struct wset_found found;
	unsigned long index;

	while (node) {
		node = wset_space_take_fresh(space, node, &found, &unsure);
		cond_resched();
	}
	xa_for_each(&space->nodes, index, node) {
		unsigned int w;

		xa_lock(&space->nodes);
		for (w = 0; w < WSET_NODE_WORDS; w++)
			space->zero_pages -= hweight64(node->zero.words[w]);
		node->zero = (struct wset_plane){};
		xa_unlock(&space->nodes);
		cond_resched();
	}
}

/* The pages of [@start, @end) that lie in node @index. */
static void pages_in_node(struct wset_plane *pages, unsigned long index,
			  unsigned long start, unsigned long end)
{
	unsigned long base = index << PMD_SHIFT;

	wset_plane_range(pages, pte_index(max(start, base)),
			 pte_index(min(end, base + PMD_SIZE) - 1));
}

/*
 * Did we clear an accessed bit in [@start, @end) that nobody has been told of?
 * @taken says that the asker now knows.
 */
bool wset_space_repay(struct wset_space *space, unsigned long start,
		      unsigned long end, bool taken)
{
	struct wset_plane pages;
	struct wset_node *node;
	unsigned long index;
	unsigned int w;
	u64 owed = 0;

	xa_for_each_range(&space->nodes, index, node, start >> PMD_SHIFT,
			  (end - 1) >> PMD_SHIFT) {
		pages_in_node(&pages, index, start, end);
		xa_lock(&space->nodes);
		for (w = 0; w < WSET_NODE_WORDS; w++) {
			owed |= node->owed.words[w] & pages.words[w];
			if (taken)
				node->owed.words[w] &= ~pages.words[w];
		}
		xa_unlock(&space->nodes);
	}
	return owed;
}

/* Copies what @node owes, and says whether that is anything. */
bool wset_space_owed(struct wset_space *space, struct wset_node *node,
		     struct wset_plane *owed)
{
	xa_lock(&space->nodes);
	*owed = node->owed;
	xa_unlock(&space->nodes);
	return wset_plane_any(owed);
}

/* Somebody else has cleared the accessed bits of @pages in node @index. */
void wset_space_note_unsure(struct wset_space *space, unsigned long index,
			    const struct wset_plane *pages)
{
	struct wset_node *node = wset_space_get(space, index);

	if (!node)
		return;
	xa_lock(&space->nodes);
	if (!node->unsure)
		/* Whoever sees the pointer sees zeros behind it. */
		smp_store_release(&node->unsure,
				  wset_space_alloc(space,
						   sizeof(*node->unsure)));
	if (node->unsure) {
		wset_plane_or(&node->unsure->fresh, pages);
		make_fresh(space, node);
	}
	xa_unlock(&space->nodes);
}

bool wset_space_rechecking(struct wset_space *space, unsigned long index)
{
	return xa_get_mark(&space->nodes, index, RECHECK);
}

void wset_space_recheck(struct wset_space *space, struct wset_node *node,
			bool recheck)
{
	if (recheck)
		xa_set_mark(&space->nodes, node->index, RECHECK);
	else
		xa_clear_mark(&space->nodes, node->index, RECHECK);
}

/* Which of the 512 tables from node @first on are to be rechecked. */
void wset_space_rechecks(struct wset_space *space, unsigned long first,
			 struct wset_plane *tables)
{
	unsigned long index = first;

	*tables = (struct wset_plane){};
	for (;
	     xa_find(&space->nodes, &index, first + PTRS_PER_PMD - 1, RECHECK);
	     index++)
		wset_plane_set(tables, index - first);
}

void wset_space_unsettle(struct wset_space *space, unsigned long index)
{
	xa_set_mark(&space->nodes, index, UNSETTLED);
}

/* The first such node from *@index on. A change after this marks it again. */
struct wset_node *wset_space_take_unsettled(struct wset_space *space,
					    unsigned long *index)
{
	struct wset_node *node =
		xa_find(&space->nodes, index, ULONG_MAX, UNSETTLED);

	if (node)
		xa_clear_mark(&space->nodes, *index, UNSETTLED);
	return node;
}

int __init wset_space_cache_init(void)
{
	node_cache = KMEM_CACHE(wset_node, SLAB_HWCACHE_ALIGN);
	return node_cache ? 0 : -ENOMEM;
}

void wset_space_cache_exit(void)
{
	kmem_cache_destroy(node_cache);
}
