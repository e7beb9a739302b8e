// SPDX-License-Identifier: GPL-2.0
/* Medians, percentiles and kinds of a level. */
#include "lib/levels/report.h"
#include "common/harness.h"

#define MAX_SAMPLES 200

/* The definition: the least value that @percent of them do not exceed. */
static uint64_t naive_percentile(const struct wset_sample *samples,
				 size_t count, size_t percent)
{
	for (uint64_t value = 0;; value++) {
		size_t regular = 0, within = 0;

		for (size_t i = 0; i < count; i++) {
			if (samples[i].flags &
			    (WSET_SAMPLE_PARTIAL | WSET_SAMPLE_STRETCHED))
				continue;
			regular++;
			within += samples[i].pages.value <= value;
		}
		if (100 * within >= percent * regular)
			return value;
	}
}

TEST(percentiles_agree_with_their_definition)
{
	struct wset_sample samples[MAX_SAMPLES] = { 0 };
	const struct wset_level level = { 0 };
	struct wset_stats stats;

	srand48(1);
	for (size_t count = 0; count <= MAX_SAMPLES; count++) {
		for (size_t i = 0; i < count; i++) {
			samples[i].pages.value = lrand48() % 300;
			samples[i].lines.value = samples[i].pages.value << 33;
			samples[i].flags = lrand48() % 3 ? 0 : lrand48() % 256;
		}
		ASSERT_EQ(0,
			  wset_stats_compute(&stats, &level, samples, count));
		ASSERT_EQ(naive_percentile(samples, count, 50),
			  stats.units[WSET_UNIT_PAGES].median);
		ASSERT_EQ(naive_percentile(samples, count, 95) << 33,
			  stats.units[WSET_UNIT_LINES].p95);
	}
}

TEST(a_kind_is_the_weakest_behind_it)
{
	const struct wset_sample samples[] = {
		{ .pages.kind = WSET_KIND_EXACT },
		{ .pages.kind = WSET_KIND_ESTIMATE, .shift = 2 },
		{ .pages.kind = WSET_KIND_BOUND, .flags = WSET_SAMPLE_PARTIAL },
	};
	struct wset_level level = { 0 };
	struct wset_stats stats;

	ASSERT_EQ(0, wset_stats_compute(&stats, &level, samples, 3));
	EXPECT_EQ(WSET_KIND_BOUND, stats.units[WSET_UNIT_PAGES].kind);
	EXPECT_EQ(WSET_KIND_ESTIMATE,
		  stats.units[WSET_UNIT_PAGES].regular_kind);
	EXPECT_EQ(WSET_KIND_EXACT, stats.units[WSET_UNIT_LINES].kind);
	EXPECT_EQ(2U, stats.regular);
	EXPECT_EQ(1U, stats.sampled);

	/* A peak outlives its sample. */
	level.peak_pages.pages.kind = WSET_KIND_ESTIMATE;
	level.peak_pages.flags = WSET_SAMPLE_DISTURBED;
	ASSERT_EQ(0, wset_stats_compute(&stats, &level, samples, 1));
	EXPECT_EQ(WSET_KIND_ESTIMATE, stats.units[WSET_UNIT_PAGES].kind);
	EXPECT_EQ(WSET_SAMPLE_DISTURBED, stats.flags);
	EXPECT_EQ(0U, stats.regular_flags);
}

TEST(samples_after_the_snapshot_are_left_out)
{
	struct wset_sample samples[] = {
		{ .index = 8, .pages.value = 1 },
		{ .index = 9, .pages.value = 2 },
		{ .index = 10, .pages.value = 99 },
	};
	struct wset_series series = {
		.level = { .taken = 10, .dropped = 7 },
		.samples = samples,
		.count = 3,
	};

	ASSERT_EQ(0, wset_series_settle(&series));
	EXPECT_EQ(2U, series.count);
	EXPECT_EQ(8U, series.level.dropped);
	EXPECT_EQ(2U, series.stats.units[WSET_UNIT_PAGES].p95);
}

TEST_HARNESS_MAIN
