// SPDX-License-Identifier: GPL-2.0
/* Limits on the module's memory: for all targets, and for each. */

#include <linux/mm.h>
#include <linux/moduleparam.h>
#include <linux/slab.h>
#include <linux/xarray.h>
#include <uapi/wset_netlink.h>

#include "quota.h"

#define DEFAULT_SHARE_OF_RAM 16
#define DEFAULT_LEAST_MB 64UL
#define DEFAULT_SHARE_OF_TARGET 2
/* Only a target that is within its reserve gets any of the last quarter. */
#define RESERVED_SHARE 4
#define RESERVE_SHARE 256
/* An xarray's height for the page tables of 57-bit addresses. */
#define TREE_HEIGHT DIV_ROUND_UP(57 - PMD_SHIFT, XA_CHUNK_SHIFT)

static unsigned int max_memory_mb;
module_param(max_memory_mb, uint, 0644);
MODULE_PARM_DESC(max_memory_mb, "MiB for all targets (RAM/16, at least 64)");

static unsigned int max_target_mb;
module_param(max_target_mb, uint, 0644);
MODULE_PARM_DESC(max_target_mb, "MiB for one target (max_memory_mb/2)");

unsigned int wset_max_exited = 256;
module_param_named(max_exited, wset_max_exited, uint, 0644);
MODULE_PARM_DESC(max_exited, "How many exited targets stay readable");

static struct wset_account everyone;
static atomic_long_t limit_hits;

static u64 account_bytes(const struct wset_account *account)
{
	return atomic_long_read(&account->bytes[WSET_USE_NODES]) +
	       atomic_long_read(&account->bytes[WSET_USE_SERIES]);
}

static u64 bytes_of(const unsigned int *limit_mb)
{
	return (u64)READ_ONCE(*limit_mb) << 20;
}

static u64 reserve_bytes(void)
{
	return bytes_of(&max_memory_mb) / RESERVE_SHARE;
}

static u64 common_bytes(void)
{
	u64 limit = bytes_of(&max_memory_mb);

	return limit - limit / RESERVED_SHARE;
}

/* How full the module may get for the sake of @account. */
static u64 module_limit(const struct wset_account *account)
{
	u64 nodes = atomic_long_read(&account->bytes[WSET_USE_NODES]);

	return nodes <= reserve_bytes() ? bytes_of(&max_memory_mb) :
					  common_bytes();
}

/* The most that @account could have for nodes, if nothing else changed. */
u64 wset_quota_room(const struct wset_account *account)
{
	u64 nodes = atomic_long_read(&account->bytes[WSET_USE_NODES]);
	s64 own = bytes_of(&max_target_mb) - (account_bytes(account) - nodes);
	s64 common = common_bytes() - (account_bytes(&everyone) - nodes);

	return max_t(s64, min(own, max_t(s64, common, reserve_bytes())), 0);
}

static bool charge_within(struct wset_account *account, enum wset_use use,
			  size_t bytes, u64 limit, bool history)
{
	u64 used = atomic_long_add_return(bytes, &account->bytes[use]);

	/* History gets half, so that it cannot crowd out the counting. */
	if (account_bytes(account) <= limit && (!history || used <= limit / 2))
		return true;
	atomic_long_sub(bytes, &account->bytes[use]);
	return false;
}

static bool charge(struct wset_account *account, enum wset_use use,
		   size_t bytes, bool history)
{
	if (charge_within(account, use, bytes, bytes_of(&max_target_mb),
			  history)) {
		if (charge_within(&everyone, use, bytes,
				  history ? common_bytes() :
					    module_limit(account),
				  history))
			return true;
		atomic_long_sub(bytes, &account->bytes[use]);
	}
	if (!history)
		WRITE_ONCE(account->refused, true);
	atomic_long_inc(&limit_hits);
	return false;
}

bool wset_quota_charge(struct wset_account *account, enum wset_use use,
		       size_t bytes)
{
	return charge(account, use, bytes, use == WSET_USE_SERIES);
}

void wset_quota_uncharge(struct wset_account *account, enum wset_use use,
			 size_t bytes)
{
	atomic_long_sub(bytes, &account->bytes[use]);
	atomic_long_sub(bytes, &everyone.bytes[use]);
}

/*
 * A source's memory counts in full against each target that it serves, and once
 * against the module. This adds one such share, and says whether it fits.
 */
bool wset_quota_add_share(struct wset_account *account, long bytes)
{
	atomic_long_add(bytes, &account->bytes[WSET_USE_NODES]);
	if (bytes <= 0 ||
	    (account_bytes(account) <= bytes_of(&max_target_mb) &&
	     account_bytes(&everyone) + bytes <= module_limit(account)))
		return true;
	WRITE_ONCE(account->refused, true);
	return false;
}

/* The module's part of that, if any target's share @fits. */
bool wset_quota_charge_shared(size_t bytes, bool fits)
{
	if (fits && charge_within(&everyone, WSET_USE_NODES, bytes,
				  bytes_of(&max_memory_mb), false))
		return true;
	atomic_long_inc(&limit_hits);
	return false;
}

