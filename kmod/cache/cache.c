// SPDX-License-Identifier: GPL-2.0
/*
 * Where uses of the page cache wait between the probes and a target's tick.
 *
 * A read of a page that is pending already writes nothing, and any other takes no
 * lock unless it needs a new node. So threads that read do not slow each other.
 * One table of a fixed size serves all targets: a probe can have interrupts off,
 * and must not have to grow it.
 */
#include <linux/hash.h>
#include <linux/mm.h>
#include <linux/rculist.h>
#include <linux/slab.h>

#include "cache/cache.h"
#include "mm/file_id.h"
#include "work.h"

/* With the default limits, a bucket then has a few nodes at most. */
#define RAM_PAGES_PER_BUCKET 32
#define LOCKS 64

/* A probe sets bits and then queues the node, or finds it dead and starts again. */
enum {
	NODE_IDLE, /* to QUEUED, by a probe; or to DEAD, under its bucket's lock */
	NODE_QUEUED, /* to IDLE, just before its bits are taken */
	NODE_DEAD,
};

static struct kmem_cache *node_cache __ro_after_init;
static struct hlist_head *buckets __ro_after_init;
static unsigned int bucket_bits __ro_after_init;
/* They nest inside all others, with interrupts off. */
static spinlock_t locks[LOCKS];

static u32 bucket_of(const struct wset_cache *cache, u64 file, u64 index)
{
	/* The factor is a secret, so nobody can choose offsets that collide. */
	u64 key = (wset_file_stem(file) << 1 | 1) *
		  (index + (unsigned long)cache);

	return hash_64(key ^ key >> 32, bucket_bits);
}

/* Of the files of one stem, all but the first go elsewhere, under the same lock. */
static u32 twins_bucket(u32 bucket, u64 file)
{
	return (bucket ^ (u32)file * LOCKS) & (BIT(bucket_bits) - 1);
}

static struct wset_cache_node *
find_in(u32 bucket, const struct wset_cache *cache, u64 file, u64 index)
{
	struct wset_cache_node *node;

	hlist_for_each_entry_rcu(node, &buckets[bucket], link)
		if (node->file == file && node->index == index &&
		    node->cache == cache)
			break;
	return node;
}

static struct wset_cache_node *find(const struct wset_cache *cache, u64 file,
				    u64 index)
{
	u32 bucket = bucket_of(cache, file, index);

	return find_in(bucket, cache, file, index) ?:
		       find_in(twins_bucket(bucket, file), cache, file, index);
}

static void uncharge(struct wset_cache *cache)
{
	atomic_long_dec(&cache->nodes);
	wset_quota_uncharge(cache->account, WSET_USE_NODES,
			    sizeof(struct wset_cache_node));
}

static struct wset_cache_node *allocate(struct wset_cache *cache)
{
	unsigned long nodes = atomic_long_read(&cache->nodes);
	unsigned long limit = READ_ONCE(cache->limit);
	struct wset_cache_node *node;

	if (nodes >= limit && !READ_ONCE(cache->crowded)) {
		/* The queueing orders it before the work. */
		WRITE_ONCE(cache->crowded, true);
		queue_delayed_work(wset_workqueue, cache->crowd_work, 0);
	}
	if (nodes >= 2 * limit ||
	    !wset_quota_charge(cache->account, WSET_USE_NODES, sizeof(*node)))
		return NULL;
	atomic_long_inc(&cache->nodes);
	node = kmem_cache_zalloc(node_cache, WSET_GFP_NOWAIT);
	if (!node)
		uncharge(cache);
	return node;
}

/* Is there a node of what may be the same file, from an earlier stay in memory? */
static bool has_twin(const struct wset_cache_node *new, u32 bucket)
{
	const struct wset_cache_node *node;

	hlist_for_each_entry(node, &buckets[bucket], link)
		if (wset_file_stem(node->file) == wset_file_stem(new->file) &&
		    node->index == new->index && node->cache == new->cache)
			return true;
	return false;
}

/* Needs RCU. It may return another's, but never one that was dead by then. */
static struct wset_cache_node *create(struct wset_cache *cache, u64 file,
				      u64 index)
{
	struct wset_cache_node *node, *new = allocate(cache);
	u32 bucket = bucket_of(cache, file, index);
	unsigned long flags;

	if (!new)
		return NULL;
	new->cache = cache;
	new->file = file;
	new->index = index;
	spin_lock_irqsave(&locks[bucket % LOCKS], flags);
	node = find(cache, file, index);
	if (!node) {
		new->levels.twin = has_twin(new, bucket);
		hlist_add_head_rcu(
			&new->link,
			&buckets[new->levels.twin ? twins_bucket(bucket, file) :
						    bucket]);
	}
	spin_unlock_irqrestore(&locks[bucket % LOCKS], flags);
	if (!node)
		return new;
	kmem_cache_free(node_cache, new);
	uncharge(cache);
	return node;
}

/* NULL: there is no memory. */
struct wset_cache_node *wset_cache_get(struct wset_cache *cache, u64 file,
				       u64 index)
{
	struct wset_cache_node *node;

	rcu_read_lock();
	node = find(cache, file, index) ?: create(cache, file, index);
	rcu_read_unlock();
	return node;
}

