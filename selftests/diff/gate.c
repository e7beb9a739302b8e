// SPDX-License-Identifier: GPL-2.0
/* wsetctl diff --fail-over and --markdown, on forged recordings. */
#include "fixture.h"

#define PAGES(mib) ((mib)*MIB / PAGE)
#define LIFE(...) HOT(100), .life = { __VA_ARGS__ }
#define GATE(operands) DIFF_JSON("--fail-over 5%% " operands)
#define EXPECT_OUTCOME(expected, operands) \
	EXPECT_TEXT(expected, GATE(operands), "gate.outcome")
#define EXPECT_UNDECIDED(operands, cause, remedy)                       \
	do {                                                            \
		json_t *gate = json_at(GATE(operands), "gate");         \
                                                                        \
		ASSERT_STREQ("undecided", text_at(gate, "outcome"));    \
		EXPECT_SAYS(cause, text_at(gate, "reasons.0.cause"));   \
		EXPECT_SAYS(remedy, text_at(gate, "reasons.0.remedy")); \
	} while (0)

static const char *text_at(json_t *root, const char *path)
{
	return json_string_value(json_at(root, path));
}

TEST_F(diff, each_outcome_has_its_exit_status)
{
	SERIES("a", 200, 201, 202);
	SERIES("tenth", 220, 221, 222);
	SERIES("noisy", 190, 270, 230);
	EXPECT_STATUS(1, DIFF("--fail-over 5%% a tenth"));
	EXPECT_STATUS(1, DIFF("--fail-over 0 --strict a tenth"));
	EXPECT_STATUS(0, DIFF("a tenth"));
	EXPECT_STATUS(0, DIFF("--fail-over 15%% --strict a tenth"));
	EXPECT_STATUS(0, DIFF("--fail-over 5%% --strict tenth a"));
	EXPECT_STATUS(0, DIFF("--fail-over 0 --strict a.2 a.2"));
	EXPECT_STATUS(3, DIFF("--fail-over 10.5%% --strict a tenth"));
	EXPECT_STATUS(0, DIFF("--fail-over 5%% a noisy"));
	EXPECT_STATUS(3, DIFF("--fail-over 5%% --strict a noisy"));
	EXPECT_TRUE(json_is_true(json_at(GATE("a tenth"), "gate.failed")));
	EXPECT_TRUE(json_is_false(json_at(GATE("a noisy"), "gate.failed")));
	EXPECT_EQ(4, integer_at(GATE("a tenth"), "gate.judged"));
	EXPECT_UNDECIDED("a noisy", "margin", "--repeat 5");
}

TEST_F(diff, a_hot_set_that_grows_after_a_start_up_fails)
{
	FORGE("a", LIFE(30, PAGES(14), PAGES(8)), .ticks = 100);
	FORGE("b", LIFE(30, PAGES(70), PAGES(64)), .ticks = 100);
	EXPECT_OUTCOME("failed", "a b");
	EXPECT_TEXT("larger", GATE("a b"), "levels.0.verdict");
	EXPECT_TEXT("phase", GATE("a b"), "levels.0.basis");
	EXPECT_OUTCOME("passed", "b a");
}

TEST_F(diff, a_start_up_that_sets_the_total_hides_no_growth)
{
	/* Its windows are smaller than the loop's, or larger; it is short, or long. */
	static const unsigned int cases[][3] = {
		{ 40, 40, 100 },   { 40, 40, 2000 }, { 4, 4, 500 },
		{ 160, 160, 100 }, { 30, 70, 100 },  { 70, 30, 2000 },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		const unsigned int *ticks = cases[i], filled = PAGES(ticks[2]);
		json_t *root;

		FORGE("a", LIFE(ticks[0], filled, 1900), .ticks = 200);
		FORGE("same", LIFE(ticks[1], filled, 1900), .ticks = 200);
		FORGE("b", LIFE(ticks[1], filled, 2100), .ticks = 200);
		root = GATE("a b");
		EXPECT_TEXT("failed", root, "gate.outcome");
		EXPECT_EQ(2000 * PAGE, integer_at(root, "levels.0.gate.a"));
		EXPECT_EQ(2200 * PAGE, integer_at(root, "levels.0.gate.b"));
		EXPECT_STATUS(0, DIFF("--fail-over 5%% a same"));
		if (ticks[0] == ticks[1])
			EXPECT_OUTCOME("passed", "a same");
	}
}

TEST_F(diff, a_phase_that_only_got_longer_is_undecided)
{
	FORGE("a", LIFE(10, 5000, 5000), .ticks = 200);
	FORGE("b", LIFE(180, 5000, 5000), .ticks = 200);
	EXPECT_UNDECIDED("b a", "lengths of phases", "equal work");
}

