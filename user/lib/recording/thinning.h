/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which windows of a thinned recording have their ranges. One tick is drawn from
 * each stretch of ticks, and each level keeps the window that it lies in. So all
 * of a level's windows have the same chance, whatever they hold or repeat.
 */
#ifndef WSET_LIB_RECORDING_THINNING_H
#define WSET_LIB_RECORDING_THINNING_H

#include "lib/netlink/client.h"

/* With a period of the clock, censuses come when this level closes. */
#define WSET_CENSUS_LEVEL 3
#define WSET_THINNING_SHIFT_MAX 20

struct wset_thinning {
	uint32_t shift; /* a stretch is 2^@shift ticks; 0 keeps everything */
	uint64_t seed;
};

enum wset_lot {
	WSET_LOT_DRAWN,
	/*
	 * Between a census and a drawn window, so it tells what has become
	 * resident since. Early windows are more often these: not for a mean.
	 */
	WSET_LOT_LEAD_IN,
	WSET_LOT_OMITTED,
};

/* SplitMix64's output number @n. Readers draw again, so it never changes. */
uint64_t wset_splitmix(uint64_t seed, uint64_t n);

/* The ticks of a stretch, which is no shorter than from census to census. */
uint64_t wset_thinning_ticks(const struct wset_thinning *thinning,
			     unsigned int step);
enum wset_lot wset_thinning_lot(const struct wset_thinning *thinning,
				unsigned int step, unsigned int level,
				uint64_t index);

#endif /* WSET_LIB_RECORDING_THINNING_H */
