// SPDX-License-Identifier: GPL-2.0
/* What diff begins with, and which part of the runs that is of. */
#include "fixture.h"
#include "lib/symbols/globals.h"

#define WITH_OWNERS .with_stacks = true, .with_live = true
#define REPORT(...) wsetctl_after(enter_directory, "report " __VA_ARGS__)
#define EXPECT_BEGINS(expected, text) \
	EXPECT_STREQ(expected, text_of("%.*s", (int)strlen(expected), text))

static bool fits_a_screen(const char *text)
{
	g_auto(GStrv) lines = g_strsplit(text, "\n", 0);

	for (char **line = lines; *line; line++)
		if (g_utf8_strlen(*line, -1) > 80)
			return false;
	return g_strv_length(lines) <= 24;
}

/* The same 400 KiB is hot in both, and B's archive is 1 MiB larger. */
static void forge_cold_growth(bool with_live)
{
	FORGE("a", .with_stacks = true, .with_live = with_live, .ticks = 64,
	      .owners = { { "index", 10, 100, 100 }, { "archive", 20, 128 } });
	FORGE("b", .with_stacks = true, .with_live = with_live, .ticks = 64,
	      .owners = { { "index", 10, 100, 100 }, { "archive", 20, 384 } });
}

TEST_F(diff, cold_memory_that_grew_comes_first_with_its_owner)
{
	const char *lead =
		"Cold memory grew by 1.00 MiB (+200.0%), mostly in archive.\n";
	json_t *root;

	forge_cold_growth(true);
	EXPECT_BEGINS(lead, DIFF("a b").out);
	EXPECT_BEGINS(lead, DIFF("--all a b").out);
	EXPECT_BEGINS(text_of("### Working set\n\n%s", lead),
		      DIFF("--markdown a b").out);
	EXPECT_SAYS("What it needs is the same", DIFF("a b").out);
	EXPECT_SAYS(" +1.00 MiB  archive < main  program.c:20",
		    DIFF("a b").out);
	EXPECT_BEGINS("Cold memory shrank by 1.00 MiB", DIFF("b a").out);
	EXPECT_BEGINS("Its use of memory is the same", DIFF("a a").out);
	root = DIFF_JSON("a b");
	ASSERT_EQ(1U, count_at(root, "findings"));
	EXPECT_TEXT("cold", root, "findings.0.subject");
	EXPECT_EQ(MIB, integer_at(root, "findings.0.owners.0.difference"));
	EXPECT_STATUS(0, DIFF("--fail-over 5%% --strict a b"));
	EXPECT_SAYS("not what is cold", DIFF("--fail-over 5%% a b").out);
}

/* As in the recordings of the first release, whose windows have no such figure. */
TEST_F(diff, cold_memory_is_known_from_censuses_too)
{
	forge_cold_growth(false);
	EXPECT_SAYS("1.00 MiB (+200.0%), mostly in archive.", DIFF("a b").out);
}

TEST_F(diff, the_larger_of_two_changes_comes_first)
{
	FORGE("a", WITH_OWNERS,
	      .owners = { { "index", 10, 128, 128 }, { "archive", 20, 256 } });
	FORGE("b", WITH_OWNERS,
	      .owners = { { "index", 10, 384, 384 }, { "archive", 20, 128 } });
	EXPECT_BEGINS(
		"What it needs grew by 1.00 MiB (+200.0%), mostly in index.\n"
		"Cold memory shrank by 512 KiB (-50.0%), mostly in archive.\n",
		DIFF("a b").out);
}

TEST_F(diff, a_large_change_that_cannot_be_judged_is_not_hidden)
{
	FORGE("a", HOT(100), .ticks = 2, .doubt = 1);
	FORGE("b", HOT(165), .ticks = 2, .doubt = 1);
	EXPECT_BEGINS("What it touches in all grew by about 260 KiB (+65.0%)",
		      DIFF("a b").out);
	EXPECT_SAYS("noise.", DIFF("a b").out);
}

