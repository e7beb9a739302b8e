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
	INIT_LIST_HEAD(&subscriber->splits);
}

void wset_subscriber_crowd(struct wset_subscriber *subscriber)
{
	WRITE_ONCE(subscriber->crowded, true);
	/* Pairs with wset_tick_tidy(). */
	smp_store_release(&subscriber->observer->crowded, true);
	subscriber->observer->ops->changed(subscriber);
}

/* Nothing may lead to @node any more, and its shares must be gone. */
void wset_subscriber_erase(struct wset_subscriber *subscriber,
			   struct wset_node *node)
{
	struct wset_pool *pool = &subscriber->pool;
	unsigned int w;

	for (w = 0; node->blocks && w < WSET_NODE_WORDS; w++)
		wset_pool_free(pool, node->blocks[w], sizeof(**node->blocks));
	for (w = 0; node->pending_lines && w < WSET_NODE_WORDS; w++)
		wset_pool_free(pool, node->pending_lines[w],
			       WSET_WORD_PAGES * sizeof(u64));
	wset_pool_free(pool, node->blocks, WSET_NODE_WORDS * sizeof(void *));
	wset_pool_free(pool, node->pending_lines,
		       WSET_NODE_WORDS * sizeof(void *));
	wset_pool_free(pool, node->unsure, sizeof(*node->unsure));
	wset_pool_free(pool, node->zero, sizeof(*node->zero));
	wset_pool_free(pool, node->replaced, sizeof(*node->replaced));
	wset_generations_free(&node->generations, pool);
	subscriber->node_count--;
	wset_pool_erase(pool, &subscriber->nodes, node->index, node_cache,
			node);
}

static struct wset_node *get_node(struct wset_subscriber *subscriber,
				  unsigned long index)
{
	struct wset_node *node = xa_load(&subscriber->nodes, index);

	if (likely(node))
		return node;
	node = wset_pool_insert(&subscriber->pool, &subscriber->nodes, index,
				node_cache);
	if (node) {
		node->index = index;
		subscriber->node_count++;
	}
	return node;
}

static void add_zero(struct wset_subscriber *subscriber, struct wset_node *node,
		     const struct wset_plane *zero)
{
	struct wset_plane only_zero = *zero;

	node->zero =
		node->zero ?:
			wset_pool_alloc(&subscriber->pool, sizeof(*node->zero));
	if (!node->zero)
		return;
	wset_plane_andnot(&only_zero, node->zero);
	wset_plane_andnot(&only_zero, &node->total);
	wset_plane_or(node->zero, &only_zero);
	subscriber->zero_pages += wset_plane_weight(&only_zero);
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

/* Leaves in @found the node, if there is one. -ENOMEM: there should be. */
int wset_subscriber_add(struct wset_subscriber *subscriber, unsigned long index,
			const struct wset_touched *touched,
			struct wset_node **found)
{
	bool unsure = wset_plane_any(&touched->unsure);
	bool zero = wset_plane_any(&touched->zero);
	bool any = touched->resident || touched->huge || unsure || zero ||
		   wset_plane_any(&touched->pages);
	struct wset_node *node = any ? get_node(subscriber, index) :
				       xa_load(&subscriber->nodes, index);

	*found = node;
	if (!node)
		return any ? -ENOMEM : 0;
	if (zero)
		add_zero(subscriber, node, &touched->zero);
	if (unsure)
		add_unsure(subscriber, node, &touched->unsure);
	wset_plane_or(&node->pending, &touched->pages);
	node->pending_huge |= touched->huge;
	node->pending_remapped |= touched->remapped || !node->table;
	node->pending_unidentified |= touched->unidentified;
	if (!touched->resident && ++subscriber->vacated == WSET_CROWD_NODES)
		wset_subscriber_crowd(subscriber);
	if (!node->is_pending) {
		node->is_pending = true;
		node->next_pending = subscriber->pending;
		subscriber->pending = node;
	}
	return 0;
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
	node_cache = KMEM_CACHE(wset_node, 0);
	return node_cache ? 0 : -ENOMEM;
}

void wset_subscriber_cache_exit(void)
{
	kmem_cache_destroy(node_cache);
}
