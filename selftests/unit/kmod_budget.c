// SPDX-License-Identifier: GPL-2.0
/* The budget in a closed loop, where the rig knows what each tick cost. */

#include "kselftest_harness.h"
#include "rig.h"

#define PAGES_IN_8_MIB 2048
#define PERCENT 10000

static struct rig *budgeted(unsigned int pages, unsigned int step, u32 ppm)
{
	struct rig *rig = rig_new(pages, step, true);

	rig->budget.ppm = ppm;
	return rig;
}

/* Returns the cost, in millionths of a CPU, and counts changes of the shift. */
static u64 loop_over(struct rig *rig, unsigned int pages, unsigned int ticks,
		     unsigned int *changes)
{
	u64 cleared_before = rig->cleared;
	unsigned int i;

	*changes = 0;
	for (i = 0; i < ticks; i++) {
		unsigned int shift = rig->budget.shift;

		rig_touch_first(rig, pages);
		rig_tick(rig);
		*changes += shift != rig->budget.shift;
	}
	return (rig->cleared - cleared_before) * (RIG_SCAN_NS + RIG_RESET_NS) *
	       1000000 / (ticks * RIG_PERIOD_NS);
}

TEST(under_8_mib_a_tick_is_never_sampled)
{
	struct rig *rig = budgeted(1 << 16, 2, 1);
	unsigned int round, i, page = 0;

	srandom(1);
	for (round = 0; round < 300; round++) {
		/* Fresh pages each time, and now and then a late tick. */
		unsigned int ticks = random_below(4) ? 1 : 1 + random_below(8);
		u64 tick = rig->windows.tick + ticks;

		for (i = 0; i < ticks * (PAGES_IN_8_MIB - 1); i++)
			rig_touch(rig, page++ % (1 << 16), 0);
		rig_tick_at(rig, tick, rig_time_of(tick));
		ASSERT_EQ(0U, rig->budget.shift);
	}
	rig_free(rig);
}

TEST(what_is_affordable_or_exact_is_not_sampled)
{
	/* 16384 bits at 200 ns are 16.4% of 20 ms. */
	const u32 budgets[] = { 17 * PERCENT, WSET_BUDGET_EXACT };
	unsigned int i, changes;

	for (i = 0; i < ARRAY_SIZE(budgets); i++) {
		struct rig *rig = budgeted(16384, 2, budgets[i]);

		EXPECT_EQ(163840U, loop_over(rig, 16384, 64, &changes));
		EXPECT_EQ(0U, changes);
		rig_free(rig);
	}
}

TEST(a_steady_load_settles_within_the_budget_and_uses_it)
{
	unsigned int step, pages, changes;

	srandom(1);
	for (step = WSET_STEP_MIN; step <= WSET_STEP_MAX; step++) {
		for (pages = 2500; pages < 100000; pages *= 3) {
			struct rig *rig = budgeted(pages, step, 2 * PERCENT);
			u64 ppm;

			loop_over(rig, pages, 16, &changes);
			ppm = loop_over(rig, pages, 256, &changes);
			EXPECT_EQ(0U, changes);
			EXPECT_GE(2U * PERCENT, ppm);
			/* One more shift can at most halve the cost. */
			EXPECT_LE(2U * PERCENT * 3 / 8, ppm);
			rig_free(rig);
		}
	}
}

TEST(flushes_leave_less_of_the_budget_for_bits)
{
	/* 16384 bits at 200 ns are 16.4% of 20 ms, and the flush is 1% more. */
	struct rig *rig = budgeted(16384, 2, 17 * PERCENT);
	unsigned int changes;

	rig->flush_ns = RIG_PERIOD_NS / 100;
	loop_over(rig, 16384, 16, &changes);
	EXPECT_GE(16U * PERCENT, loop_over(rig, 16384, 64, &changes));
	rig_free(rig);
}

TEST(a_load_that_shrinks_is_exact_again)
{
	struct rig *rig = budgeted(1 << 18, 2, 2 * PERCENT);
	unsigned int changes;

	loop_over(rig, 1 << 18, 8, &changes);
	ASSERT_LT(0U, rig->budget.shift);
	loop_over(rig, 1000, 32, &changes);
	EXPECT_EQ(0, wset_windows_last(&rig->windows, 0)->shift);
	EXPECT_EQ(1000U, wset_windows_last(&rig->windows, 0)->pages);
	rig_free(rig);
}

TEST(a_long_rest_ends_sampling_and_a_short_one_does_not)
{
	struct rig *rig = budgeted(1 << 18, 2, 2 * PERCENT);
	unsigned int changes;

	loop_over(rig, 1 << 18, 8, &changes);
	wset_budget_rest(&rig->budget, 1);
	EXPECT_LT(0U, rig->budget.shift);
	wset_budget_rest(&rig->budget, ~0ULL);
	EXPECT_EQ(0U, rig->budget.shift);
	rig_free(rig);
}

TEST(a_huge_page_costs_one_bit)
{
	struct rig *rig = budgeted(1 << 19, 2, 2 * PERCENT);
	unsigned int tick, table;

	for (tick = 0; tick < 16; tick++) {
		for (table = 0; table < rig->nr_tables; table++)
			rig_touch_huge(rig, table);
		rig_tick(rig);
		ASSERT_EQ(0U, rig->budget.shift);
	}
	rig_free(rig);
}

TEST_HARNESS_MAIN
