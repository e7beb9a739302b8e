// SPDX-License-Identifier: GPL-2.0
/* report --curve and --limit, on runs whose refaults are worked out by hand. */
#include <math.h>

#include "kselftest_harness.h"
#include "tape.h"

#define PART PAGES(2)

FIXTURE(curve)
{
	struct tape tape;
};

FIXTURE_SETUP(curve)
{
}

FIXTURE_TEARDOWN(curve)
{
}

/* So many ticks of a loop over @mib, at 2 MiB a tick: 5120 pages a second. */
static void circle(struct tape *tape, unsigned int ticks, uint64_t first,
		   uint64_t mib)
{
	while (ticks--)
		tape_loop(tape, 1, first + tape->ticks * PART % PAGES(mib),
			  PART);
}

static double number_at(json_t *root, const char *path)
{
	return json_number_value(json_at(root, path));
}

static uint64_t knee_of(struct tape *tape, const char *pool)
{
	return integer_at(tape_json(tape, "--curve"),
			  text_of("curve.%s.knee_bytes", pool));
}

TEST_F(curve, a_loop_refaults_whole_below_its_size_and_not_at_all_from_there)
{
	json_t *under;

	tape_begin(&self->tape);
	circle(&self->tape, 160, 0, 32);
	EXPECT_EQ(32 * MIB, knee_of(&self->tape, "with_swap"));
	under = json_at(tape_json(&self->tape, "--limit 16M"),
			"limit.with_swap");
	/* The first of ten rounds is first touches. */
	EXPECT_EQ(4608, lround(number_at(under, "refaults_per_second")));
	EXPECT_EQ(4608, lround(number_at(under, "low")));
	EXPECT_EQ(4608, lround(number_at(under, "high")));
	EXPECT_EQ(4608, lround(number_at(under, "with_read_ahead")));
	EXPECT_EQ(5120, lround(number_at(under, "worst.refaults_per_second")));
	EXPECT_SAYS(
		"limit of 32.0 MiB, 100% of the 32.0 MiB that it had: with swap, no page that was seen would refault",
		json_string_value(
			json_at(tape_json(&self->tape, "--limit 100%"),
				"limit.sentence")));
	EXPECT_SAYS(
		"  16.0 MiB      ~4.6k      4.6k to 4.7k        ~5.1k  ####",
		tape_report(&self->tape, "--curve").out);
}

TEST_F(curve, has_no_high_end_below_what_one_tick_touches)
{
	tape_begin(&self->tape);
	tape_loop(&self->tape, 20, 0, PAGES(8));
	EXPECT_TRUE(json_is_null(json_at(tape_json(&self->tape, "--limit 7M"),
					 "limit.with_swap.high")));
	EXPECT_TRUE(json_is_number(json_at(tape_json(&self->tape, "--limit 8M"),
					   "limit.with_swap.high")));
	EXPECT_SAYS("0 or more", tape_report(&self->tape, "--curve").out);
}

TEST_F(curve, without_swap_anonymous_and_shared_memory_are_a_floor)
{
	tape_begin(&self->tape);
	tape_map(&self->tape, "/data", 7, 0, PAGES(100), PAGES(16));
	tape_map(&self->tape, "/dev/shm/pool", 8, 0, PAGES(200), PAGES(4));
	tape_reside(&self->tape, 0, PAGES(60));
	tape_reside(&self->tape, PAGES(200), PAGES(4));
	circle(&self->tape, 80, PAGES(100), 16);
	EXPECT_EQ(16 * MIB, knee_of(&self->tape, "with_swap"));
	EXPECT_EQ(80 * MIB, knee_of(&self->tape, "without_swap"));
	EXPECT_TRUE(json_is_null(json_at(tape_json(&self->tape, "--limit 63M"),
					 "limit.without_swap")));
	EXPECT_SAYS("killed", tape_report(&self->tape, "--limit 63M").out);
}

