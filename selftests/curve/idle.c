// SPDX-License-Identifier: GPL-2.0
/* report --idle. The ages are 0, 1 s, 5 s, 10 s, a minute and so on. */
#include "kselftest_harness.h"
#include "tape.h"

#define REGION PAGES(32)

#define EXPECT_MIB(mib, path) EXPECT_EQ((mib)*MIB, integer_at(idle, path))

/* Four regions, last touched 30, 8, 2 and 0 s before the end. */
static json_t *four_regions(struct tape *tape)
{
	tape_begin(tape);
	tape_loop(tape, 10, 0, 4 * REGION);
	tape_loop(tape, 220, 0, 3 * REGION);
	tape_loop(tape, 60, 0, 2 * REGION);
	tape_loop(tape, 20, 0, REGION);
	return json_at(tape_json(tape, "--idle"), "idle");
}

TEST(four_regions_fall_in_their_own_bins_to_the_page)
{
	struct tape tape = { 0 };
	json_t *idle = four_regions(&tape);

	EXPECT_MIB(128, "bytes.0");
	EXPECT_MIB(96, "bytes.1");
	EXPECT_MIB(64, "bytes.2");
	EXPECT_MIB(32, "bytes.3");
	EXPECT_TRUE(json_is_null(json_at(idle, "bytes.4")));
	EXPECT_STREQ("exact", json_string_value(json_at(idle, "kind")));
	EXPECT_SAYS(
		"    128 MiB   96.0 MiB   64.0 MiB   32.0 MiB  [anonymous]\n",
		tape_report(&tape, "--idle").out);
}

TEST(a_sample_gives_the_same_and_says_that_it_is_one)
{
	struct tape tape = { .shift = 8, .seed = 3 };
	json_t *idle = four_regions(&tape);

	EXPECT_MIB(128, "bytes.0");
	EXPECT_MIB(64, "bytes.2");
	EXPECT_STREQ("estimate", json_string_value(json_at(idle, "kind")));
	EXPECT_SAYS("~128 MiB", tape_report(&tape, "--idle").out);
}

TEST(long_ages_are_told_by_type_and_by_file)
{
	struct tape tape = { .period_ns = 600 * SECOND, .has_second = true };
	json_t *idle;

	tape_begin(&tape);
	tape_map(&tape, "/da\033ta", 7, 0, PAGES(100), PAGES(16));
	tape_map(&tape, "/dev/shm/pool", 8, 0, PAGES(200), PAGES(4));
	tape_reside(&tape, PAGES(100), PAGES(16));
	tape_loop(&tape, 140, PAGES(200), PAGES(4));
	tape_loop(&tape, 9, 0, PAGES(2));
	/* What one process touches is not idle in another that maps it. */
	tape.process = 1;
	tape_map(&tape, "/da\033ta", 7, 0, 3, PAGES(1));
	tape_loop(&tape, 1, 3, PAGES(1));
	idle = json_at(tape_json(&tape, "--idle"), "idle");
	EXPECT_MIB(16, "types.file.0");
	EXPECT_MIB(15, "types.file.7");
	EXPECT_MIB(4, "types.shared.6");
	EXPECT_MIB(0, "types.shared.7");
	EXPECT_MIB(2, "types.anonymous.5");
	EXPECT_MIB(0, "types.anonymous.6");
	EXPECT_MIB(15, "rows.0.bytes.7");
	EXPECT_STREQ("/da\033ta",
		     json_string_value(json_at(idle, "rows.0.name")));
	EXPECT_SAYS("  /da\\033ta\n", tape_report(&tape, "--idle").out);
}

TEST(what_was_read_has_an_age_too)
{
	struct tape tape = { .period_ns = SECOND, .sees_cache = true };
	json_t *idle;

	tape_begin(&tape);
	tape_map(&tape, "/data", 7, 0, 0, PAGES(2));
	tape_reside(&tape, 0, PAGES(2));
	tape_read(&tape, 0, PAGES(40));
	tape_loop(&tape, 70, 0, 0);
	tape_read(&tape, PAGES(1), PAGES(9));
	tape_tick(&tape);
	idle = json_at(tape_json(&tape, "--idle"), "idle");
	EXPECT_MIB(38, "types.cache.0");
	EXPECT_MIB(30, "types.cache.4");
	EXPECT_MIB(1, "types.file.4");
	EXPECT_SAYS("  /data (cache)\n", tape_report(&tape, "--idle").out);
}

TEST(what_was_freed_or_has_ended_is_not_idle)
{
	struct tape tape = { .has_second = true, .process = 1 };
	json_t *idle;

	tape_begin(&tape);
	tape_loop(&tape, 1, 0, PAGES(64));
	tape_exit(&tape);
	tape.process = 0;
	tape_loop(&tape, 1, 0, PAGES(16));
	tape_free(&tape, PAGES(4), PAGES(12));
	tape_loop(&tape, 20, 0, PAGES(1));
	idle = json_at(tape_json(&tape, "--idle"), "idle");
	EXPECT_MIB(4, "bytes.0");
	EXPECT_MIB(3, "bytes.1");
}

TEST_HARNESS_MAIN
