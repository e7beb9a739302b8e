// SPDX-License-Identifier: GPL-2.0
/* The three properties that make a sample unbiased and cheap to keep. */

#include <math.h>

#include "kselftest_harness.h"
#include "count/sample_mask.h"
#include "rig.h"

/* A node at the start of a run of any length. */
static unsigned long random_first_node(void)
{
	return random_below(2048) << (WSET_SHIFT_MAX - WSET_NODE_SHIFT);
}

static bool has_page(const struct wset_plane *plane, unsigned int page)
{
	return plane->words[page / 64] >> page % 64 & 1;
}

/*
 * Counts the sample's pages in run number @run from node @first on, and notes
 * where in the run the last of them is.
 */
static unsigned int search_run(u64 seed, unsigned long first, unsigned long run,
			       unsigned int shift, unsigned long *offset)
{
	unsigned long i, found = 0;
	struct wset_plane sample;

	for (i = 0; i < 1UL << shift; i++) {
		unsigned long page = (run << shift) + i;

		if (!i || page % 512 == 0) {
			wset_sample_mask(seed, first + page / 512, shift,
					 &sample);
			if (!wset_plane_any(&sample)) {
				i += 511;
				continue;
			}
		}
		if (has_page(&sample, page % 512)) {
			found++;
			*offset = i;
		}
	}
	return found;
}

TEST(each_run_has_exactly_one_page)
{
	unsigned int shift, trial;
	unsigned long offset;

	srandom(1);
	for (shift = 0; shift <= WSET_SHIFT_MAX; shift++)
		for (trial = 0; trial < (shift < 16 ? 2000 : 8); trial++)
			ASSERT_EQ(1U,
				  search_run(random_word(), random_first_node(),
					     random_below(512), shift,
					     &offset));
}

TEST(each_sample_lies_inside_the_denser_one)
{
	struct wset_plane denser, sample;
	unsigned int shift, trial, w;

	srandom(2);
	for (trial = 0; trial < 20000; trial++) {
		unsigned long index = random_below(1UL << 26);
		u64 seed = random_word();

		wset_plane_fill(&denser);
		for (shift = 0; shift <= WSET_SHIFT_MAX; shift++) {
			wset_sample_mask(seed, index, shift, &sample);
			for (w = 0; w < WSET_NODE_WORDS; w++)
				ASSERT_EQ(0U,
					  sample.words[w] & ~denser.words[w]);
			ASSERT_EQ(wset_plane_any(&sample),
				  wset_sample_has_node(seed, index, shift));
			denser = sample;
		}
	}
}

/* Pearson's test, with five standard deviations of room. */
static void expect_uniform(struct __test_metadata *_metadata, bool vary_seed)
{
	const double each = 20;
	unsigned int shift;

	for (shift = 1; shift <= 11; shift++) {
		unsigned long offset = 0, i, length = 1UL << shift;
		unsigned int wins[1 << 11] = {};
		double chi_squared = 0;

		/* Consecutive numbers, which a weak hash would not scatter. */
		for (i = 0; i < each * length; i++) {
			search_run(vary_seed ? i : 0, 0, vary_seed ? 0 : i,
				   shift, &offset);
			wins[offset]++;
		}
		for (i = 0; i < length; i++)
			chi_squared += pow(wins[i] - each, 2) / each;
		EXPECT_GT((long)(length + 5 * sqrt(2 * length)),
			  (long)chi_squared);
	}
}

TEST(over_seeds_any_page_of_a_run_is_as_likely)
{
	expect_uniform(_metadata, true);
}

TEST(over_runs_any_offset_is_as_likely)
{
	expect_uniform(_metadata, false);
}

TEST_HARNESS_MAIN
