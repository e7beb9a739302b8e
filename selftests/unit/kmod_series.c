// SPDX-License-Identifier: GPL-2.0
/* The series when memory is short. kmod_windows.c has them when it is not. */

#include "fake_kernel.h"
#include "kselftest_harness.h"
#include "count/windows.h"

static void add_numbered(struct wset_series *series, unsigned int count)
{
	while (count--)
		wset_series_add(series, &(struct wset_sample){
						.pages = series->taken,
					});
}

static void expect_newest(struct __test_metadata *_metadata,
			  const struct wset_series *series, u64 count)
{
	u64 i;

	ASSERT_EQ(count, series->taken - series->dropped);
	for (i = series->dropped; i < series->taken; i++)
		ASSERT_EQ(i, wset_series_at(series, i)->pages);
}

TEST(a_ring_that_cannot_grow_keeps_the_newest_and_grows_later)
{
	struct wset_series series;

	/* Enough to copy a ring of 32 into one of 64, and no more. */
	fake_memory_limit = (32 + 64) * sizeof(struct wset_sample);
	ASSERT_EQ(0, wset_series_init(&series, 3, false, NULL));
	add_numbered(&series, 1000);
	EXPECT_EQ(1000U, series.taken);
	expect_newest(_metadata, &series, 64);

	fake_memory_limit = SIZE_MAX;
	add_numbered(&series, 5000);
	expect_newest(_metadata, &series, 4096);
	wset_series_destroy(&series);
	EXPECT_EQ(0U, fake_memory_bytes);
}

TEST(a_start_that_fails_at_any_level_leaves_nothing)
{
	struct wset_windows windows;
	size_t needed;

	ASSERT_EQ(0, wset_windows_init(&windows, 0, 2, true, NULL, NULL));
	needed = fake_memory_bytes;
	ASSERT_LT(0U, needed);
	wset_windows_destroy(&windows);

	for (fake_memory_limit = 0; fake_memory_limit < needed;
	     fake_memory_limit += needed / WSET_LEVELS) {
		EXPECT_EQ(-ENOMEM,
			  wset_windows_init(&windows, 0, 2, true, NULL, NULL));
		EXPECT_EQ(0U, fake_memory_bytes);
	}
}

TEST_HARNESS_MAIN
