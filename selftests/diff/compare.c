// SPDX-License-Identifier: GPL-2.0
/* wsetctl diff, on forged recordings. */
#include "fixture.h"

TEST_F(diff, the_noise_column)
{
	static const struct {
		unsigned int ticks, differences[9];
		const char *column;
	} cases[] = {
		{ 8, { 0, 1, 0, 0, 1, 1, 0, 1 }, "± 37.8% ▁█▁▁██▁█" },
		{ 8, { 0, 1, 0, 0, 0, 0, 0, 0 }, "±100.0% ▁█▁▁▁▁▁▁" },
		{ 8, { 0, 0, 0, 0, 1, 1, 1, 0 }, "± 48.8% ▁▁▁▁███▁" },
		{ 9, { 0, 1, 2, 3, 4, 5, 6, 10, 99 }, "± 29.0% ▁▁▂▃▃▄▅█" },
		{ 3, { 5, 5, 5 }, "±  0.0% ▁▁▁     " },
		{ 8, { 0 }, "                " },
		{ 1, { 5 }, "                " },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		const char *expected = text_of(" %s  20 ms\n", cases[i].column);
		unsigned int in_a[9] = { 0 }, in_b[9] = { 0 };

		/* The differences are absolute, so the sides take turns. */
		for (size_t tick = 0; tick < cases[i].ticks; tick++)
			(tick % 2 ? in_a : in_b)[tick] =
				cases[i].differences[tick];
		FORGE("a", HOT(50), .ticks = cases[i].ticks, .extra = in_a);
		FORGE("b", HOT(50), .ticks = cases[i].ticks, .extra = in_b);
		EXPECT_SAYS(expected, DIFF("--hist a b").out);
	}
}

TEST_F(diff, stacks_pair_by_name_across_a_rebuild)
{
	json_t *document;

	FORGE("a", .with_stacks = true,
	      .owners = { { "cache", 10, 400, 100 },
			  { "cache", 14, 100, 50 },
			  { "gone", 20, 50, 30 },
			  { "steady", 30, 20, 20 } });
	FORGE("b", .with_stacks = true, .address = 7 * GIB,
	      .owners = { { "steady", 77, 20, 20 },
			  { "new", 5, 10, 10 },
			  { "cache", 55, 500, 250 } });
	document = DIFF_JSON("a b");
	ASSERT_EQ(4, count_at(document, "stacks"));
	EXPECT_TEXT("main;cache", document, "stacks.0.name");
	EXPECT_TEXT("larger", document, "stacks.0.verdict");
	EXPECT_TEXT("samples", document, "stacks.0.basis");
	EXPECT_EQ(100 * PAGE, integer_at(document, "stacks.0.difference"));
	EXPECT_EQ(75, integer_at(document, "stacks.0.share_percent"));
	EXPECT_TEXT("only in A", document, "stacks.1.verdict");
	EXPECT_TRUE(number_at(document, "stacks.1.difference") == -30.0 * PAGE);
	EXPECT_TEXT("only in B", document, "stacks.2.verdict");
	EXPECT_TEXT("within noise", document, "stacks.3.verdict");
	EXPECT_TEXT("[heap]", document, "maps.0.name");
	EXPECT_EQ(80 * PAGE, integer_at(document, "maps.0.difference"));
	EXPECT_SAYS("cache < main  program.c:10-14  in program\n",
		    DIFF("--verbose a b").out);
	EXPECT_SAYS("samples alone", DIFF("a b").out);
}

TEST_F(diff, repeats_show_what_one_run_cannot)
{
	SERIES("a", 100, 120, 110);
	SERIES("b", 125, 105, 115);
	EXPECT_TEXT("within noise", DIFF_JSON("a b"), "levels.0.verdict");
	EXPECT_TEXT("runs", DIFF_JSON("a b"), "levels.0.basis");
	EXPECT_EQ(5 * PAGE,
		  integer_at(DIFF_JSON("a b"), "levels.0.difference"));
	EXPECT_TEXT("smaller", DIFF_JSON("a.2 b.2"), "levels.0.verdict");
	EXPECT_TEXT("too few samples", DIFF_JSON("a.2 b.2"),
		    "levels.2.verdict");
}

