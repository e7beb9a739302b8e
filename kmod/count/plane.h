/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_PLANE_H
#define _WSET_PLANE_H

#include <linux/bitops.h>
#include <linux/types.h>

#define WSET_WORD_SHIFT 6
#define WSET_WORD_PAGES (1U << WSET_WORD_SHIFT)
#define WSET_NODE_SHIFT 9
#define WSET_NODE_PAGES (1U << WSET_NODE_SHIFT)
#define WSET_NODE_WORDS (WSET_NODE_PAGES / WSET_WORD_PAGES)

/* One bit for each page of a page table. */
struct wset_plane {
	u64 words[WSET_NODE_WORDS];
};

/* Runs with @bit at each set bit of @word, lowest first; @rest is scratch. */
#define wset_for_each_bit(bit, rest, word) \
	for (rest = (word); rest && (bit = __ffs64(rest), 1); rest &= rest - 1)

/* The loops are unrolled, since their branches would cost more than their work. */
static inline unsigned int wset_plane_weight(const struct wset_plane *plane)
{
	unsigned int w, pages = 0;

#pragma GCC unroll 8
	for (w = 0; w < WSET_NODE_WORDS; w++)
		pages += hweight64(plane->words[w]);
	return pages;
}

static inline bool wset_plane_any(const struct wset_plane *plane)
{
	unsigned int w;
	u64 any = 0;

#pragma GCC unroll 8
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

#pragma GCC unroll 8
	for (w = 0; w < WSET_NODE_WORDS; w++)
		to->words[w] |= from->words[w];
}

static inline void wset_plane_fill(struct wset_plane *plane)
{
	unsigned int w;

#pragma GCC unroll 8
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

#pragma GCC unroll 8
	for (w = 0; w < WSET_NODE_WORDS; w++)
		plane->words[w] = w >= low && w <= high ? ~0ULL : 0;
	plane->words[low] &= ~0ULL << first % WSET_WORD_PAGES;
	plane->words[high] &= ~0ULL >> ~last % WSET_WORD_PAGES;
}

static inline void wset_plane_and(struct wset_plane *to,
				  const struct wset_plane *from)
{
	unsigned int w;

#pragma GCC unroll 8
	for (w = 0; w < WSET_NODE_WORDS; w++)
		to->words[w] &= from->words[w];
}

static inline void wset_plane_andnot(struct wset_plane *to,
				     const struct wset_plane *from)
{
	unsigned int w;

#pragma GCC unroll 8
	for (w = 0; w < WSET_NODE_WORDS; w++)
		to->words[w] &= ~from->words[w];
}

/* How many pages are in both. */
static inline unsigned int wset_plane_common(const struct wset_plane *a,
					     const struct wset_plane *b)
{
	unsigned int w, pages = 0;

#pragma GCC unroll 8
	for (w = 0; w < WSET_NODE_WORDS; w++)
		pages += hweight64(a->words[w] & b->words[w]);
	return pages;
}

static inline bool wset_plane_subset(const struct wset_plane *part,
				     const struct wset_plane *whole)
{
	unsigned int w;
	u64 others = 0;

#pragma GCC unroll 8
	for (w = 0; w < WSET_NODE_WORDS; w++)
		others |= part->words[w] & ~whole->words[w];
	return !others;
}

static inline bool wset_plane_equal(const struct wset_plane *a,
				    const struct wset_plane *b)
{
	return wset_plane_subset(a, b) && wset_plane_subset(b, a);
}

/* Where @planes hold a number for each page, a plane for each of its @bits. */
static inline void wset_planes_set(struct wset_plane *planes, unsigned int bits,
				   unsigned int number,
				   const struct wset_plane *pages)
{
	unsigned int bit;

	for (bit = 0; bit < bits; bit++) {
		if (number & BIT(bit))
			wset_plane_or(&planes[bit], pages);
		else
			wset_plane_andnot(&planes[bit], pages);
	}
}

/* Leaves in @pages those that have @number. */
static inline void wset_planes_keep(const struct wset_plane *planes,
				    unsigned int bits, unsigned int number,
				    struct wset_plane *pages)
{
	unsigned int bit;

	for (bit = 0; bit < bits; bit++) {
		if (number & BIT(bit))
			wset_plane_and(pages, &planes[bit]);
		else
			wset_plane_andnot(pages, &planes[bit]);
	}
}

/* Page p of @from becomes page p + @by of @to, if there is such a page. */
static inline void wset_plane_shift(struct wset_plane *to,
				    const struct wset_plane *from, int by)
{
	unsigned int w, bits = by & (WSET_WORD_PAGES - 1);
	unsigned int low = -(by >> WSET_WORD_SHIFT);

	for (w = 0; w < WSET_NODE_WORDS; w++, low++) {
		to->words[w] =
			low < WSET_NODE_WORDS ? from->words[low] << bits : 0;
		if (bits && low - 1 < WSET_NODE_WORDS)
			to->words[w] |= from->words[low - 1] >>
					(WSET_WORD_PAGES - bits);
	}
}

#endif /* _WSET_PLANE_H */