/* The second maps it elsewhere, off a word's boundary, and by its path alone. */
TEST_F(curve, a_file_that_two_processes_map_counts_once)
{
	struct tape *tape = &self->tape;

	tape->has_second = true;
	tape->shift = 6;
	tape_begin(tape);
	tape_map(tape, "/data", 7, 5, 0, PAGES(16));
	tape->process = 1;
	tape_map(tape, "/data", 0, 5, 1001, PAGES(16));
	for (unsigned int round = 0; round < 10; round++) {
		tape->process = round % 2;
		circle(tape, 8, tape->process ? 1001 : 0, 16);
	}
	EXPECT_EQ(16 * MIB, knee_of(tape, "without_swap"));
}

TEST_F(curve, a_page_that_is_both_read_and_mapped_counts_once)
{
	struct tape *tape = &self->tape;

	tape->sees_cache = true;
	tape_begin(tape);
	tape_map(tape, "/data", 7, 0, 77, PAGES(16));
	for (unsigned int round = 0; round < 5; round++) {
		circle(tape, 8, 77, 16);
		for (unsigned int i = 0; i < 16; i++) {
			tape_read(tape, i * PART, PART);
			tape_tick(tape);
		}
	}
	EXPECT_EQ(32 * MIB, knee_of(tape, "without_swap"));
}

TEST_F(curve, read_ahead_adds_the_share_of_a_file_that_fits)
{
	struct tape *tape = &self->tape;
	json_t *half;

	tape->sees_cache = true;
	tape_begin(tape);
	for (unsigned int i = 0; i < 160; i++) {
		tape_read(tape, i % 16 * PART, PART);
		tape_tick(tape);
	}
	half = json_at(tape_json(tape, "--limit 50%"), "limit.without_swap");
	EXPECT_LT(0, number_at(half, "refaults_per_second"));
	EXPECT_EQ(lround(1.5 * number_at(half, "refaults_per_second")),
		  lround(number_at(half, "with_read_ahead")));
}

TEST_F(curve, two_objects_of_shared_memory_count_apart)
{
	struct tape *tape = &self->tape;

	tape_begin(tape);
	tape_map(tape, "/dev/zero (deleted)", 7, 0, 0, PAGES(16));
	tape_map(tape, "/dev/zero (deleted)", 8, 0, PAGES(16), PAGES(16));
	circle(tape, 160, 0, 32);
	EXPECT_EQ(32 * MIB, knee_of(tape, "with_swap"));
}

TEST_F(curve, an_address_that_was_freed_comes_back_as_a_new_page)
{
	struct tape *tape = &self->tape;

	tape_begin(tape);
	tape_reside(tape, PAGES(100), 1);
	for (unsigned int tick = 0; tick < 160; tick++) {
		tape_free(tape, 0, PAGES(32));
		circle(tape, 1, 0, 32);
	}
	EXPECT_EQ(0, lround(number_at(tape_json(tape, "--limit 1M"),
				      "limit.with_swap.refaults_per_second")));
}

TEST_F(curve, a_process_that_has_ended_takes_no_more_room)
{
	struct tape *tape = &self->tape;

	tape->has_second = true;
	tape_begin(tape);
	tape_touch(tape, 0, PAGES(8));
	tape->process = 1;
	tape_loop(tape, 1, 0, PAGES(16));
	tape_exit(tape);
	tape_tick(tape);
	tape->process = 0;
	tape_loop(tape, 1, PAGES(8), PAGES(16));
	tape_loop(tape, 1, 0, PAGES(8));
	EXPECT_EQ(24 * MIB, knee_of(tape, "with_swap"));
}

TEST_F(curve, the_worst_stretch_shows_what_the_run_hides)
{
	struct tape *tape = &self->tape;
	json_t *curve;

	tape->period_ns = SECOND;
	tape_begin(tape);
	circle(tape, 16, 0, 16);
	tape_loop(tape, 584, 0, 1);
	curve = json_at(tape_json(tape, "--curve"), "curve.with_swap");
	/* 4096 refaults are 7 a second over the run, and 68 in their minute. */
	EXPECT_GT(MIB, integer_at(curve, "knee_bytes"));
	EXPECT_BETWEEN(15 * MIB, 16 * MIB,
		       integer_at(curve, "worst_knee_bytes"));
}