void wset_quota_uncharge_shared(size_t bytes)
{
	atomic_long_sub(bytes, &everyone.bytes[WSET_USE_NODES]);
}

/* What @tree itself needs to hold @index; for sparse use, most of all. */
size_t wset_quota_branch_bytes(struct xarray *tree, unsigned long index)
{
	unsigned int height;

	for (height = 0; height < TREE_HEIGHT; height++) {
		unsigned long mask = BIT(XA_CHUNK_SHIFT * (height + 1)) - 1;
		unsigned long sibling = index & ~mask;

		if (xa_find(tree, &sibling, index | mask, XA_PRESENT))
			break;
	}
	return height * sizeof(struct xa_node);
}

/* Nothing is counted without a @first ring, so history cannot refuse that. */
void *wset_quota_alloc_series(struct wset_account *account, size_t bytes,
			      bool first)
{
	void *series;

	/* A ring never shrinks, so it must not take what the nodes will need. */
	if (!first && account_bytes(account) > bytes_of(&max_target_mb) / 2)
		return NULL;
	if (!charge(account, WSET_USE_SERIES, bytes, !first))
		return NULL;
	series = kvmalloc(bytes, WSET_GFP);
	if (!series)
		wset_quota_uncharge(account, WSET_USE_SERIES, bytes);
	return series;
}

void wset_quota_free_series(struct wset_account *account, void *series,
			    size_t bytes)
{
	kvfree(series);
	wset_quota_uncharge(account, WSET_USE_SERIES, bytes);
}

static bool charge_pool(struct wset_pool *pool, size_t bytes)
{
	if (!wset_quota_charge(pool->account, WSET_USE_NODES, bytes)) {
		pool->flags |= WSET_SAMPLE_LIMITED;
		return false;
	}
	/* Its target peeks. */
	WRITE_ONCE(pool->bytes, pool->bytes + bytes);
	return true;
}

static void uncharge_pool(struct wset_pool *pool, size_t bytes)
{
	WRITE_ONCE(pool->bytes, pool->bytes - bytes);
	wset_quota_uncharge(pool->account, WSET_USE_NODES, bytes);
}

static void *pool_failed(struct wset_pool *pool, size_t bytes)
{
	uncharge_pool(pool, bytes);
	pool->flags |= WSET_SAMPLE_INCOMPLETE;
	return NULL;
}

/* Zeroed memory, without sleeping. If it fails, the pool's flags say why. */
void *wset_pool_alloc(struct wset_pool *pool, size_t bytes)
{
	bytes = kmalloc_size_roundup(bytes);
	if (!charge_pool(pool, bytes))
		return NULL;
	return kzalloc(bytes, WSET_GFP_NOWAIT) ?: pool_failed(pool, bytes);
}

/* @memory may be NULL. */
void wset_pool_free(struct wset_pool *pool, void *memory, size_t bytes)
{
	if (!memory)
		return;
	kfree(memory);
	uncharge_pool(pool, kmalloc_size_roundup(bytes));
}

static size_t entry_bytes(struct xarray *tree, unsigned long index,
			  struct kmem_cache *cache)
{
	return kmem_cache_size(cache) +
	       (tree ? wset_quota_branch_bytes(tree, index) : 0);
}

/* As wset_pool_alloc(), but from @cache, and put in @tree if there is one. */
void *wset_pool_insert(struct wset_pool *pool, struct xarray *tree,
		       unsigned long index, struct kmem_cache *cache)
{
	size_t bytes = entry_bytes(tree, index, cache);
	void *entry;

	if (!charge_pool(pool, bytes))
		return NULL;
	entry = kmem_cache_zalloc(cache, WSET_GFP_NOWAIT);
	if (entry && (!tree || !xa_insert(tree, index, entry, WSET_GFP_NOWAIT)))
		return entry;
	if (entry)
		kmem_cache_free(cache, entry);
	return pool_failed(pool, bytes);
}

void wset_pool_erase(struct wset_pool *pool, struct xarray *tree,
		     unsigned long index, struct kmem_cache *cache, void *entry)
{
	if (tree)
		xa_erase(tree, index);
	kmem_cache_free(cache, entry);
	uncharge_pool(pool, entry_bytes(tree, index, cache));
}

void wset_quota_status(struct wset_quota_status *status)
{
	status->bytes = account_bytes(&everyone);
	status->max_bytes = bytes_of(&max_memory_mb);
	status->max_target_bytes = bytes_of(&max_target_mb);
	status->limit_hits = atomic_long_read(&limit_hits);
}

void __init wset_quota_init(void)
{
	unsigned long ram_mb = totalram_pages() >> (20 - PAGE_SHIFT);

	if (!max_memory_mb)
		max_memory_mb =
			max(ram_mb / DEFAULT_SHARE_OF_RAM, DEFAULT_LEAST_MB);
	if (!max_target_mb)
		max_target_mb =
			DIV_ROUND_UP(max_memory_mb, DEFAULT_SHARE_OF_TARGET);
}