/* Returns whether any of them was new; if so, it was a full barrier. */
static bool set_pages(struct wset_plane *plane, unsigned int first,
		      unsigned int last)
{
	unsigned int w = first / WSET_WORD_PAGES, end = last / WSET_WORD_PAGES;
	u64 mask = ~0ULL << first % WSET_WORD_PAGES;
	bool any = false;

	for (; w <= end; w++, mask = ~0ULL) {
		u64 word = READ_ONCE(plane->words[w]);

		if (w == end)
			mask &= ~0ULL >> ~last % WSET_WORD_PAGES;
		while (~word & mask) {
			any = true;
			if (try_cmpxchg64(&plane->words[w], &word, word | mask))
				break;
		}
	}
	return any;
}

/* Once a tick. A large file has many nodes, and a small one is soon out of the stamps. */
static void note_name(struct wset_cache_node *node, const struct inode *inode)
{
	struct wset_cache *cache = node->cache;
	u64 *lately = &cache->stamps[node->file % WSET_NAME_STAMPS];
	u64 stamp = wset_name_stamp(inode, node->file);
	struct wset_file_name *name;

	if (stamp != READ_ONCE(node->stamp) && stamp != READ_ONCE(*lately)) {
		name = wset_name_create(inode, node->file, cache->account);
		if (!name) {
			WRITE_ONCE(cache->lost_name, true);
			return;
		}
		llist_add(&name->link, &cache->names);
		WRITE_ONCE(*lately, stamp);
	}
	WRITE_ONCE(node->stamp, stamp);
}

/* Returns false if @node has died. */
static bool note_pages(struct wset_cache_node *node,
		       struct address_space *mapping, enum wset_file_use use,
		       unsigned int first, unsigned int last)
{
	int state;

	if (!READ_ONCE(node->mapped) && mapping_mapped(mapping))
		WRITE_ONCE(node->mapped, true);
	/* Whoever set them sees to the rest. */
	if (!set_pages(&node->pending[use], first, last))
		return true;
	state = atomic_read(&node->state);
	if (state == NODE_IDLE && node->cache->wants_names)
		note_name(node, mapping->host);
	if (state == NODE_IDLE &&
	    atomic_try_cmpxchg(&node->state, &state, NODE_QUEUED))
		llist_add(&node->queued, &node->cache->queued);
	return state != NODE_DEAD;
}

void wset_cache_note(struct wset_cache *cache, struct address_space *mapping,
		     enum wset_file_use use, pgoff_t first, pgoff_t last)
{
	u64 file = wset_file_id(mapping);

	while (first <= last) {
		pgoff_t end = min(last, first | (WSET_NODE_PAGES - 1));
		u64 index = first >> WSET_NODE_SHIFT;
		struct wset_cache_node *node;

		node = find(cache, file, index) ?: create(cache, file, index);
		while (node &&
		       !note_pages(node, mapping, use, first % WSET_NODE_PAGES,
				   end % WSET_NODE_PAGES))
			node = create(cache, file, index);
		if (!node)
			wset_cache_lose(cache);
		first = end + 1;
	}
}

/* Moves the pending pages of a @node that was taken off the queue to @pages. */
void wset_cache_take(struct wset_cache_node *node,
		     struct wset_plane pages[WSET_PROBED_USES])
{
	unsigned int use, w;

	/* Pairs with set_pages(): we see its bits, or it queues the node again. */
	atomic_xchg(&node->state, NODE_IDLE);
	for (use = 0; use < WSET_PROBED_USES; use++) {
		u64 *words = node->pending[use].words;

		for (w = 0; w < WSET_NODE_WORDS; w++)
			pages[use].words[w] =
				READ_ONCE(words[w]) ? xchg(&words[w], 0) : 0;
	}
}

/* Keeps the probes from @node. Returns false if one has queued it. */
bool wset_cache_unlink(struct wset_cache_node *node)
{
	u32 bucket = bucket_of(node->cache, node->file, node->index);
	unsigned long flags;
	bool idle;

	spin_lock_irqsave(&locks[bucket % LOCKS], flags);
	idle = atomic_cmpxchg(&node->state, NODE_IDLE, NODE_DEAD) == NODE_IDLE;
	if (idle)
		hlist_del_rcu(&node->link);
	spin_unlock_irqrestore(&locks[bucket % LOCKS], flags);
	return idle;
}

static void free_node(struct rcu_head *rcu)
{
	kmem_cache_free(node_cache,
			container_of(rcu, struct wset_cache_node, rcu));
}

/* After wset_cache_unlink(). */
void wset_cache_free(struct wset_cache_node *node)
{
	uncharge(node->cache);
	call_rcu(&node->rcu, free_node);
}

int __init wset_cache_init(void)
{
	unsigned int i;

	for (i = 0; i < LOCKS; i++)
		spin_lock_init(&locks[i]);
	bucket_bits = ilog2(clamp(totalram_pages() / RAM_PAGES_PER_BUCKET,
				  1UL << 10, 1UL << 22));
	buckets = kvcalloc(1UL << bucket_bits, sizeof(*buckets),
			   GFP_KERNEL | __GFP_NOWARN);
	node_cache = KMEM_CACHE(wset_cache_node, 0);
	return buckets && node_cache ? 0 : -ENOMEM;
}

/* Also after an init that failed, or none. */
void wset_cache_exit(void)
{
	rcu_barrier();
	kmem_cache_destroy(node_cache);
	kvfree(buckets);
}
