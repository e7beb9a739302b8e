// SPDX-License-Identifier: GPL-2.0
#include "lib/recording/thinning.h"

#include <glib.h>

uint64_t wset_splitmix(uint64_t seed, uint64_t n)
{
	uint64_t x = seed + (n + 1) * 0x9e3779b97f4a7c15;

	x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
	x = (x ^ x >> 27) * 0x94d049bb133111eb;
	return x ^ x >> 31;
}

uint64_t wset_thinning_ticks(const struct wset_thinning *thinning,
			     unsigned int step)
{
	if (!thinning->shift)
		return 1;
	return 1ULL << MAX(thinning->shift, step * WSET_CENSUS_LEVEL);
}

enum wset_lot wset_thinning_lot(const struct wset_thinning *thinning,
				unsigned int step, unsigned int level,
				uint64_t index)
{
	uint64_t ticks = wset_thinning_ticks(thinning, step);
	uint64_t windows = ticks >> step * level, own, drawn;

	/* The total is made of the longest windows, and needs them all. */
	if (!windows || level >= WSET_LEVEL_TOTAL - 1)
		return WSET_LOT_DRAWN;
	own = index % windows;
	drawn = wset_splitmix(thinning->seed, index / windows) % ticks >>
		step * level;
	if (own == drawn)
		return WSET_LOT_DRAWN;
	if (level < WSET_CENSUS_LEVEL && own < drawn &&
	    own >> step == drawn >> step)
		return WSET_LOT_LEAD_IN;
	return WSET_LOT_OMITTED;
}