/* B's archive is larger in two runs of three, and what it needs in every one. */
TEST_F(diff, a_real_change_comes_before_a_somewhat_larger_one_that_may_be_noise)
{
	static const unsigned int archives[] = { 100, 400, 400 };

	for (unsigned int i = 0; i < 3; i++) {
		FORGE(text_of("a%u", i), WITH_OWNERS,
		      .owners = { { "index", 1, 128, 128 },
				  { "archive", 2, 100 } });
		FORGE(text_of("b%u", i), WITH_OWNERS,
		      .owners = { { "index", 1, 256, 256 },
				  { "archive", 2, archives[i] } });
	}
	EXPECT_BEGINS(
		"What it needs grew by 512 KiB (+100.0%), mostly in index.\n"
		"Cold memory grew by 800 KiB (+200.0%), mostly in archive. That may be noise.\n",
		DIFF("a0,a1,a2 b0,b1,b2").out);
}

TEST_F(diff, what_cannot_be_told_from_noise_is_not_called_the_same)
{
	unsigned int bursts[256] = { [0 ... 15] = 300,
				     [64 ... 79] = 300,
				     [128 ... 143] = 300,
				     [192 ... 207] = 300 };

	FORGE("a", HOT(100), .ticks = 256, .extra = bursts);
	EXPECT_BEGINS("Its use of memory is similar, but too noisy to judge.",
		      DIFF("--from 0 --window 320ms a a").out);
	EXPECT_SAYS("+0.0%  too noisy\n",
		    DIFF("--from 0 --window 320ms a a").out);
	EXPECT_TEXT("within noise", DIFF_JSON("--from 0 --window 320ms a a"),
		    "answer.0.verdict");
}

TEST_F(diff, steady_growth_is_not_noise)
{
	unsigned int slow[64], fast[64];

	for (unsigned int tick = 0; tick < 64; tick++) {
		slow[tick] = 3 * tick;
		fast[tick] = 6 * tick;
	}
	FORGE("a", HOT(10), .ticks = 64, .extra = slow);
	FORGE("b", HOT(10), .ticks = 64, .extra = fast);
	EXPECT_TEXT("larger", DIFF_JSON("--from 0 --window 20ms a b"),
		    "answer.0.verdict");
}

/* B needs 400 KiB less, but a burst takes what it touches in all 600 KiB higher. */
TEST_F(diff, what_shrank_does_not_explain_a_growth)
{
	FORGE("a", HOT(200));
	FORGE("b", HOT(100), .late = 250);
	EXPECT_BEGINS("What it touches in all grew by 600 KiB",
		      DIFF("a b").out);
}

TEST_F(diff, a_mean_and_a_sum_of_stacks_say_what_they_are)
{
	FORGE("a", WITH_OWNERS, .hinted_lines = 1,
	      .owners = { { "load", 1, 100, 50 }, { "load", 2, 100, 50 } });
	FORGE("b", WITH_OWNERS, .hinted_lines = 2,
	      .owners = { { "load", 1, 200, 50 }, { "load", 2, 200, 50 } });
	EXPECT_SAYS("\nLines in 20 ms, mean of the whole run\n",
		    DIFF("a b").out);
	EXPECT_SAYS(" +800 KiB  load < main (2 stacks)", DIFF("a b").out);
	EXPECT_SAYS(
		"\"difference\":\"+800 KiB\",\"change\":\"+200.0%\",\"verdict\":\"\"",
		DIFF("--html /dev/stdout a b").out);
}

TEST_F(diff, a_stretch_with_gaps_has_only_the_bound_of_its_run)
{
	FORGE("a", HOT(100), .by_proc = true, .late = 50);
	EXPECT_EQ(150 * PAGE,
		  integer_at(DIFF_JSON("--to 20ms a a"), "levels.1.a.mean"));
	EXPECT_TEXT("bound", DIFF_JSON("--to 20ms a a"), "levels.1.a.kind");
}

