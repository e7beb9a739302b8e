/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_SUBSCRIBER_H
#define _WSET_SUBSCRIBER_H

#include <linux/xarray.h>

#include "cost.h"
#include "count/sample_mask.h"
#include "quota.h"

struct wset_source;
struct wset_subscriber;

/* So many nodes without memory are seen to at once, not at the next tick. */
#define WSET_CROWD_NODES 1024

/* A source's only calls upwards. It holds a lock, so none may wait. */
struct wset_observer_ops {
	/* The source has ended or failed, and will hand over nothing more. */
	void (*ended)(struct wset_subscriber *subscriber);
	/* It has news that the process's running would not tell of. */
	void (*changed)(struct wset_subscriber *subscriber);
	/* Part of a resident walk, or NULL @pages for a part that is missing. */
	void (*resident)(struct wset_subscriber *subscriber,
			 unsigned long index, const struct wset_plane *pages);
};

/* All that sources know of a target. It outlives its subscribers. */
struct wset_observer {
	const struct wset_observer_ops *ops;
	struct wset_account account;
	u64 seed;
	u32 options; /* enum wset_option */
	bool wants_extents; /* of files, at least */
	bool shares_pages; /* and of all else that members can have in common */
	/* These need no lock. */
	unsigned int least_shift; /* nodes outside that sample are not kept */
	bool crowded; /* one of its subscribers is */
	bool stopping; /* ends its scans early */

	/* Its next tick, so that one scan can serve all. Only ever a hint. */
	u64 due_ns; /* or 0 */
	unsigned int due_shift;
	bool due_files_whole;
};

/* One target's share of one source: a tree of nodes, with their pending pages. */
struct wset_subscriber {
	struct wset_observer *observer;
	struct wset_source *source;
	struct list_head link; /* the source's */
	bool crowded; /* with nodes that could go; needs no lock */
	u64 left_ns; /* set once, when the process begins an exec */
	/* Of struct wset_split. It changes under the target's lock and the source's. */
	struct list_head splits;

	/* Guarded by the source's lock. */
	bool active; /* it is past its baseline, and has not left */
	struct xarray nodes;
	unsigned long node_count;
	struct wset_pool pool; /* its flags are pending too, as is the cost */
	struct wset_node *pending;
	unsigned int vacated; /* of those, the ones without memory */
	struct wset_cost cost;
	s64 zero_pages; /* likewise pending */
	u64 idle_stamp; /* while its process has this one, nothing is touched */
	u64 time_ns; /* of its last tick, or of its end */
};

/* What a source has found in 2 MiB. */
struct wset_touched {
	struct wset_plane pages;
	struct wset_plane zero; /* read as the zero page */
	struct wset_plane unsure;
	bool huge; /* a huge page, all of which may have been touched */
	bool resident; /* it holds memory */
	bool remapped; /* its extents have changed */
	bool unidentified; /* some page is in none, and should be */
};

static inline bool wset_observer_wants(const struct wset_observer *observer,
				       unsigned long index)
{
	unsigned int shift = READ_ONCE(observer->least_shift);

	return !shift || wset_sample_has_node(observer->seed, index, shift);
}

void wset_subscriber_init(struct wset_subscriber *subscriber,
			  struct wset_observer *observer);
void wset_subscriber_crowd(struct wset_subscriber *subscriber);

/* These need the source's lock. What finds no memory sets a flag. */
void wset_subscriber_erase(struct wset_subscriber *subscriber,
			   struct wset_node *node);
int wset_subscriber_add(struct wset_subscriber *subscriber, unsigned long index,
			const struct wset_touched *touched,
			struct wset_node **found);
void wset_subscriber_add_lines(struct wset_subscriber *subscriber,
			       unsigned long index, unsigned int word,
			       u64 pages, const u64 *lines);
bool wset_subscriber_get_block(struct wset_subscriber *subscriber,
			       struct wset_node *node, unsigned int word);

int wset_subscriber_cache_init(void);
void wset_subscriber_cache_exit(void);

#endif /* _WSET_SUBSCRIBER_H */
