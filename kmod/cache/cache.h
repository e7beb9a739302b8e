/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_CACHE_H
#define _WSET_CACHE_H

#include <linux/workqueue.h>

#include "cache/name.h"
#include "count/file_levels.h"

#define WSET_NAME_STAMPS 32

/* One target's share of the page cache. The probes use it with no lock. */
struct wset_cache {
	struct wset_account *account;
	struct delayed_work *crowd_work; /* queued when it passes the limit */
	bool wants_names;

	unsigned long limit; /* in nodes; at twice that, no more are made */
	atomic_long_t nodes;
	bool crowded;
	bool lost; /* a use, since its target last looked */
	bool lost_name; /* likewise */
	struct llist_head queued; /* nodes with pending pages */
	struct llist_head names;
	u64 stamps[WSET_NAME_STAMPS]; /* of names that were given lately */
};

/* What one target knows of 2 MiB of one file. It is freed by RCU. */
struct wset_cache_node {
	struct hlist_node link; /* guarded by its bucket's lock */
	struct wset_cache *cache;
	u64 file;
	u64 index;

	/* The probes write these, with no lock. */
	atomic_t state;
	bool mapped; /* by anybody, at some use */
	u64 stamp; /* of the name at its last use */
	struct llist_node queued;
	struct wset_plane pending[WSET_PROBED_USES];

	struct wset_file_node levels; /* guarded by the target's lock */
	struct rcu_head rcu;
};

static inline void wset_cache_lose(struct wset_cache *cache)
{
	if (!READ_ONCE(cache->lost))
		WRITE_ONCE(cache->lost, true);
}

/* For a probe, under RCU. Pages @first to @last are both included. */
void wset_cache_note(struct wset_cache *cache, struct address_space *mapping,
		     enum wset_file_use use, pgoff_t first, pgoff_t last);

/* For the one who frees nodes, and so can keep them: the target's lock's holder. */
struct wset_cache_node *wset_cache_get(struct wset_cache *cache, u64 file,
				       u64 index);
void wset_cache_take(struct wset_cache_node *node,
		     struct wset_plane pages[WSET_PROBED_USES]);
bool wset_cache_unlink(struct wset_cache_node *node);
void wset_cache_free(struct wset_cache_node *node);

int wset_cache_init(void);
void wset_cache_exit(void);

#endif /* _WSET_CACHE_H */