TEST_F(diff, it_fits_a_screen_and_keeps_the_gate_and_the_cautions)
{
	const char *name = g_strnfill(200, 'x'), *text;

	FORGE("a", WITH_OWNERS, .command = name,
	      .owners = { { name, 1, 200, 10 },
			  { "b", 2, 100, 10 },
			  { "c", 3, 100, 10 },
			  { "d", 4, 100, 10 } });
	FORGE("b", WITH_OWNERS, .command = name, .status = 3,
	      .owners = { { name, 1, 512, 200 },
			  { "b", 2, 300, 90 },
			  { "c", 3, 300, 90 },
			  { "d", 4, 300, 90 } });
	text = DIFF("--fail-over 5%% a b").out;
	EXPECT_TRUE(fits_a_screen(text)) TH_LOG("%s", text);
	EXPECT_BEGINS("Gate failed", text);
	EXPECT_SAYS("ended with status 3", text);
	EXPECT_SAYS("xxx...\n", text);
	EXPECT_SAYS(name, DIFF("--all a b").out);
}

/* For the first 16 ticks of 256, B touches and reads 256 pages more. */
static void forge_costly_start(void)
{
	unsigned int start[256] = { [0 ... 15] = 256 };

	FORGE("a", WITH_OWNERS, HOT(128), .ticks = 256, .hinted_lines = 1,
	      .files = { { "/table", 64 } });
	FORGE("b", WITH_OWNERS, HOT(128), .ticks = 256, .hinted_lines = 1,
	      .files = { { "/table", 64, true } }, .extra = start);
}

TEST_F(diff, cold_is_the_figure_that_report_gives)
{
	static const struct {
		const char *options;
		uint64_t cold_pages;
	} cases[] = {
		{ "", 372 },
		{ "--steady", 372 },
		{ "--to 320ms", 116 },
		{ "--window 20ms", 372 },
	};

	forge_costly_start();
	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		json_t *root = DIFF_JSON("%s a b", cases[i].options);
		json_t *report =
			parse_json(REPORT("b --json %s", cases[i].options).out);

		EXPECT_TEXT("cold", root, "answer.2.name");
		EXPECT_EQ(cases[i].cold_pages * PAGE,
			  integer_at(root, "answer.2.b.mean"));
		EXPECT_EQ(cases[i].cold_pages,
			  integer_at(report, "answer.cold.value"));
		EXPECT_EQ(integer_at(report, "answer.level"),
			  integer_at(root, "answer.2.b.level"));
	}
}

TEST_F(diff, every_table_is_of_the_stretch)
{
	static const struct {
		const char *key;
		uint64_t growth;
	} tables[] = {
		{ "answer", 2 * MIB }, { "levels", MIB },
		{ "cache", MIB },      { "pages_and_cache", 2 * MIB },
		{ "lines", 256 * 64 }, { "files", MIB },
		{ "maps", MIB },       { "stacks", MIB },
	};
	json_t *start, *rest, *steady, *total;

	forge_costly_start();
	start = DIFF_JSON("--to 320ms a b");
	rest = DIFF_JSON("--from 320ms a b");
	steady = DIFF_JSON("--steady --window 80ms a b");
	for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
		const char *key = tables[i].key;
		const char *last = text_of("%s.%zu.difference", key,
					   count_at(rest, key) - 1);
		const char *first = text_of("%s.0.difference", key);

		EXPECT_EQ(tables[i].growth, integer_at(start, first));
		EXPECT_EQ(0, integer_at(steady, first));
		EXPECT_EQ(0, integer_at(rest, first));
		EXPECT_EQ(0, integer_at(rest, last));
	}
	EXPECT_TEXT("per window of 80 ms", steady, "window");
	total = DIFF_JSON("--from 320ms --level total a b");
	EXPECT_TEXT("over the whole stretch", total, "window");
	EXPECT_EQ(128 * PAGE, integer_at(total, "stacks.0.b.mean"));
	EXPECT_EQ(64 * PAGE, integer_at(total, "files.0.b.mean"));
	EXPECT_EQ(128 * 64, integer_at(total, "lines.4.b.mean"));
	EXPECT_TEXT("exact", total, "lines.4.b.kind");
}