TEST_F(diff, an_exact_total_is_evidence_from_one_short_run)
{
	FORGE("a", HOT(160), .ticks = 2);
	FORGE("b", HOT(450), .ticks = 3);
	FORGE("near", HOT(174), .ticks = 2);
	EXPECT_OUTCOME("failed", "a b");
	EXPECT_TEXT("larger", GATE("a b"), "levels.1.verdict");
	EXPECT_TEXT("exact", GATE("a b"), "levels.1.basis");
	EXPECT_OUTCOME("passed", "b a");
	EXPECT_UNDECIDED("a near", "+8.8%", "--repeat 5");
}

TEST_F(diff, a_run_that_did_not_finish_passes_nothing)
{
	FORGE("whole", HOT(200));
	FORGE("cut", HOT(100), .cut_short = true);
	FORGE("crashed", HOT(100), .status = 139);
	FORGE("cut_but_large", HOT(400), .cut_short = true);
	EXPECT_UNDECIDED("whole cut", "cut was cut short", "again");
	EXPECT_UNDECIDED("cut whole", "cut was cut short", "again");
	EXPECT_UNDECIDED("whole crashed", "status 139", "same work");
	EXPECT_UNDECIDED("crashed whole", "with 139", "same work");
	EXPECT_OUTCOME("failed", "whole cut_but_large");
}

TEST_F(diff, a_figure_that_may_be_low_is_evidence_one_way)
{
	FORGE("small", HOT(100));
	FORGE("large", HOT(400));
	FORGE("low", HOT(200), .flags = WSET_SAMPLE_DISTURBED);
	EXPECT_UNDECIDED("large low", "B may be low", "wsetctl report");
	EXPECT_UNDECIDED("low large", "A may be low", "wsetctl report");
	EXPECT_OUTCOME("failed", "small low");
	EXPECT_OUTCOME("passed", "low small");
}

TEST_F(diff, estimates_decide_only_where_they_lie_apart)
{
	FORGE("a", HOT(200), .doubt = 30);
	FORGE("b", HOT(240), .doubt = 30);
	FORGE("far", HOT(400), .doubt = 30);
	EXPECT_UNDECIDED("a b", "A lies from 680 KiB to 920 KiB", "exact");
	EXPECT_OUTCOME("failed", "a far");
	EXPECT_OUTCOME("passed", "far a");
}

TEST_F(diff, recordings_of_unequal_length_are_evidence_one_way)
{
	FORGE("brief", LIFE(0, 0, 9000, 20), .attached = true, .ticks = 32);
	FORGE("long", LIFE(0, 0, 9000, 20), .attached = true, .ticks = 96);
	EXPECT_UNDECIDED("brief long", "longer than A", "--duration");
	EXPECT_UNDECIDED("long brief", "for 640 ms", "--duration");
}

TEST_F(diff, the_page_cache_counts)
{
	FORGE("a", HOT(100), .files = { { "/table", 200 } });
	FORGE("b", HOT(100), .files = { { "/table", 400 } });
	FORGE("blind", HOT(100));
	EXPECT_OUTCOME("failed", "a b");
	EXPECT_TRUE(json_is_true(
		json_at(GATE("a b"), "pages_and_cache.0.fails_gate")));
	EXPECT_TRUE(json_is_false(json_at(GATE("a b"), "levels.0.fails_gate")));
	EXPECT_OUTCOME("passed", "b a");
	EXPECT_UNDECIDED("a blind", "blind does not", "same way");
	EXPECT_SAYS("not counting the page cache",
		    DIFF("--json --fail-over 5 blind blind").out);
}

/* Each loops over 8000 pages, of which a short window reaches a few. */
TEST_F(diff, speed_alone_does_not_fail_the_gate)
{
	FORGE("slow", LIFE(0, 0, 8000, 500), .ticks = 256);
	FORGE("fast", LIFE(0, 0, 8000, 1000), .ticks = 128);
	FORGE("fast_and_fat", LIFE(0, 0, 8000, 4000), .ticks = 128);
	FORGE("fast_and_wide", LIFE(0, 0, 8800, 1000), .ticks = 128);
	EXPECT_OUTCOME("passed", "slow fast");
	EXPECT_TEXT("larger", DIFF_JSON("slow fast"), "levels.0.verdict");
	EXPECT_SAYS("B ran faster", DIFF("slow fast").out);
	EXPECT_OUTCOME("failed", "slow fast_and_fat");
	EXPECT_OUTCOME("failed", "slow fast_and_wide");
}

