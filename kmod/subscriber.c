// SPDX-License-Identifier: GPL-2.0
/*
 * Where any source leaves what it has found for one target.
 *
 * Pages wait in a node's pending plane until that target's own tick, so a source
 * that is read for another target takes no lock of this one's.
 */

#include <linux/slab.h>

#include "subscriber.h"

static struct kmem_cache *node_cache;

/* For a zeroed @subscriber. */
void wset_subscriber_init(struct wset_subscriber *subscriber,
			  struct wset_observer *observer)
{
	subscriber->observer = observer;
	subscriber->pool.account = &observer->account;
	xa_init(&subscriber->nodes);
}

static void free_node(void *entry)
{
	struct wset_node *node = entry;
	unsigned int w;

	for (w = 0; node->blocks && w < WSET_NODE_WORDS; w++)
		kfree(node->blocks[w]);
	for (w = 0; node->pending_lines && w < WSET_NODE_WORDS; w++)
		kfree(node->pending_lines[w]);
	kfree(node->blocks);
	kfree(node->pending_lines);
	kfree(node->unsure);
	kfree(node->pfns);
	kmem_cache_free(node_cache, node);
}

/* It must have no source any more. */
void wset_subscriber_destroy(struct wset_subscriber *subscriber)
{
	wset_pool_destroy(&subscriber->pool, &subscriber->nodes, free_node);
}

static struct wset_node *get_node(struct wset_subscriber *subscriber,
				  unsigned long index)
{
	struct wset_node *node = xa_load(&subscriber->nodes, index);

	if (likely(node))
		return node;
	node = wset_pool_insert(&subscriber->pool, &subscriber->nodes, index,
				node_cache, 0);
	if (node)
		node->index = index;
	return node;
}

static void add_zero(struct wset_subscriber *subscriber, struct wset_node *node,
		     const struct wset_plane *zero)
{
	subscriber->zero_pages -= wset_plane_weight(&node->zero);
	wset_plane_or(&node->zero, zero);
	subscriber->zero_pages += wset_plane_weight(&node->zero);
}

static void add_unsure(struct wset_subscriber *subscriber,
		       struct wset_node *node, const struct wset_plane *pages)
{
	if (!node->unsure)
		/* A close that sees the pointer sees zeros behind it. */
		smp_store_release(&node->unsure,
				  wset_pool_alloc(&subscriber->pool,
						  sizeof(*node->unsure)));
	if (node->unsure)
		wset_plane_or(&node->unsure->pending, pages);
}

static void add_frames(struct wset_subscriber *subscriber,
		       struct wset_node *node,
		       const struct wset_touched *touched)
{
	struct wset_node_pfns *pfns = node->pfns;

	if (!pfns) {
		pfns = wset_pool_alloc(&subscriber->pool, sizeof(*pfns));
		if (!pfns)
			return;
		pfns->frames = touched->frames;
		pfns->private = node->levels[WSET_LEVEL_TOTAL];
		/* Pairs with wset_node_pfns(). */
		smp_store_release(&node->pfns, pfns);
	}
	wset_plane_or(&pfns->changed, &touched->remapped);
}

void wset_subscriber_add(struct wset_subscriber *subscriber,
			 unsigned long index,
			 const struct wset_touched *touched)
{
	bool any = touched->huge || wset_plane_any(&touched->pages);
	bool unsure = wset_plane_any(&touched->unsure);
	bool zero = wset_plane_any(&touched->zero);
	struct wset_node *node = any || unsure || zero ?
					 get_node(subscriber, index) :
					 xa_load(&subscriber->nodes, index);

	if (!node)
		return;
	if (zero)
		add_zero(subscriber, node, &touched->zero);
	if (unsure)
		add_unsure(subscriber, node, &touched->unsure);
	if (touched->frames && subscriber->observer->wants_pfns)
		add_frames(subscriber, node, touched);
	wset_plane_or(&node->pending, &touched->pages);
	node->pending_huge |= touched->huge;
	if (node->is_pending)
		return;
	node->is_pending = true;
	node->next_pending = subscriber->pending;
	subscriber->pending = node;
}

/* The @lines of some @pages of one @word, which are to be added too. */
void wset_subscriber_add_lines(struct wset_subscriber *subscriber,
			       unsigned long index, unsigned int word,
			       u64 pages, const u64 *lines)
{
	struct wset_node *node = get_node(subscriber, index);
	unsigned int slot;
	u64 **pending, rest;

	if (node && !node->pending_lines)
		node->pending_lines = wset_pool_alloc(
			&subscriber->pool, WSET_NODE_WORDS * sizeof(u64 *));
	if (!node || !node->pending_lines)
		return;
	pending = &node->pending_lines[word];
	if (!*pending)
		*pending = wset_pool_alloc(&subscriber->pool,
					   WSET_WORD_PAGES * sizeof(u64));
	wset_for_each_bit(slot, rest, *pending ? pages : 0)
		(*pending)[slot] |= lines[slot];
}

/* Finds or makes the line block of a node's @word. Needs the target's lock too. */
bool wset_subscriber_get_block(struct wset_subscriber *subscriber,
			       struct wset_node *node, unsigned int word)
{
	if (!node->blocks)
		node->blocks = wset_pool_alloc(&subscriber->pool,
					       WSET_NODE_WORDS *
						       sizeof(*node->blocks));
	if (!node->blocks)
		return false;
	if (!node->blocks[word])
		node->blocks[word] = wset_pool_alloc(&subscriber->pool,
						     sizeof(**node->blocks));
	return node->blocks[word];
}

int __init wset_subscriber_cache_init(void)
{
	node_cache = KMEM_CACHE(wset_node, SLAB_HWCACHE_ALIGN);
	return node_cache ? 0 : -ENOMEM;
}

void wset_subscriber_cache_exit(void)
{
	kmem_cache_destroy(node_cache);
}
