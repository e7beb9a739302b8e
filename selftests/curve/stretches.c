// SPDX-License-Identifier: GPL-2.0
/* --from, --to, --steady and --window, on runs whose phases are known. */
#include "kselftest_harness.h"
#include "tape.h"

#define TOTAL "targets.0.levels.7.pages."

/* 8 MiB for 3 s, another 64 MiB for 6 s, and a teardown. */
static void two_phases(struct tape *tape)
{
	tape_begin(tape);
	tape_loop(tape, 30, 0, PAGES(8));
	tape_loop(tape, 60, PAGES(8), PAGES(64));
	tape_free(tape, 0, PAGES(72));
	tape_loop(tape, 3, 0, 1);
}

TEST(phases_are_listed_with_their_sizes)
{
	struct tape tape = { 0 };
	json_t *phases;

	two_phases(&tape);
	phases = json_at(tape_json(&tape, "--level 0"), "phases");
	ASSERT_EQ(2U, json_array_size(phases));
	EXPECT_EQ(8 * MIB, integer_at(phases, "0.bytes"));
	EXPECT_EQ(64 * MIB, integer_at(phases, "1.bytes"));
	EXPECT_SAYS("8.00 MiB from 0", tape_report(&tape, "").out);
}

TEST(the_summary_is_of_the_longest_phase)
{
	struct tape tape = { 0 };

	two_phases(&tape);
	EXPECT_SAYS("Needs:  64.0 MiB in", tape_report(&tape, "").out);
	EXPECT_SAYS("steady phase, from 3.", tape_report(&tape, "").out);
	EXPECT_SAYS("Needs:  8.00 MiB in", tape_report(&tape, "--to 3s").out);
}

TEST(a_short_busy_phase_is_not_hidden)
{
	struct tape tape = { 0 };

	tape_begin(&tape);
	tape_loop(&tape, 20, 0, PAGES(64));
	tape_loop(&tape, 80, 0, PAGES(8));
	EXPECT_SAYS(
		"Needs:  8.00 MiB in a typical window of 1.6 s; 64.0 MiB in the busiest",
		tape_report(&tape, "").out);
}

TEST(the_steady_phase_has_a_total_of_its_own)
{
	struct tape tape = { 0 };
	json_t *report;

	two_phases(&tape);
	report = tape_json(&tape, "--steady --maps --level total");
	EXPECT_EQ(PAGES(64), integer_at(report, TOTAL "last"));
	EXPECT_STREQ("exact", json_string_value(json_at(report, TOTAL "kind")));
	EXPECT_EQ(PAGES(64),
		  integer_at(report, "targets.0.levels.0.pages.median"));
	EXPECT_BETWEEN(5500 * MSEC, 6 * SECOND,
		       integer_at(report, "stretch.end_ns") -
			       integer_at(report, "stretch.start_ns"));
	EXPECT_SAYS("longest steady phase", tape_report(&tape, "--steady").out);
}

TEST(a_noisy_loop_is_one_phase)
{
	struct tape tape = { 0 };

	srandom(1);
	tape_begin(&tape);
	for (int i = 0; i < 200; i++)
		tape_loop(&tape, 1, 0, PAGES(7) + random() % PAGES(2));
	EXPECT_EQ(1U, json_array_size(json_at(tape_json(&tape, "--level 6"),
					      "phases")));
}

/* Tick N touches the N-th MiB, so a stretch has as many as it has ticks. */
TEST(a_stretch_has_just_its_own_pages)
{
	struct tape tape = { 0 };

	tape_begin(&tape);
	for (int i = 0; i < 80; i++)
		tape_loop(&tape, 1, PAGES(i), PAGES(1));
	for (int from = 0; from < 80; from += 13) {
		int to = MIN(from + 37, 80);
		json_t *report =
			tape_json(&tape, text_of("--from %dms --to %dms",
						 100 * from, 100 * to));

		EXPECT_EQ(PAGES(to - from), integer_at(report, TOTAL "last"));
		EXPECT_EQ(PAGES(to - from), integer_at(report, TOTAL "low"));
	}
}

TEST(the_total_of_sampled_windows_is_only_enclosed)
{
	struct tape tape = { .shift = 4 };
	json_t *report;

	two_phases(&tape);
	report = tape_json(&tape, "--from 4s --to 8s");
	EXPECT_GE(PAGES(64), integer_at(report, TOTAL "low"));
	EXPECT_LE(PAGES(64), integer_at(report, TOTAL "high"));
	EXPECT_STREQ("estimate",
		     json_string_value(json_at(report, TOTAL "kind")));
}

TEST(the_curve_and_idle_ages_follow)
{
	struct tape tape = { 0 };
	json_t *report;

	two_phases(&tape);
	report = tape_json(&tape, "--to 2.5s --curve --idle");
	EXPECT_BETWEEN(8 * MIB, 9 * MIB,
		       integer_at(report, "curve.with_swap.knee_bytes"));
	EXPECT_EQ(8 * MIB, integer_at(report, "idle.bytes.0"));
}

TEST(a_window_is_chosen_by_its_length)
{
	struct tape tape = { 0 };

	two_phases(&tape);
	EXPECT_SAYS("level 2 (1.6 s)", tape_report(&tape, "--window 2s").out);
	EXPECT_SAYS("level 0 (100 ms)", tape_report(&tape, "--window 1ms").out);
}

