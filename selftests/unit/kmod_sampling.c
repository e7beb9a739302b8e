// SPDX-License-Identifier: GPL-2.0
/* Sampled levels against sets of known size, over many seeds of the hash. */

#include <math.h>

#include "kselftest_harness.h"
#include "rig.h"

#define PAGES 65536
#define SEEDS 300

FIXTURE(set){};

FIXTURE_VARIANT(set)
{
	unsigned int first, last, stride;
	unsigned int one_in; /* of those pages, at random */
	unsigned int shift; /* which leaves some 256 of them in the sample */
};

FIXTURE_VARIANT_ADD(set, dense){ 1237, 18000, 1, 1, 6 };
FIXTURE_VARIANT_ADD(set, every_2nd){ 0, PAGES, 2, 1, 7 };
FIXTURE_VARIANT_ADD(set, every_7th){ 3, PAGES, 7, 1, 5 };
FIXTURE_VARIANT_ADD(set, every_16th){ 0, PAGES, 16, 1, 4 };
FIXTURE_VARIANT_ADD(set, every_64th){ 63, PAGES, 64, 1, 2 };
FIXTURE_VARIANT_ADD(set, scattered){ 0, PAGES, 1, 7, 5 };

FIXTURE_SETUP(set)
{
}

FIXTURE_TEARDOWN(set)
{
}

struct score {
	double error, squared_error;
	unsigned int held, within_5_percent;
};

static void score_figure(struct score *score, struct wset_figure figure,
			 u64 truth)
{
	double error = (double)figure.value - truth;

	score->error += error;
	score->squared_error += error * error;
	score->held += figure.low <= truth && truth <= figure.high;
	score->within_5_percent += fabs(error) <= 0.05 * truth;
}

static void expect_honest(struct __test_metadata *_metadata,
			  const struct score *score)
{
	/* The errors cancel, to within four standard deviations of their sum. */
	EXPECT_GE((long)(4 * sqrt(score->squared_error)),
		  (long)fabs(score->error));
	EXPECT_LE(SEEDS * 9U / 10, score->held);
}

/* Touches the set, with @lines as each page's hints, and returns its size. */
static u64 touch_set(struct rig *rig, const FIXTURE_VARIANT(set) * set,
		     u64 lines)
{
	unsigned short scatter[3] = { 1, 2, 3 };
	unsigned int page, count = 0;

	for (page = set->first; page < set->last; page += set->stride) {
		if (set->one_in > 1 && nrand48(scatter) % set->one_in)
			continue;
		rig_touch(rig, page, lines);
		count++;
	}
	return count;
}

static void score_set(struct __test_metadata *_metadata,
		      const FIXTURE_VARIANT(set) * set, unsigned int shift,
		      u64 lines, struct score *score)
{
	unsigned int seed;

	srandom(1);
	for (seed = 0; seed < SEEDS; seed++) {
		struct rig *rig = rig_new(PAGES, 2, true);
		u64 truth = touch_set(rig, set, lines);
		const struct wset_sample *sample;

		rig->budget.shift = shift;
		rig_tick(rig);
		sample = wset_windows_last(&rig->windows, 0);
		ASSERT_EQ(WSET_KIND_ESTIMATE, wset_figure_pages(sample).kind);
		if (lines)
			score_figure(score, wset_figure_lines(sample),
				     truth * hweight64(lines));
		else
			score_figure(score, wset_figure_pages(sample), truth);
		rig_free(rig);
	}
}

TEST_F(set, pages_are_unbiased_close_and_inside_their_interval)
{
	struct score score = {};

	score_set(_metadata, variant, variant->shift, 0, &score);
	TH_LOG("of %d seeds: %u inside the interval, %u within 5%%", SEEDS,
	       score.held, score.within_5_percent);
	expect_honest(_metadata, &score);
	EXPECT_LT(SEEDS / 2U, score.within_5_percent);
}

TEST_F(set, the_interval_holds_with_a_handful_of_pages_in_the_sample)
{
	struct score score = {};

	score_set(_metadata, variant, variant->shift + 6, 0, &score);
	expect_honest(_metadata, &score);
}

TEST_F(set, lines_are_unbiased_and_inside_their_interval)
{
	struct score score = {};

	score_set(_metadata, variant, variant->shift + 2, ~0ULL >> 1, &score);
	expect_honest(_metadata, &score);
}

TEST(huge_pages_are_unbiased_and_inside_their_interval)
{
	struct score score = {};
	unsigned int seed, table;

	srandom(1);
	for (seed = 0; seed < SEEDS; seed++) {
		struct rig *rig = rig_new(600 * 512, 2, true);

		for (table = 0; table < 600; table += 3)
			rig_touch_huge(rig, table);
		rig->budget.shift = 12;
		rig_tick(rig);
		score_figure(&score,
			     wset_figure_pages(
				     wset_windows_last(&rig->windows, 0)),
			     200 * 512);
		rig_free(rig);
	}
	expect_honest(_metadata, &score);
}

/*
 * Two rigs see one history, and one samples, at a shift that wanders. Whatever
 * it then calls exact must be what the other found.
 */
static void compare_with_exact(struct __test_metadata *_metadata,
			       unsigned int step)
{
	struct rig *exact = rig_new(4096, step, true);
	struct rig *sampled = rig_new(4096, step, true);
	unsigned int tick, i, k, estimates = 0;

	for (tick = 1; tick <= 1024; tick++) {
		for (i = random_below(20); i; i--) {
			unsigned int page = random_below(4096);
			u64 lines = BIT_ULL(random_below(64));

			rig_touch(exact, page, lines);
			rig_touch(sampled, page, lines);
		}
		if (!random_below(8))
			rig_harvest(sampled);
		if (!random_below(8))
			sampled->budget.shift = random_below(2 * step + 1);
		rig_tick(exact);
		rig_tick(sampled);

		for (k = 0; k < WSET_WINDOWS && !(tick % BIT(step * k)); k++) {
			const struct wset_sample *right, *seen;

			right = wset_windows_last(&exact->windows, k);
			seen = wset_windows_last(&sampled->windows, k);
			if (k < 2 && seen->shift) {
				estimates++;
				continue;
			}
			ASSERT_EQ(0, seen->shift);
			ASSERT_EQ(right->pages, seen->pages);
			ASSERT_EQ(right->lines, seen->lines);
		}
	}
	EXPECT_LT(0U, estimates);
	EXPECT_EQ(exact->windows.total.pages, sampled->windows.total.pages);
	EXPECT_EQ(exact->windows.total.lines, sampled->windows.total.lines);
	rig_free(exact);
	rig_free(sampled);
}

TEST(coarse_levels_and_the_total_stay_exact)
{
	unsigned int trial;

	srandom(1);
	for (trial = 0; trial < 12; trial++)
		compare_with_exact(_metadata, 1 + trial % 4);
}

TEST_HARNESS_MAIN
