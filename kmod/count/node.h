/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_NODE_H
#define _WSET_NODE_H

#include <linux/bitops.h>
#include <linux/compiler.h>
#include <linux/types.h>
#include <uapi/wset_netlink.h>

#define WSET_WINDOWS WSET_LEVEL_TOTAL /* the levels that close */
#define WSET_WORD_SHIFT 6
#define WSET_WORD_PAGES (1U << WSET_WORD_SHIFT)
#define WSET_NODE_SHIFT 9
#define WSET_NODE_PAGES (1U << WSET_NODE_SHIFT)
#define WSET_NODE_WORDS (WSET_NODE_PAGES / WSET_WORD_PAGES)
#define WSET_PAGE_LINES (WSET_PAGE_SIZE / WSET_LINE_SIZE)

/* One bit for each page of a page table. */
struct wset_plane {
	u64 words[WSET_NODE_WORDS];
};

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

/* What one subscriber knows of the 2 MiB that one page table maps. */
struct wset_node {
	unsigned long index; /* the address, in units of 2 MiB */

	/* Guarded by the target's lock. The total changes with the source's too. */
	struct wset_line_block **blocks; /* one per word; NULL without hints */
	struct wset_node *next[WSET_WINDOWS];
	u8 listed; /* bit k: on level k's list */
	u8 huge; /* bit k: a huge page filled level k's plane */
	struct wset_node_count private_total; /* in its target's, by address */
	struct wset_plane levels[WSET_LEVELS];

	/* Guarded by the source's lock; the first two are set once. */
	struct wset_node_pfns *pfns;
	struct wset_unsure *unsure;
	struct wset_node *next_pending;
	u64 **pending_lines; /* for each word, NULL or a word for each page */
	bool is_pending; /* on its subscriber's list */
	bool pending_huge;
	struct wset_plane pending; /* touched, and not yet in a level */
	struct wset_plane zero; /* ever read through the zero page */
};

/* Runs with @bit at each set bit of @word, lowest first; @rest is scratch. */
#define wset_for_each_bit(bit, rest, word) \
	for (rest = (word); rest && (bit = __ffs64(rest), 1); rest &= rest - 1)

/* The lines of page @slot of word @w. */
static inline u64 wset_node_lines(const struct wset_node *node,
				  unsigned int level, unsigned int w,
				  unsigned int slot)
{
	if (!node->blocks || !node->blocks[w])
		return 0;
	return node->blocks[w]->lines[level][slot];
}

/* How many pages of @sample @level lacks, and may have lost to somebody else. */
static inline unsigned int wset_node_unsure(const struct wset_node *node,
					    unsigned int level,
					    const struct wset_plane *sample)
{
	const struct wset_unsure *unsure = READ_ONCE(node->unsure);
	unsigned int w, pages = 0;

	for (w = 0; unsure && w < WSET_NODE_WORDS; w++)
		pages += hweight64(unsure->levels[level].words[w] &
				   ~node->levels[level].words[w] &
				   sample->words[w]);
	return pages;
}

static inline unsigned int wset_plane_weight(const struct wset_plane *plane)
{
	unsigned int w, pages = 0;

	for (w = 0; w < WSET_NODE_WORDS; w++)
		pages += hweight64(plane->words[w]);
	return pages;
}

static inline bool wset_plane_any(const struct wset_plane *plane)
{
	unsigned int w;
	u64 any = 0;

	for (w = 0; w < WSET_NODE_WORDS; w++)
		any |= plane->words[w];
	return any;
}

static inline bool wset_plane_test(const struct wset_plane *plane,
				   unsigned int bit)
{
	return plane->words[bit / WSET_WORD_PAGES] >> bit % WSET_WORD_PAGES & 1;
}

static inline void wset_plane_set(struct wset_plane *plane, unsigned int bit)
{
	plane->words[bit / WSET_WORD_PAGES] |= 1ULL << bit % WSET_WORD_PAGES;
}

static inline void wset_plane_or(struct wset_plane *to,
				 const struct wset_plane *from)
{
	unsigned int w;

	for (w = 0; w < WSET_NODE_WORDS; w++)
		to->words[w] |= from->words[w];
}

static inline void wset_plane_fill(struct wset_plane *plane)
{
	unsigned int w;

	for (w = 0; w < WSET_NODE_WORDS; w++)
		plane->words[w] = ~0ULL;
}

/* Sets pages @first to @last, both included, and clears the others. */
static inline void wset_plane_range(struct wset_plane *plane,
				    unsigned int first, unsigned int last)
{
	unsigned int low = first / WSET_WORD_PAGES;
	unsigned int high = last / WSET_WORD_PAGES;
	unsigned int w;

	for (w = 0; w < WSET_NODE_WORDS; w++)
		plane->words[w] = w >= low && w <= high ? ~0ULL : 0;
	plane->words[low] &= ~0ULL << first % WSET_WORD_PAGES;
	plane->words[high] &= ~0ULL >> ~last % WSET_WORD_PAGES;
}

#endif /* _WSET_NODE_H */
