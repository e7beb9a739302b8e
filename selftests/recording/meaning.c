// SPDX-License-Identifier: GPL-2.0
/* Cold memory and caches, in recordings whose answers are known. */
#include "common/harness.h"
#include "lib/recording/overview.h"
#include "support.h"

#define CENSUS_TICKS 64

/* 16 KiB, 512 KiB and 4 MiB, and then 40 MiB. */
static const uint64_t steady[WSET_LEVEL_TOTAL] = { 4,	  128,	 1024,
						   10240, 10240, 10240 };

FIXTURE(meaning)
{
	struct draft draft;
};

FIXTURE_SETUP(meaning)
{
	self->draft = draft_begin("draft");
}

FIXTURE_TEARDOWN(meaning)
{
	undo_all();
}

static void run_to_census(struct draft *draft, const uint64_t *pages)
{
	for (int i = 0; i < CENSUS_TICKS; i++)
		draft_tick(draft, pages);
}

static struct wset_overview overview_of_file(const char *path)
{
	struct wset_recording *recording = load(path);
	struct wset_overview overview;

	wset_overview_compute(&overview, recording);
	wset_recording_free(recording);
	return overview;
}

static struct wset_overview overview_of(struct draft *draft)
{
	return overview_of_file(draft_end(draft));
}

TEST_F_TIMEOUT(meaning, the_typical_window_is_quoted_and_not_the_start,
	       TEST_SECONDS)
{
	static const uint64_t start[] = { 25600, 25600, 25600, 25600, 0, 0, 0 };
	struct wset_overview overview;

	for (int i = 0; i < 4; i++) {
		run_to_census(&self->draft, i ? steady : start);
		draft_census(&self->draft, DRAFT_PID, 25600);
	}
	overview = overview_of(&self->draft);
	EXPECT_EQ(3, overview.cold_level);
	EXPECT_EQ(4U, overview.cold[3].windows);
	EXPECT_EQ(100 * MIB, overview.cold[3].resident_bytes);
	EXPECT_EQ(60 * MIB, overview.cold[3].cold_bytes);
	EXPECT_TRUE(overview.cold[3].exact);
	/* Only the windows that end with a census. */
	EXPECT_EQ(4U, overview.cold[2].windows);
	EXPECT_EQ(96 * MIB, overview.cold[2].cold_bytes);
	EXPECT_EQ(0U, overview.cold[5].windows);
}

TEST_F_TIMEOUT(meaning, cold_is_not_rss_less_a_level, TEST_SECONDS)
{
	struct wset_range elsewhere = { .flags = WSET_RANGE_RESIDENT,
					.pid = DRAFT_PID,
					.time_ns = draft_time(CENSUS_TICKS),
					.address = DRAFT_BASE + GIB };

	/* Of the 40 MiB touched, 36 were unmapped again. */
	run_to_census(&self->draft, steady);
	draft_census(&self->draft, DRAFT_PID, 1024);
	draft_pages(&self->draft, elsewhere, 2560);
	EXPECT_EQ(10 * MIB, overview_of(&self->draft).cold[3].cold_bytes);
}

TEST_F_TIMEOUT(meaning, a_stale_census_serves_only_while_idle, TEST_SECONDS)
{
	static const uint64_t idle[WSET_LEVEL_TOTAL];
	struct wset_cold cold;

	run_to_census(&self->draft, steady);
	draft_census(&self->draft, DRAFT_PID, 25600);
	run_to_census(&self->draft, idle);
	run_to_census(&self->draft, idle);
	run_to_census(&self->draft, steady);
	cold = overview_of(&self->draft).cold[3];
	EXPECT_EQ(3U, cold.windows);
	EXPECT_EQ(100 * MIB, cold.cold_bytes);
}

TEST_F_TIMEOUT(meaning, a_process_counts_until_it_has_gone, TEST_SECONDS)
{
	struct wset_report gone = { .target = { .pid = 2,
						.member = 2,
						.state = WSET_STATE_EXITED,
						.end_ns = draft_time(2) } };
	struct wset_cold cold;

	draft_tick(&self->draft, steady);
	draft_census(&self->draft, 2, 256);
	draft_census(&self->draft, 3, 512);
	wset_write_member(self->draft.writer, &gone);
	while (self->draft.ticks < CENSUS_TICKS)
		draft_tick(&self->draft, steady);
	draft_census(&self->draft, DRAFT_PID, 10240);
	cold = overview_of(&self->draft).cold[3];
	EXPECT_EQ(2U, cold.processes);
	EXPECT_EQ(42 * MIB, cold.resident_bytes);
	EXPECT_EQ(2 * MIB, cold.cold_bytes);
	EXPECT_FALSE(cold.exact);
}

/*
 * A run too short for level 3. It fills 100 MiB in its first 80 ms, uses 4 MiB
 * of them for 400 ms, and exits in the next tick with @left pages resident.
 * From tick @shrinks on, if that comes, it has only 16 MiB.
 */
