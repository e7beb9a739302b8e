// SPDX-License-Identifier: GPL-2.0
#include "lib/curve/returns.h"

#include <glib.h>
#include <math.h>

uint64_t wset_size_pages(size_t size)
{
	return (uint64_t)(WSET_SIZES_PER_OCTAVE + size % WSET_SIZES_PER_OCTAVE)
	       << (size / WSET_SIZES_PER_OCTAVE + 1);
}

size_t wset_size_holding(double pages)
{
	double octaves = pages / (double)wset_size_pages(0), fraction;
	int exponent;
	size_t size;

	if (octaves <= 1)
		return 0;
	fraction = 2 * frexp(octaves, &exponent) - 1;
	size = (size_t)(exponent - 1) * WSET_SIZES_PER_OCTAVE +
	       (size_t)ceil(fraction * WSET_SIZES_PER_OCTAVE);
	return MIN(size, WSET_SIZES - 1);
}

static struct wset_refaults *below(struct wset_returns *returns, double pages)
{
	size_t size = wset_size_holding(pages);

	returns->used = MAX(returns->used, size + 1);
	return &returns->below[size];
}

/* The estimate takes any distance from the least to the most as equally likely. */
void wset_returns_add(struct wset_returns *returns,
		      const struct wset_distance *distance, double pages,
		      double variance)
{
	struct wset_refaults *least = below(returns, distance->least);
	struct wset_refaults *most = below(returns, distance->most);
	struct wset_refaults *high = below(returns, distance->high);

	below(returns, distance->low)->low += pages;
	high->high += pages;
	high->variance += variance;
	least->level += pages;
	if (most > least) {
		double slope = pages / (distance->most - distance->least);

		most->level += slope * distance->most;
		most->slope += slope;
		least->level -= slope * distance->most;
		least->slope -= slope;
	}
}

void wset_returns_sum(struct wset_returns *returns, struct wset_refaults *sums)
{
	struct wset_refaults sum = { 0 };

	while (returns->used) {
		struct wset_refaults *part = &returns->below[--returns->used];

		sums[returns->used] = sum;
		sum.low += part->low;
		sum.high += part->high;
		sum.level += part->level;
		sum.slope += part->slope;
		sum.variance += part->variance;
		*part = (struct wset_refaults){ 0 };
	}
}

double wset_refaults_estimate(const struct wset_refaults *sum, size_t size)
{
	double refaults = sum->level -
			  sum->slope * (double)wset_size_pages(size);

	return CLAMP(refaults, sum->low, sum->high);
}
