// SPDX-License-Identifier: GPL-2.0
/*
 * Which pages a sampled level watches.
 *
 * Pages play a knock-out tournament: round r keeps one half of each aligned run
 * of 2^r pages, by a seeded coin. The sample at a shift is the pages that won
 * that many rounds. So it has exactly one page of each run, any page as likely
 * as another, and every sample lies inside the denser ones.
 */

#include "count/sample_mask.h"

/* The finaliser of splitmix64, over a run's number and the round. */
static u64 toss(u64 seed, u64 run, unsigned int round)
{
	u64 x = seed + ((run << 5 | round) + 1) * 0x9e3779b97f4a7c15ULL;

	x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9ULL;
	x = (x ^ x >> 27) * 0x94d049bb133111ebULL;
	return x ^ x >> 31;
}

/* Is run number @run, of 2^@played pages, kept in the rounds up to @last? */
static bool run_wins(u64 seed, u64 run, unsigned int played, unsigned int last)
{
	for (; played < last; run >>= 1)
		if ((toss(seed, run >> 1, ++played) ^ run) & 1)
			return false;
	return true;
}

/* Plays the rounds inside one word, all the matches of a round at once. */
static u64 word_winners(u64 coins, unsigned int rounds)
{
	static const u64 run_starts[WSET_WORD_SHIFT] = {
		0x5555555555555555ULL, 0x1111111111111111ULL,
		0x0101010101010101ULL, 0x0001000100010001ULL,
		0x0000000100000001ULL, 0x0000000000000001ULL,
	};
	u64 winners = ~0ULL;
	unsigned int r;

	for (r = 0; r < rounds && r < WSET_WORD_SHIFT; r++) {
		unsigned int half = 1U << r;
		/* A run's coin is its middle bit, which no other run uses. */
		u64 heads = coins >> (half - 1) & run_starts[r];
		u64 tails = heads ^ run_starts[r];

		winners &= (heads | tails << half) * ((1ULL << half) - 1);
	}
	return winners;
}

/* Has node @index any page in the sample? Up to a shift of 9, all have. */
bool wset_sample_has_node(u64 seed, unsigned long index, unsigned int shift)
{
	return run_wins(seed, index, WSET_NODE_SHIFT, shift);
}

void wset_sample_mask(u64 seed, unsigned long index, unsigned int shift,
		      struct wset_plane *sample)
{
	u64 word = (u64)index * WSET_NODE_WORDS;
	unsigned int w;

	if (!shift) {
		wset_plane_fill(sample);
		return;
	}
	for (w = 0; w < WSET_NODE_WORDS; w++, word++) {
		if (run_wins(seed, word, WSET_WORD_SHIFT, shift))
			sample->words[w] =
				word_winners(toss(seed, word, 0), shift);
		else
			sample->words[w] = 0;
	}
}
