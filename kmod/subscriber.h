/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_SUBSCRIBER_H
#define _WSET_SUBSCRIBER_H

#include <linux/xarray.h>

#include "cost.h"
#include "count/node.h"
#include "quota.h"

struct wset_source;
struct wset_subscriber;

/*
 * A frame is a tag, a page frame's number and one of these, in one word. The tag
 * is a hash of what the page frame holds, so it changes when that is reused.
 */
enum wset_frame_kind {
	WSET_FRAME_PRIVATE, /* the frame is 0: the page counts by its address */
	WSET_FRAME_ANON,
	WSET_FRAME_FILE,
	WSET_FRAME_SHARED,
};

#define WSET_FRAME_SHIFT 2
#define WSET_FRAME_TAG_BITS 16
#define WSET_FRAME_TAG_SHIFT (BITS_PER_LONG - WSET_FRAME_TAG_BITS)

static inline unsigned long wset_frame_pfn(unsigned long frame)
{
	return (frame & (BIT(WSET_FRAME_TAG_SHIFT) - 1)) >> WSET_FRAME_SHIFT;
}

static inline enum wset_frame_kind wset_frame_kind(unsigned long frame)
{
	return frame & (BIT(WSET_FRAME_SHIFT) - 1);
}

/* For a node with pages that can be shared. The source's lock guards it. */
struct wset_node_pfns {
	const unsigned long *frames; /* the source's, which change at any time */
	struct wset_plane changed; /* since the target's total had them */
	struct wset_plane private; /* in that total by address */
};

static inline struct wset_node_pfns *
wset_node_pfns(const struct wset_node *node)
{
	/* Pairs with add_frames(). */
	return smp_load_acquire(&node->pfns);
}

/* A source's only calls upwards. It holds its lock, so neither may wait. */
struct wset_observer_ops {
	/* The source has ended or failed, and will hand over nothing more. */
	void (*ended)(struct wset_subscriber *subscriber);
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
	bool wants_pfns;
	bool stopping; /* ends its scans early; set without a lock */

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
	atomic_t forked; /* a resident walk is to find the frames of its total */
	u64 left_ns; /* set once, when the process begins an exec */

	/* Guarded by the source's lock. */
	bool active; /* it is past its baseline, and has not left */
	struct xarray nodes;
	struct wset_pool pool; /* its flags are pending too, as is the cost */
	struct wset_node *pending;
	struct wset_cost cost;
	u64 zero_pages;
	u64 idle_stamp; /* while its process has this one, nothing is touched */
	u64 time_ns; /* of its last tick, or of its end */
};

/* What a source has found in 2 MiB. */
struct wset_touched {
	struct wset_plane pages;
	struct wset_plane zero; /* read as the zero page */
	struct wset_plane unsure;
	struct wset_plane remapped; /* these have other frames than before */
	const unsigned long *frames; /* NULL if all are private */
	bool huge; /* a huge page, all of which may have been touched */
};

void wset_subscriber_init(struct wset_subscriber *subscriber,
			  struct wset_observer *observer);
void wset_subscriber_destroy(struct wset_subscriber *subscriber);

/* These need the source's lock. What finds no memory sets a flag. */
void wset_subscriber_add(struct wset_subscriber *subscriber,
			 unsigned long index,
			 const struct wset_touched *touched);
void wset_subscriber_add_lines(struct wset_subscriber *subscriber,
			       unsigned long index, unsigned int word,
			       u64 pages, const u64 *lines);
bool wset_subscriber_get_block(struct wset_subscriber *subscriber,
			       struct wset_node *node, unsigned int word);

int wset_subscriber_cache_init(void);
void wset_subscriber_cache_exit(void);

#endif /* _WSET_SUBSCRIBER_H */