/* B needs more to start, and the same from then on. */
TEST(a_diff_compares_the_stretches)
{
	struct tape a = { 0 }, b = { 0 };
	const char *files;

	two_phases(&a);
	tape_begin(&b);
	tape_loop(&b, 30, 0, PAGES(32));
	tape_loop(&b, 60, PAGES(8), PAGES(64));
	files = text_of("%s %s", tape_end(&a), tape_end(&b));
	EXPECT_STATUS(1, wsetctl("diff --fail-over 5%% --to 3s %s", files));
	EXPECT_STATUS(0, wsetctl("diff --fail-over 5%% --strict --steady %s",
				 files));
}

TEST(what_chooses_nothing_is_refused)
{
	struct tape tape = { 0 };

	two_phases(&tape);
	EXPECT_SAYS("no whole window", tape_report(&tape, "--from 1h").err);
	EXPECT_SAYS("later than --from",
		    tape_report(&tape, "--from 2s --to 1s").err);
	EXPECT_SAYS("finds a stretch",
		    tape_report(&tape, "--steady --to 1s").err);
	EXPECT_STATUS(2, tape_report(&tape, "--window 1s --level 2"));
}

/* 4 MiB are hot and 8 cold; every other window of 1.6 s scans 48 more. */
static void periodic_job(struct tape *tape)
{
	tape->has_live = true;
	tape_begin(tape);
	tape_reside(tape, 0, PAGES(60));
	for (int i = 0; i < 3; i++) {
		tape_loop(tape, 1, 0, PAGES(52));
		tape_loop(tape, 31, 0, PAGES(4));
	}
}

TEST(a_periodic_job_is_needed_and_not_cold)
{
	struct tape tape = { 0 };
	const char *text;

	periodic_job(&tape);
	text = tape_report(&tape, "--from 0").out;
	EXPECT_SAYS("Needs:  52.0 MiB in a typical window of 1.6 s.\n"
		    "Holds:  60.0 MiB resident.\nCold:   8.00 MiB",
		    text);
	EXPECT_SAYS("Those are means, and some windows", text);
	/* The table's live and cold: last, median, peak; last, median. */
	EXPECT_SAYS("4.00 MiB   52.0 MiB   52.0 MiB     56.0 MiB   8.00 MiB",
		    text);
	EXPECT_EQ(PAGES(4), integer_at(tape_json(&tape, ""),
				       "targets.0.levels.2.live.median"));
}

/* Half of the windows come before its 24 MiB of data go cold. */
TEST(what_is_held_and_not_needed_is_cold)
{
	struct tape tape = { .has_live = true };

	tape_begin(&tape);
	tape_loop(&tape, 32, 0, PAGES(8));
	tape_loop(&tape, 16, 0, PAGES(32));
	tape_loop(&tape, 48, 0, PAGES(8));
	EXPECT_SAYS("Holds:  32.0 MiB resident.\nCold:   24.0 MiB",
		    tape_report(&tape, "--from 0").out);
}

TEST(the_total_of_a_stretch_has_cold_memory)
{
	struct tape tape = { 0 };

	periodic_job(&tape);
	EXPECT_SAYS("Holds:  60.0 MiB resident.\nCold:   56.0 MiB",
		    tape_report(&tape, "--from 1s --to 3s --level total").out);
	EXPECT_SAYS("Holds:  60.0 MiB resident.\nCold:   at least 8.00 MiB",
		    tape_report(&tape, "--from 1s --to 5s --level total").out);
}

TEST(without_a_cold_line_whose_says_what_it_is_of)
{
	struct tape tape = { 0 };
	const char *text;

	two_phases(&tape);
	text = tape_report(&tape, "--from 4s --to 8s --level total").out;
	EXPECT_EQ(NULL, strstr(text, "Cold:"));
	EXPECT_SAYS("Whose:  about 8.00 MiB in [anonymous]. That is cold",
		    text);
}

TEST(whose_says_that_shared_pages_count_in_each_process)
{
	struct tape tape = { .has_live = true, .has_second = true };
	const char *whose;

	tape_begin(&tape);
	for (tape.process = 0; tape.process < 2; tape.process++) {
		tape_map(&tape, "/lib/shared.so", 5, 0, PAGES(8), PAGES(16));
		tape_reside(&tape, PAGES(8), PAGES(16));
	}
	tape.process = 0;
	tape_loop(&tape, 64, 0, PAGES(4));
	EXPECT_SAYS("Cold:   16.0 MiB", tape_report(&tape, "").out);
	whose = json_string_value(json_at(tape_json(&tape, ""), "summary.3"));
	EXPECT_SAYS("32.0 MiB in shared.so. Here a shared page counts", whose);
}

TEST(a_window_that_the_run_lacks_is_said_to_be_missing)
{
	struct tape tape = { 0 };

	periodic_job(&tape);
	EXPECT_SAYS("The run has no whole window",
		    tape_report(&tape, "--window 1min").out);
	EXPECT_SAYS("The stretch has no whole window",
		    tape_report(&tape, "--to 3s --window 6s").out);
	EXPECT_EQ(NULL, strstr(tape_report(&tape, "--window 6s").out,
			       "no whole window"));
}

TEST(instructions_are_not_taken_for_time)
{
	struct tape tape = { .tick_instructions = 1000000 };

	two_phases(&tape);
	EXPECT_SAYS("longest steady phase in instructions, from 3.",
		    tape_report(&tape, "").out);
	EXPECT_SAYS("not counts of instructions",
		    tape_report(&tape, "--to 10M").err);
}

TEST_HARNESS_MAIN