TEST_F(diff, every_format_is_of_the_stretch_and_says_so)
{
	static const char *const formats[] = { "", "--all", "--markdown",
					       "--json", "--html /dev/stdout" };

	forge_costly_start();
	for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
		const char *text = DIFF("%s --to 320ms a b", formats[i]).out;

		EXPECT_SAYS("What it needs grew by 2.00 MiB", text);
		EXPECT_SAYS("A from 0 s to 320 ms", text);
		EXPECT_SAYS("Its use of memory is the same",
			    DIFF("%s --from 320ms a b", formats[i]).out);
	}
	EXPECT_SAYS("Allocated by stack, in the whole run\n",
		    DIFF("--all --steady a b").out);
	EXPECT_SAYS("\nNeeds in 80 ms ", DIFF("--window 0.1s a b").out);
	EXPECT_SAYS("'a' has no whole window of 1.28 s in that stretch",
		    DIFF("--window 1s --to 320ms a b").err);
}

TEST_F(diff, the_gate_holds_stretches_to_one_length_and_not_recordings)
{
	FORGE("long", HOT(100), .attached = true, .ticks = 128);
	FORGE("short", HOT(100), .attached = true, .ticks = 32);
	EXPECT_STATUS(3, DIFF("--fail-over 5%% --strict long short"));
	EXPECT_STATUS(0,
		      DIFF("--fail-over 5%% --strict --to 640ms long short"));
}

/* In the first owner's pages: a table of 256 and, after it, a small constant. */
static void add_variables(struct wset_writer *writer)
{
	static const struct wset_variable variables[] = {
		{ "table", 0, 256 * PAGE },
		{ "constant", 256 * PAGE, 3800 },
	};
	const struct wset_image image = { 1,   FORGE_PID,	FORGE_START_NS,
					  GIB, GIB + HUGE_PAGE, GIB };

	wset_image_encode(wset_writer_record(writer, WSET_BLOCK_GLOBALS),
			  &image);
	for (size_t i = 0; i < G_N_ELEMENTS(variables); i++)
		wset_variable_encode(wset_writer_record(writer,
							WSET_BLOCK_GLOBALS),
				     1, &variables[i]);
}

TEST_F(diff, a_variable_under_a_page_is_not_said_to_be_touched)
{
	json_t *root;

	FORGE("a", HOT(64), .heap_name = "/lib/z.so",
	      .add_blocks = add_variables);
	FORGE("b", HOT(257), .heap_name = "/lib/z.so",
	      .add_blocks = add_variables);
	EXPECT_SAYS(" +768 KiB  table  in z.so\n", DIFF("a b").out);
	EXPECT_EQ(NULL, strstr(DIFF("--all a b").out, "constant"));
	EXPECT_SAYS("\"table\"", DIFF("--html /dev/stdout a b").out);
	EXPECT_EQ(NULL,
		  strstr(DIFF("--html /dev/stdout a b").out, "\"constant\""));
	EXPECT_SAYS("and 1 smaller than a page", DIFF("--all a b").out);
	EXPECT_SAYS(" >~0 B          ?  constant (",
		    REPORT("b --maps --level 0").out);
	EXPECT_SAYS(" 1.00 MiB  table (", REPORT("b --maps --level 0").out);
	root = DIFF_JSON("a b");
	EXPECT_EQ(3800, integer_at(root, "globals.1.difference"));
	EXPECT_TRUE(json_is_true(json_at(root, "globals.1.unproven")));
}

TEST_HARNESS_MAIN