TEST_F(diff, slowness_hides_no_growth)
{
	FORGE("a", LIFE(2, 90000, 8000, 100), .ticks = 40);
	FORGE("slow_and_fat", LIFE(4, 90000, 16000, 100), .ticks = 80);
	FORGE("saturated", LIFE(2, 90000, 2000), .ticks = 40);
	FORGE("only_slow", LIFE(4, 90000, 2000), .ticks = 80);
	EXPECT_UNDECIDED("a slow_and_fat", "speed", "equal work");
	EXPECT_OUTCOME("passed", "saturated only_slow");
}

TEST_F(diff, a_long_run_does_not_pass_on_its_total_alone)
{
	FORGE("a", HOT(100), .flags = WSET_SAMPLE_STRETCHED);
	EXPECT_UNDECIDED("a a", "too few windows", "--exact");
}

TEST_F(diff, speed_is_no_excuse_in_a_window_that_reaches_everything)
{
	FORGE("slow", LIFE(20, 50000, 2000), .ticks = 200);
	FORGE("fast", LIFE(10, 50000, 2200), .ticks = 100);
	EXPECT_OUTCOME("failed", "slow fast");
}

TEST_F(diff, speed_is_no_excuse_in_manual_windows)
{
	FORGE("slow", HOT(50), .manual = true, .period_ms = 40, .late = 350);
	FORGE("fast", HOT(100), .manual = true, .period_ms = 20, .late = 300);
	EXPECT_STATUS(1, DIFF("--fail-over 5%% slow fast"));
	EXPECT_TEXT("time per tick", DIFF_JSON("slow fast"), "times.2.name");
	EXPECT_TEXT("smaller", DIFF_JSON("slow fast"), "times.2.verdict");
}

TEST_F(diff, an_unknown_speed_excuses_what_longer_windows_held)
{
	unsigned int bursts[32] = { 0 };

	for (size_t i = 0; i < G_N_ELEMENTS(bursts); i += 4)
		bursts[i] = 100;
	FORGE("slow", HOT(100), .attached = true, .extra = bursts);
	FORGE("fast", HOT(200), .attached = true);
	FORGE("fat", HOT(240), .attached = true);
	EXPECT_TEXT("larger", DIFF_JSON("slow fast"), "levels.0.verdict");
	EXPECT_STATUS(0, DIFF("--fail-over 5%% slow fast"));
	EXPECT_STATUS(1, DIFF("--fail-over 5%% slow fat"));
}

TEST_F(diff, what_both_runs_do_alike_is_not_noise)
{
	unsigned int work[32];

	for (size_t i = 0; i < G_N_ELEMENTS(work); i++)
		work[i] = i * i * 37 % 300;
	FORGE("a", HOT(100), .manual = true, .extra = work, .late = 350);
	FORGE("b", HOT(140), .manual = true, .extra = work, .late = 310);
	EXPECT_OUTCOME("passed", "a a");
	EXPECT_OUTCOME("failed", "a b");
}

TEST_F(diff, markdown_has_the_outcome_the_levels_and_who_grew)
{
	struct invocation comment;

	FORGE("a", HOT(128), .with_stacks = true);
	FORGE("b", HOT(256), .with_stacks = true);
	comment = DIFF("--markdown --fail-over 5%% a b");
	EXPECT_EQ(1, comment.status);
	EXPECT_TRUE(g_str_has_prefix(
		comment.out, "### Working set: gate failed\n\nGate failed"));
	EXPECT_SAYS(
		"\n| total, in pages | 512 KiB | 1.00 MiB | +100.0% | larger | **failed** |\n",
		comment.out);
	EXPECT_SAYS(
		"\n| ` work < main  program.c:10  in program ` | +512 KiB |\n",
		comment.out);
	EXPECT_LT(strlen(comment.out), 2000U);
	EXPECT_SAYS("| larger |\n", DIFF("--markdown a b").out);
}

TEST_F(diff, names_stay_text_in_markdown)
{
	const char *comment;

	FORGE("a", .with_stacks = true, .command = "x`\n# @all",
	      .owners = { { "a|b`<img>", 1, 400, 10 } });
	FORGE("<b>@all", .with_stacks = true, .cut_short = true,
	      .owners = { { "a|b`<img>", 1, 400, 10 } });
	FORGE("b", .with_stacks = true,
	      .owners = { { "a|b`<img>", 1, 400, 300 } });
	comment = DIFF("--markdown a b").out;
	EXPECT_SAYS("| ` a\\174b\\140<img> < main", comment);
	EXPECT_SAYS("` x\\140\\012# @all `", comment);
	EXPECT_SAYS("\n` <b>@all ` was cut short.",
		    DIFF("--markdown --fail-over 5 a <b>@all").out);
}

TEST_HARNESS_MAIN