TEST_F(diff, ways_to_name_several_recordings)
{
	static const struct {
		const char *operands;
		size_t a, b;
	} cases[] = {
		{ "a b", 3, 3 },
		{ "a a", 3, 3 },
		{ "a a.2", 1, 1 },
		{ "a a.2 a.3 b b.2 b.3", 3, 3 },
		{ "a a.2 vs b.3", 2, 1 },
		{ "a.2,a.3 b", 2, 3 },
		{ "a.2 a.2 VS b.2", 1, 1 },
	};

	SERIES("a", 100, 101, 102);
	SERIES("b", 100, 101, 102);
	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		json_t *document = DIFF_JSON("%s", cases[i].operands);

		EXPECT_EQ(cases[i].a, count_at(document, "a"));
		EXPECT_EQ(cases[i].b, count_at(document, "b"));
	}
	FORGE("b.3", HOT(1));
	EXPECT_EQ(2, count_at(DIFF_JSON("a b"), "b"));
	EXPECT_SAYS("b.3 is missing", DIFF("--json a b").out);
}

TEST_F(diff, levels_pair_by_the_length_of_their_windows)
{
	json_t *document;

	FORGE("a", HOT(100));
	FORGE("b", HOT(150), .period_ms = 40, .step = 1, .ticks = 16);
	document = DIFF_JSON("a b");
	EXPECT_TEXT("only in A", document, "levels.0.verdict");
	EXPECT_TEXT("only in B", document, "levels.1.verdict");
	EXPECT_TEXT("80 ms", document, "levels.2.name");
	EXPECT_TEXT("larger", document, "levels.2.verdict");
	EXPECT_SAYS("a period of 40 ms and step 1",
		    json_string_value(json_at(document, "notes.0")));
	EXPECT_TEXT("per window of 80 ms", document, "window");
	EXPECT_STATUS(2, DIFF("--level 0 a b"));
	FORGE("manual", HOT(100), .manual = true, .step = 4, .ticks = 8);
	EXPECT_TEXT("over the whole run", DIFF_JSON("a manual"), "window");
}

TEST_F(diff, unlike_line_figures_compare_where_they_lie_apart)
{
	FORGE("plain", HOT(100));
	FORGE("sparse", HOT(100), .hinted_lines = 8);
	FORGE("dense", HOT(100), .hinted_lines = 16);
	FORGE("tiny", HOT(10), .hinted_lines = 2);
	EXPECT_EQ(0, count_at(DIFF_JSON("plain plain"), "lines"));
	EXPECT_EQ(800 * 64,
		  integer_at(DIFF_JSON("sparse dense"), "lines.0.difference"));
	EXPECT_STATUS(1, DIFF("--fail-over 5%% sparse dense"));
	EXPECT_EQ(0, count_at(DIFF_JSON("sparse plain"), "lines"));
	EXPECT_SAYS("B has no hints", DIFF("--json sparse plain").out);
	EXPECT_STATUS(0, DIFF("--fail-over 5%% sparse plain"));
	EXPECT_TEXT("smaller", DIFF_JSON("plain tiny"), "lines.0.verdict");
	EXPECT_TEXT("lower_bound", DIFF_JSON("plain tiny"), "lines.0.a.kind");
	EXPECT_TEXT("larger", DIFF_JSON("tiny plain"), "lines.0.verdict");
}

