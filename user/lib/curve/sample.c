// SPDX-License-Identifier: GPL-2.0
#include "lib/curve/sample.h"

#include <glib.h>

#include "lib/recording/thinning.h"

static uint64_t toss(uint64_t seed, uint64_t run, unsigned int round)
{
	return wset_splitmix(seed, run << 5 | round);
}

/* Follows the tournament back from its last round: each coin picks a half. */
uint64_t wset_sampled_pages(uint64_t seed, uint64_t word, unsigned int shift)
{
	unsigned int run = 1U << MIN(shift, WSET_WORD_ORDER);
	uint64_t pages = 0, coins;

	if (!shift)
		return UINT64_MAX;
	for (unsigned int round = shift; round > WSET_WORD_ORDER; round--) {
		uint64_t half = word >> (round - 1 - WSET_WORD_ORDER);

		if ((toss(seed, half >> 1, round) ^ half) & 1)
			return 0;
	}
	coins = toss(seed, word, 0);
	for (unsigned int first = 0; first < 64; first += run) {
		unsigned int page = first;

		for (unsigned int half = run / 2; half; half /= 2)
			if (!(coins >> (page + half - 1) & 1))
				page += half;
		pages |= 1ULL << page;
	}
	return pages;
}