TEST_F(curve, a_longer_window_stands_in_for_one_that_is_lost_or_thinner)
{
	struct tape *tape = &self->tape;
	json_t *root;

	tape_begin(tape);
	circle(tape, 41, 0, 32);
	tape->loses_ranges = true;
	circle(tape, 2, 0, 32);
	tape->loses_ranges = false;
	tape->shift = 2;
	circle(tape, 7, 0, 32);
	tape->shift = 0;
	circle(tape, 110, 0, 32);
	root = tape_json(tape, "--limit 16M");
	EXPECT_EQ(1U, integer_at(root, "curve.sampling"));
	EXPECT_EQ(4608, lround(number_at(root, "limit.with_swap.low")));
	EXPECT_EQ(4608, lround(number_at(root, "limit.with_swap.high")));
}

TEST_F(curve, a_thinned_recording_still_has_its_knee)
{
	self->tape.thinning = 6;
	tape_begin(&self->tape);
	circle(&self->tape, 640, 0, 32);
	EXPECT_EQ(32 * MIB, integer_at(tape_json(&self->tape, "--curve"),
				       "curve.with_swap.safe_bytes"));
}

TEST_F(curve, missed_accesses_take_the_high_end_away)
{
	tape_begin(&self->tape);
	circle(&self->tape, 40, 0, 8);
	self->tape.flags = WSET_SAMPLE_DISTURBED;
	circle(&self->tape, 1, 0, 8);
	EXPECT_TRUE(json_is_null(json_at(tape_json(&self->tape, "--limit 1G"),
					 "limit.with_swap.high")));
	EXPECT_SAYS("May be low", tape_report(&self->tape, "--curve").out);
}

TEST_F(curve, a_limit_is_taken_as_people_type_it)
{
	static const char *const good[] = { "512M",	 "512m",    "512Mi",
					    "512MiB",	 "512mb",   "0.5G",
					    "536870912", "524288k", "50\t%" };
	static const char *const bad[] = { "",	   "M", "512X", "512Mii",
					   "-1G",  "0", "512",	"0%",
					   "101%", "%", "1,5G", "nan",
					   "1e30G" };

	tape_begin(&self->tape);
	tape_loop(&self->tape, 1, 0, PAGES(1024));
	for (size_t i = 0; i < G_N_ELEMENTS(good); i++)
		EXPECT_EQ(512 * MIB,
			  integer_at(tape_json(&self->tape,
					       text_of("--limit=%s", good[i])),
				     "limit.limit_bytes"));
	for (size_t i = 0; i < G_N_ELEMENTS(bad); i++)
		EXPECT_STATUS(2, tape_report(&self->tape,
					     text_of("--limit=%s", bad[i])));
}

TEST_F(curve, diff_has_one_for_each_side)
{
	struct tape larger = { 0 }, empty = { 0 };
	const char *a, *b;
	json_t *root;

	tape_begin(&self->tape);
	circle(&self->tape, 80, 0, 16);
	tape_begin(&larger);
	circle(&larger, 160, 0, 32);
	tape_begin(&empty);
	a = tape_end(&self->tape);
	b = tape_end(&larger);
	root = parse_json(wsetctl("diff --curve --json %s %s", a, b).out);
	EXPECT_EQ(16 * MIB, integer_at(root, "curves.a.with_swap.knee_bytes"));
	EXPECT_EQ(32 * MIB, integer_at(root, "curves.b.with_swap.knee_bytes"));
	EXPECT_SAYS(
		"  19.2 MiB          0            0 to 0      ~4.6k      4.6k to 4.7k\n",
		wsetctl("diff --curve %s %s", a, b).out);
	EXPECT_STATUS(2, wsetctl("diff --curve %s %s", a, tape_end(&empty)));
}

TEST_F(curve, needs_a_window_with_its_pages)
{
	tape_begin(&self->tape);
	EXPECT_STATUS(1, tape_report(&self->tape, "--curve"));
	EXPECT_STATUS(1, tape_report(&self->tape, "--idle --json"));
	EXPECT_SAYS("record for longer",
		    tape_report(&self->tape, "--limit 1G").err);
}

TEST_HARNESS_MAIN