static struct wset_overview short_run(struct draft *draft, uint64_t left,
				      uint64_t shrinks)
{
	static const uint64_t start[WSET_LEVEL_TOTAL] = { 25600, 25600 };
	static const uint64_t loop[WSET_LEVEL_TOTAL] = { 1024, 1024, 25600 };

	draft_tick(draft, (uint64_t[WSET_LEVEL_TOTAL]){ 256 });
	draft_census(draft, DRAFT_PID, 256);
	while (draft->ticks < 24) {
		draft_tick(draft, draft->ticks < 4 ? start : loop);
		wset_write_rss(draft->writer,
			       &(struct wset_rss){
				       draft_time(draft->ticks),
				       (draft->ticks < shrinks ? 100 : 16) *
					       MIB });
	}
	draft_exit(draft, 128);
	draft_census(draft, DRAFT_PID, left);
	draft->target.rss_bytes = left * PAGE;
	draft->target.peak_rss_bytes = 100 * MIB;
	return overview_of(draft);
}

TEST_F_TIMEOUT(meaning, a_census_after_the_teardown_is_not_quoted, TEST_SECONDS)
{
	struct wset_overview overview =
		short_run(&self->draft, 256, UINT64_MAX);

	EXPECT_EQ(1, overview.cold_level);
	EXPECT_EQ(6U, overview.cold[1].windows);
	EXPECT_EQ(100 * MIB, overview.cold[1].resident_bytes);
	EXPECT_EQ(96 * MIB, overview.cold[1].cold_bytes);
	EXPECT_FALSE(overview.cold[1].partial);
	EXPECT_FALSE(overview.cold[1].exact);
	/* Its one window is the whole run. */
	EXPECT_EQ(0U, overview.cold[3].windows);
}

TEST_F_TIMEOUT(meaning, what_was_unmapped_early_is_not_cold, TEST_SECONDS)
{
	struct wset_cold cold = short_run(&self->draft, 256, 5).cold[1];

	EXPECT_EQ(16 * MIB, cold.resident_bytes);
	EXPECT_EQ(12 * MIB, cold.cold_bytes);
}

TEST_F_TIMEOUT(meaning, the_last_census_serves_if_nothing_was_given_back,
	       TEST_SECONDS)
{
	struct wset_cold cold =
		short_run(&self->draft, 25600, UINT64_MAX).cold[1];

	EXPECT_EQ(100 * MIB, cold.resident_bytes);
	EXPECT_EQ(100 * MIB - 512 * KIB, cold.cold_bytes);
	EXPECT_TRUE(cold.partial);
	EXPECT_TRUE(cold.exact);
}

/* It fills 32 MiB and gives them back at once, so that no reading sees them. */
TEST_F_TIMEOUT(meaning, a_peak_between_readings_is_not_cold, TEST_SECONDS)
{
	static const uint64_t start[WSET_LEVEL_TOTAL] = { 9216, 9216 };
	static const uint64_t loop[WSET_LEVEL_TOTAL] = { 1024, 1024, 9216 };
	/* As with the preloaded library's buffers. */
	const uint64_t rss = (4 + 3) * MIB;
	struct draft *draft = &self->draft;
	struct wset_cold cold;

	draft_tick(draft, loop);
	draft_census(draft, DRAFT_PID, 1024);
	while (draft->ticks < 24) {
		draft_tick(draft, draft->ticks < 4 ? start : loop);
		wset_write_rss(draft->writer,
			       &(struct wset_rss){ draft_time(draft->ticks),
						   rss });
	}
	draft_exit(draft, 128);
	draft_census(draft, DRAFT_PID, 1024);
	draft->target.rss_bytes = rss;
	draft->target.peak_rss_bytes = rss + 32 * MIB;
	cold = overview_of(draft).cold[1];
	EXPECT_EQ(4 * MIB, cold.resident_bytes);
	EXPECT_EQ(0U, cold.cold_bytes);
}

/* Its two processes exit with 11.8 of their 12.5 MiB, and its last RSS is 0. */
TEST_F_TIMEOUT(meaning, the_end_of_a_group_is_no_teardown, TEST_SECONDS)
{
	struct wset_overview overview = overview_of_file(FIXTURE_FILE);

	EXPECT_TRUE(overview.cold[3].partial);
	/* Of its last censuses, 684 KiB are the preloaded library's. */
	EXPECT_EQ(12349440 - 684 * KIB, overview.cold[3].resident_bytes);
}

TEST_F_TIMEOUT(meaning, a_cache_holds_the_windows_that_fit, TEST_SECONDS)
{
	struct wset_overview overview;

	run_to_census(&self->draft, steady);
	overview = overview_of(&self->draft);
	ASSERT_EQ(3U, overview.fit_count);
	EXPECT_EQ(0, overview.fits[0].level);
	EXPECT_EQ(1, overview.fits[1].level);
	EXPECT_EQ(2, overview.fits[2].level);
	EXPECT_EQ(3, overview.longest_level);
	/* 128 pages could be as few as 8 KiB of lines. */
	EXPECT_FALSE(overview.fits[0].next_exceeds);
	EXPECT_EQ(-1, overview.cold_level);
}

TEST_F_TIMEOUT(meaning, even_a_line_a_page_can_be_too_much, TEST_SECONDS)
{
	struct wset_overview overview;

	draft_tick(&self->draft, (uint64_t[WSET_LEVEL_TOTAL]){ 513 });
	overview = overview_of(&self->draft);
	EXPECT_EQ(-1, overview.fits[0].level);
	EXPECT_TRUE(overview.fits[0].next_exceeds);
}

TEST_HARNESS_MAIN
