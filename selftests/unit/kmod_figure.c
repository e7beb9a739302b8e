// SPDX-License-Identifier: GPL-2.0
/* What a figure claims, for samples worked out by hand. */

#include <math.h>

#include "count/figure.h"
#include "kselftest_harness.h"

#define EXPECT_FIGURE(figure, its_kind, its_low, its_value, its_high) \
	do {                                                          \
		const struct wset_figure seen = (figure);             \
                                                                      \
		EXPECT_EQ(WSET_KIND_##its_kind, seen.kind);           \
		EXPECT_EQ((u64)(its_low), seen.low);                  \
		EXPECT_EQ((u64)(its_value), seen.value);              \
		EXPECT_EQ((u64)(its_high), seen.high);                \
	} while (0)

TEST(lines_are_exact_only_if_every_page_has_hints)
{
	struct wset_sample sample = { .pages = 10 };

	EXPECT_FIGURE(wset_figure_pages(&sample), EXACT, 10, 10, 10);
	EXPECT_FIGURE(wset_figure_lines(&sample), BOUND, 10, 640, 640);
	sample.hinted = 8;
	sample.lines = 30;
	EXPECT_FIGURE(wset_figure_lines(&sample), BOUND, 32, 158, 158);
	sample.hinted = 10;
	EXPECT_FIGURE(wset_figure_lines(&sample), EXACT, 30, 30, 30);
}

TEST(a_huge_page_holds_from_one_touched_page_to_all)
{
	struct wset_sample sample = { .pages = 10 + 1024, .huge_nodes = 2 };

	EXPECT_FIGURE(wset_figure_pages(&sample), BOUND, 12, 1034, 1034);
	EXPECT_FIGURE(wset_figure_lines(&sample), BOUND, 12, 66176, 66176);

	sample = (struct wset_sample){ .pages = 262144,
				       .huge_nodes = 512,
				       .flags = WSET_SAMPLE_GIGANTIC };
	EXPECT_FIGURE(wset_figure_pages(&sample), BOUND, 1, 262144, 262144);
}

TEST(lost_accesses_leave_no_high_end)
{
	struct wset_sample sample = { .pages = 10 };

	sample.flags = WSET_SAMPLE_DISTURBED;
	EXPECT_FIGURE(wset_figure_pages(&sample), ESTIMATE, 10, 10, ~0ULL);
	sample.flags = WSET_SAMPLE_INCOMPLETE;
	EXPECT_FIGURE(wset_figure_pages(&sample), ESTIMATE, 10, 10, ~0ULL);
	sample.flags = WSET_SAMPLE_LIMITED;
	EXPECT_FIGURE(wset_figure_lines(&sample), ESTIMATE, 10, 640, ~0ULL);
	sample.flags = WSET_SAMPLE_SHARED_TABLES;
	EXPECT_FIGURE(wset_figure_pages(&sample), ESTIMATE, 0, 10, ~0ULL);
}

TEST(pages_that_others_cleared_raise_only_the_high_end)
{
	struct wset_sample sample = { .pages = 10, .unsure = 3 };

	EXPECT_FIGURE(wset_figure_pages(&sample), ESTIMATE, 10, 10, 13);
	EXPECT_FIGURE(wset_figure_lines(&sample), BOUND, 10, 832, 832);
	sample.hinted = 10;
	sample.lines = 30;
	EXPECT_FIGURE(wset_figure_lines(&sample), ESTIMATE, 30, 30, 222);
	sample = (struct wset_sample){ .pages = 512,
				       .huge_nodes = 1,
				       .unsure = 512 };
	EXPECT_FIGURE(wset_figure_pages(&sample), ESTIMATE, 1, 512, 1024);
}

/* The ends solve (value - truth)^2 = 4 * truth * (2^shift - 1). */
TEST(the_interval_agrees_with_floating_point_up_to_128_tib)
{
	struct wset_sample sample = {};

	for (sample.shift = 1; sample.shift <= WSET_SHIFT_MAX; sample.shift++) {
		double spread = ldexp(1, sample.shift) - 1;

		for (sample.pages = 0; sample.pages <= BIT_ULL(35);
		     sample.pages = 2 * sample.pages ?: BIT(sample.shift)) {
			struct wset_figure seen = wset_figure_pages(&sample);
			double centre = sample.pages + 2 * spread;
			double reach = 2 *
				       sqrt(spread * (sample.pages + spread));

			/* Whole roots may widen it a little, never narrow it. */
			ASSERT_LE(seen.low, (u64)ceil(centre - reach));
			ASSERT_GE(seen.high, (u64)(centre + reach));
			ASSERT_LE(seen.high - seen.low, (u64)(2.3 * reach));
		}
	}
}

TEST(sampled_lines_without_hints_span_the_interval_of_the_pages)
{
	struct wset_sample sample = { .pages = 4096, .shift = 4 };
	struct wset_figure pages = wset_figure_pages(&sample);
	struct wset_figure lines = wset_figure_lines(&sample);

	EXPECT_EQ(WSET_KIND_BOUND, lines.kind);
	EXPECT_EQ(pages.low, lines.low);
	EXPECT_LT(4096U * 64, lines.high);
	EXPECT_GE(pages.high * 64, lines.high);
}

TEST_HARNESS_MAIN
