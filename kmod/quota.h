/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_QUOTA_H
#define _WSET_QUOTA_H

#include <linux/atomic.h>
#include <linux/types.h>

enum wset_use {
	WSET_USE_NODES,
	WSET_USE_SERIES, /* and ranges */
	WSET_USES,
};

struct kmem_cache;
struct xarray;

/* The module memory that one target holds, with its members. */
struct wset_account {
	atomic_long_t bytes[WSET_USES];
	bool refused; /* nodes, since its target last looked; needs no lock */
};

/* Memory of one user, and why any was refused. That user's lock guards it. */
struct wset_pool {
	struct wset_account *account;
	size_t bytes;
	unsigned int flags; /* for the samples: why something is missing */
};

struct wset_quota_status {
	u64 bytes;
	u64 max_bytes;
	u64 max_target_bytes;
	u64 limit_hits;
};

/* For requests and series. It may sleep, and never calls the OOM killer. */
#define WSET_GFP (GFP_KERNEL | __GFP_NORETRY | __GFP_NOWARN)
/* For nodes, made under mm locks. In reclaim too, whose reserves are not ours. */
#define WSET_GFP_NOWAIT (GFP_NOWAIT | __GFP_NOMEMALLOC | __GFP_NOWARN)

/* Of targets, and of the members of each. Read it with READ_ONCE(). */
extern unsigned int wset_max_exited;

bool wset_quota_charge(struct wset_account *account, enum wset_use use,
		       size_t bytes);
void wset_quota_uncharge(struct wset_account *account, enum wset_use use,
			 size_t bytes);
bool wset_quota_add_share(struct wset_account *account, long bytes);
u64 wset_quota_room(const struct wset_account *account);
bool wset_quota_charge_shared(size_t bytes, bool fits);
void wset_quota_uncharge_shared(size_t bytes);
size_t wset_quota_branch_bytes(struct xarray *tree, unsigned long index);
void *wset_quota_alloc_series(struct wset_account *account, size_t bytes,
			      bool first);
void wset_quota_free_series(struct wset_account *account, void *series,
			    size_t bytes);
void *wset_pool_alloc(struct wset_pool *pool, size_t bytes);
void wset_pool_free(struct wset_pool *pool, void *memory, size_t bytes);
void *wset_pool_insert(struct wset_pool *pool, struct xarray *tree,
		       unsigned long index, struct kmem_cache *cache);
void wset_pool_erase(struct wset_pool *pool, struct xarray *tree,
		     unsigned long index, struct kmem_cache *cache,
		     void *entry);

void wset_quota_status(struct wset_quota_status *status);
void wset_quota_init(void);

#endif /* _WSET_QUOTA_H */
