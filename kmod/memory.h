/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_MEMORY_H
#define _WSET_MEMORY_H

#include <linux/atomic.h>
#include <linux/types.h>

enum wset_use {
	WSET_USE_NODES,
	WSET_USE_SERIES, /* and ranges */
	WSET_USES,
};

struct xarray;

/* The module memory that one target holds, with its members. */
struct wset_account {
	atomic_long_t bytes[WSET_USES];
};

struct wset_memory_status {
	u64 bytes;
	u64 max_bytes;
	u64 max_target_bytes;
	u64 limit_hits;
};

/* For requests and series. It may sleep, and never calls the OOM killer. */
#define WSET_GFP (GFP_KERNEL | __GFP_NORETRY | __GFP_NOWARN)
/* For nodes, which are made under the target's own mm locks. */
#define WSET_GFP_NOWAIT (GFP_NOWAIT | __GFP_NOWARN)

bool wset_memory_charge(struct wset_account *account, enum wset_use use,
			size_t bytes);
void wset_memory_uncharge(struct wset_account *account, enum wset_use use,
			  size_t bytes);
size_t wset_memory_branch_bytes(struct xarray *tree, unsigned long index);
void *wset_memory_alloc_series(struct wset_account *account, size_t bytes,
			       bool first);
void wset_memory_free_series(struct wset_account *account, void *series,
			     size_t bytes);
void wset_memory_status(struct wset_memory_status *status);
void wset_memory_init(void);

#endif /* _WSET_MEMORY_H */