TEST_F(diff, what_one_side_lacks_is_explained)
{
	FORGE("full", HOT(100), .with_stacks = true);
	FORGE("plain", HOT(100));
	FORGE("bare", .without_module = true, .with_stacks = true,
	      .owners = { { "work", 10, 300, 0 } });
	EXPECT_SAYS("plain has none. Record both sides with --stacks",
		    DIFF("--json full plain").out);
	EXPECT_EQ(200 * PAGE,
		  integer_at(DIFF_JSON("bare full"), "allocated.0.difference"));
	EXPECT_STATUS(2, DIFF("--fail-over 5%% full bare"));
}

TEST_F(diff, names_cannot_steer_a_terminal)
{
	FORGE("a", .with_stacks = true, .command = "\033[2J",
	      .heap_name = "/\033[2J",
	      .owners = { { "\033[2J\xff", 1, 100, 10 } });
	FORGE("b", HOT(100), .with_stacks = true);
	EXPECT_SAYS("\\033[2J", DIFF("a b").out);
	EXPECT_EQ(NULL, strchr(DIFF("a b").out, '\033'));
	EXPECT_TEXT("main;_[2J\ufffd", DIFF_JSON("a b"), "stacks.1.name");
}

TEST_F(diff, bad_command_lines)
{
	static const char *const cases[][2] = {
		{ "a", "two sides" },
		{ "a b c", "two sides" },
		{ "a vs", "two sides" },
		{ "vs a b", "two sides" },
		{ "a absent", "absent" },
		{ "--fail-over -1 a b", "percentage" },
		{ "--fail-over 5x a b", "percentage" },
		{ "--fail-over nan a b", "percentage" },
		{ "--strict a b", "--fail-over" },
		{ "--markdown --json a b", "--markdown" },
		{ "--html b a b", "overwrite" },
		{ "--html absent/page a b", "--html" },
	};

	FORGE("a", HOT(1));
	FORGE("b", HOT(1));
	FORGE("c", HOT(1));
	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		struct invocation refused = DIFF("%s", cases[i][0]);

		EXPECT_EQ(2, refused.status);
		EXPECT_SAYS(cases[i][1], refused.err);
	}
}

TEST_F(diff, the_page_cache_is_compared_by_level_and_by_file)
{
	json_t *root;

	FORGE("a", HOT(100),
	      .files = { { "/old/table", 200 },
			 { "/x/same", 10 },
			 { "/y/same", 20 } });
	FORGE("b", HOT(100),
	      .files = { { "/new/table", 456 },
			 { "/x/same", 10 },
			 { "/y/same", 10 } });
	root = DIFF_JSON("a b");
	EXPECT_EQ(100 * PAGE, integer_at(root, "levels.0.b.mean"));
	EXPECT_EQ(476 * PAGE, integer_at(root, "cache.0.b.mean"));
	EXPECT_EQ(330 * PAGE, integer_at(root, "pages_and_cache.0.a.mean"));
	EXPECT_TEXT("larger", root, "pages_and_cache.0.verdict");
	ASSERT_EQ(3U, count_at(root, "files"));
	EXPECT_EQ(MIB, integer_at(root, "files.0.difference"));
	EXPECT_TEXT("/y/same", root, "files.1.name");
	EXPECT_TEXT("smaller", root, "files.1.verdict");
	EXPECT_SAYS(" +1.00 MiB  the page cache of table\n", DIFF("a b").out);
}

TEST_F(diff, a_page_cache_that_is_not_seen_is_not_zero)
{
	json_t *root;

	FORGE("seen", HOT(100), .files = { { "/table", 200 } });
	FORGE("blind", HOT(100), .unseen = WSET_UNSEEN_READS);
	root = DIFF_JSON("seen blind");
	EXPECT_EQ(0U, count_at(root, "cache") +
			      count_at(root, "pages_and_cache") +
			      count_at(root, "files"));
	EXPECT_TEXT("within noise", root, "levels.0.verdict");
	EXPECT_SAYS(
		"The page cache is not compared, since blind does not see it",
		DIFF("seen blind").out);
	EXPECT_SAYS("The page cache is not compared", DIFF("blind blind").out);
}

TEST_HARNESS_MAIN
