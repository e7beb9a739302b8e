/* SPDX-License-Identifier: GPL-2.0 */
/* Returns, counted by the sizes of memory in which they would be refaults. */
#ifndef WSET_LIB_CURVE_RETURNS_H
#define WSET_LIB_CURVE_RETURNS_H

#include <stddef.h>
#include <stdint.h>

/* Sizes begin at 256 KiB, and 32 of them make a doubling. */
#define WSET_SIZES_PER_OCTAVE 32
#define WSET_SIZES (40 * WSET_SIZES_PER_OCTAVE)

uint64_t wset_size_pages(size_t size);
/* The first size that holds @pages, or else the last. */
size_t wset_size_holding(double pages);

/* The memory that a page needs to be there still when it returns, in pages. */
struct wset_distance {
	double least, most; /* as the order within steps may have been */
	double low, high; /* and with the error of the sample */
};

/* For one size. The estimate is @level, less @slope for each of its pages. */
struct wset_refaults {
	double low, high, level, slope, variance;
};

/* Each holds for all smaller sizes too, until wset_returns_sum(). */
struct wset_returns {
	struct wset_refaults below[WSET_SIZES];
	size_t used; /* those from here on are 0 */
};

void wset_returns_add(struct wset_returns *returns,
		      const struct wset_distance *distance, double pages,
		      double variance);
/* Fills the first @returns->used of @sums, and empties @returns. */
void wset_returns_sum(struct wset_returns *returns, struct wset_refaults *sums);

double wset_refaults_estimate(const struct wset_refaults *sum, size_t size);

#endif /* WSET_LIB_CURVE_RETURNS_H */
