/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_NODE_H
#define _WSET_NODE_H

#include <linux/compiler.h>
#include <linux/list.h>
#include <uapi/wset_netlink.h>

#include "count/ages.h"
#include "count/generations.h"

#define WSET_WINDOWS WSET_LEVEL_TOTAL /* the levels that close */
#define WSET_PAGE_LINES (WSET_PAGE_SIZE / WSET_LINE_SIZE)

/* The lines of one word's pages: a bit per line, a word per level and page. */
struct wset_line_block {
	u64 lines[WSET_LEVELS][WSET_WORD_PAGES];
};

/* Pages whose accessed bits somebody else cleared. They may have been set. */
struct wset_unsure {
	struct wset_plane pending; /* guarded by the source's lock */
	struct wset_plane levels[WSET_LEVELS]; /* by the target's lock */
};

/* As struct wset_count, for one node. */
struct wset_node_count {
	u16 pages;
	u16 huge;
	u16 hinted;
	u16 lines;
	u16 unsure;
};

/* A place among those that hold no memory any more, the oldest first. */
struct wset_vacant {
	struct list_head link; /* next is NULL if it is not among them */
	unsigned long since; /* in jiffies */
};

/* What one subscriber knows of the 2 MiB that one page table maps. */
struct wset_node {
	unsigned long index; /* the address, in units of 2 MiB */

	/* Guarded by the target's lock. The total changes with the source's too. */
	struct hlist_node link; /* of the lowest level that it is in */
	struct wset_vacant vacant;
	struct wset_line_block **blocks; /* one per word; NULL without hints */
	struct wset_share *shares; /* of a group's member */
	struct wset_plane
		*replaced; /* in the total by address, then by a file */
	struct wset_node_count private_total; /* in its target's, by address */
	u8 huge; /* bit k: level k has it from a huge page */
	u8 unidentified; /* bit k: level k may have shared pages by address */
	bool lacks_shares; /* and so may what is resident */

	/* Guarded by the source's lock; the first two are set once. */
	bool is_pending : 1; /* on its subscriber's list */
	bool pending_huge : 1;
	bool pending_remapped : 1;
	bool pending_unidentified : 1;
	struct wset_table *table; /* the source's, which stays while it does */
	struct wset_unsure *unsure;
	struct wset_node *next_pending;
	u64 **pending_lines; /* for each word, NULL or a word for each page */
	struct wset_plane *zero; /* ever read through the zero page */
	struct wset_plane pending; /* touched, and not yet in a level */

	/* By the target's lock again. */
	struct wset_ages ages;
	struct wset_plane total;
	struct wset_plane resident; /* as of the last scan */
	struct wset_generations generations; /* of those */
};

/* The lines of page @slot of word @w. */
static inline u64 wset_node_lines(const struct wset_node *node,
				  unsigned int level, unsigned int w,
				  unsigned int slot)
{
	if (!node->blocks || !node->blocks[w])
		return 0;
	return node->blocks[w]->lines[level][slot];
}

/* How many of @sample may have been lost to somebody else, beside the @pages. */
static inline unsigned int wset_node_unsure(const struct wset_node *node,
					    unsigned int level,
					    const struct wset_plane *pages,
					    const struct wset_plane *sample)
{
	const struct wset_unsure *unsure = READ_ONCE(node->unsure);
	unsigned int w, count = 0;

	for (w = 0; unsure && w < WSET_NODE_WORDS; w++)
		count += hweight64(unsure->levels[level].words[w] &
				   ~pages->words[w] & sample->words[w]);
	return count;
}

#endif /* _WSET_NODE_H */
