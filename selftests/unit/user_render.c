// SPDX-License-Identifier: GPL-2.0
/* Text and JSON of reports that are made by hand. */
#include "cli/render/answer.h"
#include "cli/render/json.h"
#include "cli/render/text.h"
#include "user_capture.h"
#include "common/harness.h"

#define SAMPLES 4

static struct wset_sample samples[SAMPLES];
static struct wset_report report;

static struct wset_sample plain_sample(uint64_t index, uint64_t pages)
{
	return (struct wset_sample){
		.index = index,
		.start_ns = index * 20000000,
		.end_ns = (index + 1) * 20000000,
		.pages = { WSET_KIND_EXACT, pages, pages, pages },
		.lines = { WSET_KIND_BOUND, 64 * pages, pages, 64 * pages },
	};
}

/* Level 0 has 1, 4, 2 and 3 MiB. The total is 8 MiB, and the rest is empty. */
static void begin_report(void)
{
	static const uint64_t pages[SAMPLES] = { 256, 1024, 512, 768 };

	report.target = (struct wset_target){
		.pid = 812,
		.comm = "sort",
		.period_ns = 20000000,
		.step = 2,
		.budget_ppm = 20000,
		.end_ns = 80000000,
		.ticks = SAMPLES,
		.scan_ns = 800000,
		.reset_ns = 400000,
		.rss_bytes = 9 << 20,
		.peak_rss_bytes = 10 << 20,
	};
	for (uint64_t i = 0; i < SAMPLES; i++)
		samples[i] = plain_sample(i, pages[i]);
	report.series[0].samples = samples;
	report.series[0].count = SAMPLES;
	report.series[0].level.taken = SAMPLES;
	report.series[WSET_LEVEL_TOTAL].level.last = plain_sample(0, 2048);
}

static void end_report(void)
{
	struct wset_level *first = &report.series[0].level;
	struct wset_level *total = &report.series[WSET_LEVEL_TOTAL].level;

	first->has_last = total->has_last = true;
	first->last = samples[SAMPLES - 1];
	first->peak_pages = first->peak_lines = samples[1];
	total->peak_pages = total->peak_lines = total->last;
	for (unsigned int k = 0; k < WSET_LEVELS; k++) {
		report.series[k].level.number = k;
		if (wset_series_settle(&report.series[k]))
			abort();
	}
}

static const char *as_text(void)
{
	end_report();
	return CAPTURE(text_report(out, &report, 0, g_strdup("true"), "no more",
				   true));
}

static const char *as_json(void)
{
	end_report();
	return CAPTURE(json_print_reports(
		out, json_pack("[o]", json_of_report(&report, true))));
}

TEST(a_plain_table)
{
	begin_report();
	EXPECT_STREQ(
		"PID 812 (sort), running, tracked for 80 ms\n"
		"Needs:  3.00 MiB in a typical window of 20 ms; 4.00 MiB in the busiest.\n"
		"Holds:  a peak RSS of 10.0 MiB.\n"
		"Next:   true  # no more\n\n"
		"Touched pages (4 KiB):\n"
		"LEVEL    WINDOW       LAST      MEDIAN        P95       PEAK SAMPLES HISTORY\n"
		"    0     20 ms   3.00 MiB    2.00 MiB   4.00 MiB   4.00 MiB       4 :#=+\n"
		"    1     80 ms          -           -          -          -       0\n"
		"    2    320 ms          -           -          -          -       0\n"
		"    3    1.28 s          -           -          -          -       0\n"
		"    4    5.12 s          -           -          -          -       0\n"
		"    5   20.48 s          -           -          -          -       0\n"
		"    6   81.92 s          -           -          -          -       0\n"
		"    7     total   8.00 MiB           -          -   8.00 MiB       0\n\n"
		"Total: 2048 pages (8.00 MiB)\n"
		"       <=131072 lines (<=8.00 MiB), at least 2048; 2048 pages had no hints\n"
		"Period 20 ms, step 2, 4 ticks; RSS 9.00 MiB, peak RSS 10.0 MiB\n"
		"Cost:  ~1.50% of a CPU: 1.00% in scans,\n"
		"       ~0.50% to set accessed bits; budget 2%\n",
		as_text());
}

static const char *as_brief_text(void)
{
	end_report();
	return CAPTURE(
		text_report(out, &report, 0, g_strdup("true"), "", false));
}

TEST(only_verbose_text_has_empty_levels_costs_and_minor_notes)
{
	begin_report();
	report.target.execs = 1;
	report.target.zero_pages = 3;
	EXPECT_STREQ(
		"HISTORY\n"
		"    0     20 ms   3.00 MiB    2.00 MiB   4.00 MiB   4.00 MiB       4 :#=+\n"
		"    7     total   8.00 MiB           -          -   8.00 MiB       0\n\n"
		"Total: 2048 pages (8.00 MiB)\n"
		"Period 20 ms, step 2, 4 ticks; RSS 9.00 MiB, peak RSS 10.0 MiB\n",
		strstr(as_brief_text(), "HISTORY"));
}

TEST(the_answer_says_what_it_cannot_see)
{
	begin_report();
	samples[2].flags = WSET_SAMPLE_DISTURBED;
	report.target.unseen = WSET_UNSEEN_READS;
	as_brief_text();
	EXPECT_CAPTURED("Needs:  3.00 MiB or more in a typical window");
	EXPECT_CAPTURED("leaves out files that it reads");
	EXPECT_CAPTURED("\nMay be low: accessed bits");
}

TEST(unseen_reads_do_not_turn_an_upper_bound_into_a_lower)
{
	begin_report();
	for (size_t i = 0; i < SAMPLES; i++) {
		samples[i].pages =
			(struct wset_figure){ WSET_KIND_BOUND, 5120, 10, 5120 };
		samples[i].has_cache = true;
		samples[i].cache = (struct wset_figure){ WSET_KIND_ESTIMATE, 1,
							 1, WSET_UNBOUNDED };
	}
	as_brief_text();
	EXPECT_CAPTURED("Needs:  at most 20.0 MiB in");
	EXPECT_CAPTURED("That leaves out");
	CAPTURE(json_document_print(out, json_of_answered(&report, false)));
	EXPECT_CAPTURED("\"value\": 5121, \"low\": 11, \"high\": null");
	/* Of a program that mostly reads, the reads' doubt is the larger. */
	for (size_t i = 0; i < SAMPLES; i++)
		samples[i].cache.value = samples[i].cache.low = 20480;
	as_brief_text();
	EXPECT_CAPTURED("Needs:  100 MiB or more in");
}

/* Each window has @live pages left of those that it touched, and 10 MiB cold. */
static void give_live(uint64_t live)
{
	for (size_t i = 0; i < SAMPLES; i++) {
		samples[i].has_live = true;
		samples[i].live = (struct wset_figure){ WSET_KIND_EXACT, live,
							live, live };
		samples[i].cold = (struct wset_figure){ WSET_KIND_EXACT, 2560,
							2560, 2560 };
	}
}

TEST(memory_that_is_freed_within_a_window_is_in_the_answer)
{
	begin_report();
	give_live(256);
	as_brief_text();
	EXPECT_CAPTURED("Needs:  1.00 MiB in");
	EXPECT_CAPTURED("it touches 2.00 MiB.\nHolds:  11.0 MiB resident.\n");
	EXPECT_CAPTURED("Cold:   10.0 MiB (91%)");
}

TEST(cold_memory_with_no_high_end_is_a_lower_bound)
{
	begin_report();
	give_live(256);
	samples[3].cold.kind = WSET_KIND_ESTIMATE;
	samples[3].cold.high = WSET_UNBOUNDED;
	as_brief_text();
	EXPECT_CAPTURED("Cold:   at least 10.0 MiB");
	EXPECT_CAPTURED(">=10.0 MiB >=10.0 MiB\n");
}

TEST(the_busiest_window_has_at_least_what_a_shorter_one_had)
{
	static struct wset_sample longer[3];
	struct wset_answer answer;

	begin_report();
	for (uint64_t i = 0; i < 3; i++)
		longer[i] = plain_sample(i, 100);
	report.series[1] = (struct wset_series){ .samples = longer,
						 .count = 3,
						 .level.taken = 3 };
	end_report();
	answer = wset_answer_of(&report, WSET_ANY_LEVEL, false);
	EXPECT_EQ(1U, answer.level);
	EXPECT_EQ(1024U, answer.busiest.figure.value);
}

/* 20 slow ticks of 8 MiB, then 40 quick ones of 1 MiB. */
TEST(manual_phases_are_as_long_as_their_ticks)
{
	static struct wset_sample ticks[60];
	struct wset_run_phases phases;
	uint64_t now_ns = 0;

	begin_report();
	report.target.period_ns = WSET_PERIOD_MANUAL;
	for (uint64_t i = 0; i < 60; i++) {
		ticks[i] = plain_sample(i, i < 20 ? 2048 : 256);
		ticks[i].start_ns = now_ns;
		now_ns += i < 20 ? 1000000000 : 1000000;
		ticks[i].end_ns = now_ns;
	}
	report.series[0] = (struct wset_series){ .samples = ticks,
						 .count = 60,
						 .level.taken = 60 };
	end_report();
	phases = wset_run_phases_of(&report);
	ASSERT_EQ(2U, phases.count);
	EXPECT_EQ(256U, wset_longest_phase(&phases)->pages);
}

TEST(a_guest_is_never_called_cold)
{
	begin_report();
	give_live(256);
	report.target.unseen = WSET_UNSEEN_GUEST;
	as_brief_text();
	EXPECT_CAPTURED("Cold:   not known");
}

TEST(the_promised_json_keys)
{
	begin_report();
	as_json();
	EXPECT_CAPTURED(
		"{\"version\": 1, \"targets\": [{\"pid\": 812, \"comm\": \"sort\",");
	EXPECT_CAPTURED(
		"\"state\": \"running\", \"period_ms\": 20, \"step\": 2,");
	EXPECT_CAPTURED("\"ticks\": 4, \"missed_ticks\": 0,");
	EXPECT_CAPTURED("\"scan_ns\": 800000, \"scan_percent\": 1,");
	EXPECT_CAPTURED("\"rss_bytes\": 9437184,");
	EXPECT_CAPTURED(
		"{\"level\": 0, \"period_ms\": 20, \"period_ticks\": 1, \"samples\": 4, \"dropped\": 0, "
		"\"pages\": {\"kind\": \"exact\", \"last\": 768, \"low\": 768, \"high\": 768, "
		"\"may_be_low\": false, \"median\": 512, \"p95\": 1024, \"max\": 1024}, "
		"\"lines\": {\"kind\": \"bound\", \"last\": 49152, \"low\": 768, \"high\": 49152, "
		"\"may_be_low\": false, \"median\": 32768, \"p95\": 65536, \"max\": 65536}");
	EXPECT_CAPTURED("{\"level\": 6, \"period_ms\": 81920,");
	EXPECT_CAPTURED("{\"kind\": null, \"last\": null,");
	EXPECT_CAPTURED("{\"level\": 7, \"period_ms\": null,");
	report.target.period_ns = 1100000;
	as_json();
	EXPECT_CAPTURED("\"period_ms\": 1.1,");
}

TEST(an_estimate_never_looks_exact)
{
	begin_report();
	samples[3].shift = 4;
	samples[3].pages =
		(struct wset_figure){ WSET_KIND_ESTIMATE, 768, 640, 896 };
	as_text();
	EXPECT_CAPTURED(" ~3.00 MiB   ~2.00 MiB  ~4.00 MiB   4.00 MiB ");
	EXPECT_CAPTURED("(~ estimate)");
	EXPECT_CAPTURED("at level 0: 1 of 4 windows.");
	EXPECT_CAPTURED("2.50 MiB to 3.50 MiB (1 page in");
	as_json();
	EXPECT_CAPTURED(
		"{\"kind\": \"estimate\", \"last\": 768, \"low\": 640, \"high\": 896,");
	CAPTURE(text_series(out, &report, 0));
	EXPECT_CAPTURED(
		"     3     0.080     20 ms      ~768  ~3.00 MiB     <=49152 1/16:640..896\n");
}

TEST(a_figure_that_may_be_low_has_no_high_end)
{
	begin_report();
	samples[3].flags = WSET_SAMPLE_LIMITED;
	samples[3].pages.kind = WSET_KIND_ESTIMATE;
	samples[3].pages.high = WSET_UNBOUNDED;
	as_text();
	EXPECT_CAPTURED(">~3.00 MiB  >~2.00 MiB");
	EXPECT_CAPTURED("Raise max_target_mb");
	as_json();
	EXPECT_CAPTURED("\"low\": 768, \"high\": null, \"may_be_low\": true,");
	EXPECT_CAPTURED("\"flags\": [\"limited\"]");
}

TEST(a_widened_figure_says_how_much_it_can_have_missed)
{
	begin_report();
	samples[3].flags = WSET_SAMPLE_WIDENED;
	samples[3].pages.kind = WSET_KIND_ESTIMATE;
	samples[3].pages.high = 768 + 3;
	EXPECT_EQ(NULL, strstr(as_text(), "may be low"));
	EXPECT_CAPTURED(" ~3.00 MiB   ~2.00 MiB");
	EXPECT_CAPTURED("level 0: 12.0 KiB.");
	as_json();
	EXPECT_CAPTURED("\"low\": 768, \"high\": 771, \"may_be_low\": false,");
	EXPECT_CAPTURED("\"flags\": [\"widened\"]");
}

TEST(live_and_cold_are_of_the_newest_window_that_has_them)
{
	begin_report();
	for (size_t i = 0; i < 3; i++) {
		uint64_t cold = 512 * (3 - i);

		samples[i].has_live = true;
		samples[i].live =
			(struct wset_figure){ WSET_KIND_EXACT, 128, 128, 128 };
		samples[i].cold = (struct wset_figure){ WSET_KIND_ESTIMATE,
							cold, cold, cold + 9 };
	}
	report.series[0].level.peak_live = 256;
	report.target.excluded_bytes = 8192;
	as_text();
	EXPECT_CAPTURED(
		"512 KiB    512 KiB   1.00 MiB   >=2.00 MiB >=4.00 MiB");
	EXPECT_CAPTURED(">= lower bound");
	EXPECT_CAPTURED("8.00 KiB resident.");
	as_json();
	EXPECT_CAPTURED(
		"\"cold\": {\"kind\": \"estimate\", \"last\": 512, \"low\": 512, \"high\": 521, \"may_be_low\": false, \"median\": 1024, \"p95\": 1536, \"max\": 1536}");
}

static struct wset_figure exactly(uint64_t pages)
{
	return (struct wset_figure){ WSET_KIND_EXACT, pages, pages, pages };
}

/* Level 0 reads 8, 1, 6 and 2 MiB, and the total 16 MiB. Returns the total. */
static struct wset_sample *begin_reader(void)
{
	static const uint64_t cache[SAMPLES] = { 2048, 256, 1536, 512 };
	struct wset_sample *total = &report.series[WSET_LEVEL_TOTAL].level.last;

	begin_report();
	for (size_t i = 0; i < SAMPLES; i++) {
		samples[i].has_cache = true;
		samples[i].cache = exactly(cache[i]);
	}
	total->has_cache = true;
	total->cache = exactly(4096);
	return total;
}

TEST(the_page_cache_is_added_window_by_window)
{
	begin_reader();
	EXPECT_GE(80U, widest_line(as_text()));
	/* The sums are 9, 5, 8 and 5 MiB. The peaks are of different windows. */
	EXPECT_CAPTURED(
		"LEVEL    WINDOW CACHE: LAST     MEDIAN       PEAK  SUM: MEDIAN       PEAK\n"
		"    0     20 ms    2.00 MiB   2.00 MiB   8.00 MiB     5.00 MiB   9.00 MiB\n"
		"    7     total    16.0 MiB          -   16.0 MiB            -   24.0 MiB\n");
	EXPECT_CAPTURED("Cache: 16.0 MiB read, so 24.0 MiB with the total\n");
	EXPECT_EQ(NULL, strstr(captured, "written"));
	CAPTURE(text_series(out, &report, 0));
	EXPECT_CAPTURED("<=49152 cache=512 sum=1280\n");
	report.series[0].level.peak_cache = 3000;
	report.series[0].level.peak_sum = 3500;
	as_json();
	EXPECT_CAPTURED(
		"\"cache\": {\"kind\": \"exact\", \"last\": 512, \"low\": 512, \"high\": 512, \"may_be_low\": false, \"median\": 512, \"p95\": 2048, \"max\": 3000}, "
		"\"pages_and_cache\": {\"kind\": \"exact\", \"last\": 1280, \"low\": 1280, \"high\": 1280, \"may_be_low\": false, \"median\": 1280, \"p95\": 2304, \"max\": 3500}");
	EXPECT_CAPTURED("\"cache\": {\"kind\": null,");
	EXPECT_CAPTURED("\"used\": null");
}

TEST(written_pages_stand_apart_and_a_few_need_no_table)
{
	struct wset_sample *total = begin_reader();

	total->written = exactly(3);
	EXPECT_EQ(NULL, strstr(as_text(), "was only written"));
	EXPECT_CAPTURED("24.0 MiB with the total; 12.0 KiB only written\n");
	samples[3].written = total->written = exactly(256);
	as_text();
	EXPECT_CAPTURED("    0     20 ms   1.00 MiB        0 B   1.00 MiB\n");
	EXPECT_CAPTURED("24.0 MiB with the total; 1.00 MiB only written\n");
}

TEST(a_cache_without_a_high_end_says_why)
{
	struct wset_sample *total = begin_reader();

	samples[3].pages.kind = WSET_KIND_BOUND;
	samples[3].cache.kind = total->cache.kind = WSET_KIND_ESTIMATE;
	samples[3].cache.high = total->cache.high = WSET_UNBOUNDED;
	as_text();
	EXPECT_CAPTURED("    0     20 ms  >~2.00 MiB >~2.00 MiB");
	EXPECT_CAPTURED("Cache: >~16.0 MiB read, so >~24.0 MiB with");
	EXPECT_CAPTURED("Total: 2048 pages");
	as_json();
	EXPECT_CAPTURED("the module's buffer, at level 0: 1 window.");
	EXPECT_CAPTURED(
		"\"pages_and_cache\": {\"kind\": \"estimate\", \"last\": 1280, \"low\": 1280, \"high\": null, \"may_be_low\": true,");
	report.target.unseen = WSET_UNSEEN_TMPFS;
	EXPECT_EQ(NULL, strstr(as_json(), "buffer"));
	EXPECT_CAPTURED("a file of tmpfs");
	EXPECT_CAPTURED("\"unseen_tmpfs\": true");
}

TEST(reads_that_cannot_be_seen_are_named_beside_the_total)
{
	begin_report();
	report.target.unseen = WSET_UNSEEN_READS;
	EXPECT_GE(80U, widest_line(as_text()));
	EXPECT_CAPTURED("had no hints\nCache: not seen. It reads files");
	CAPTURE(text_series(out, &report, 0));
	EXPECT_CAPTURED("their page cache is not seen");
	as_json();
	EXPECT_CAPTURED("Linux 6.12 or later");
	EXPECT_CAPTURED("\"unseen_reads\": true");
	EXPECT_CAPTURED(
		"\"cache\": null, \"pages_and_cache\": null, \"written\": null");
	report.target.options = WSET_OPT_NO_CACHE;
	as_json();
	EXPECT_CAPTURED("Leave out --no-cache");
}

TEST(a_huge_page_bound_names_the_options_or_has_an_estimate)
{
	begin_report();
	samples[1].pages.kind = WSET_KIND_BOUND;
	samples[1].huge_pages = 512;
	EXPECT_EQ(NULL, strstr(as_json(), "--split-huge"));
	samples[1].huge_pages = 1024;
	as_json();
	EXPECT_CAPTURED("--split-huge estimates");
	EXPECT_CAPTURED("--no-huge-pages runs");
	report.target.options = WSET_OPT_SPLIT_HUGE;
	as_json();
	EXPECT_CAPTURED("--split-huge has no estimate yet");
	samples[1].has_used = true;
	samples[1].used =
		(struct wset_figure){ WSET_KIND_ESTIMATE, 32, 24, 48 };
	EXPECT_EQ(NULL, strstr(as_text(), "Mostly a bound"));
	EXPECT_CAPTURED(
		"    0     20 ms <=4.00 MiB    ~128 KiB   96.0 KiB    192 KiB   ~128 KiB\n(");
	CAPTURE(text_series(out, &report, 0));
	EXPECT_CAPTURED(" huge-mapped=1024 used=~32:24..48\n");
	as_json();
	EXPECT_CAPTURED(
		"\"used\": {\"kind\": \"estimate\", \"last\": 32, \"low\": 24, \"high\": 48,");
}

TEST(flushes_are_in_the_cost_and_a_guest_in_the_notes)
{
	begin_report();
	report.target.flush_ns = 80000;
	report.target.unseen = WSET_UNSEEN_GUEST;
	as_text();
	EXPECT_CAPTURED("~1.60% of a CPU");
	EXPECT_CAPTURED("~0.50% to set accessed bits, ~0.10% for TLB flushes");
	EXPECT_CAPTURED("Not seen: this is a KVM virtual machine");
	as_json();
	EXPECT_CAPTURED("\"estimated_flush_ns\": 80000,");
	EXPECT_CAPTURED("\"virtual_machine\": true,");
}

TEST(forks_execs_unmaps_and_exits_are_in_the_cost)
{
	begin_report();
	report.target.fork_ns = 80000;
	report.target.exec_ns = 160000;
	report.target.unmap_ns = 320000;
	report.target.exit_ns = 640000;
	report.target.lock_max_ns = 700000;
	as_text();
	EXPECT_CAPTURED(
		"Cost:  ~3.00% of a CPU: 1.00% in scans, 1.50% at fork, exec, unmap and exit,\n");
	as_json();
	EXPECT_CAPTURED("\"fork_ns\": 80000, \"fork_percent\": 0.1, "
			"\"exec_ns\": 160000, \"exec_percent\": 0.2, "
			"\"unmap_ns\": 320000, \"unmap_percent\": 0.4, "
			"\"exit_ns\": 640000, \"exit_percent\": 0.8, "
			"\"cost_percent\": 3,");
	CAPTURE(text_list(out, &report.target, 1,
			  &(struct wset_status){ .max_targets = 9 }));
	EXPECT_CAPTURED(" ~3.00% sort\n");
}

TEST(the_released_counters_keep_their_keys)
{
	begin_report();
	report.target.scans = 1;
	report.target.flushes = 2;
	report.target.tables = 3;
	report.target.cleared = 4;
	report.target.stranded = 5;
	report.target.lock_max_ns = 6;
	as_json();
	EXPECT_CAPTURED("\"scans\": 1,");
	EXPECT_CAPTURED(
		"\"flushes\": 2, \"tables_read\": 3, \"bits_cleared\": 4, "
		"\"estimated_reset_ns\": 400000, \"estimated_reset_percent\": 0.5, "
		"\"stranded_pages\": 5, \"lock_max_ns\": 6,");
}

TEST(huge_pages_partial_windows_and_drops_are_shown)
{
	begin_report();
	samples[1].pages.kind = WSET_KIND_BOUND;
	samples[1].huge_pages = 512;
	samples[1].flags = WSET_SAMPLE_PARTIAL | WSET_SAMPLE_EXEC;
	samples[2].flags = WSET_SAMPLE_STRETCHED;
	report.series[WSET_LEVEL_TOTAL].level.last.huge_pages = 1024;
	report.series[0].level.taken += 5;
	report.target.execs = 1;
	report.target.missed_ticks = 2;
	EXPECT_GE(80U, widest_line(as_text()));
	EXPECT_CAPTURED("1.00 MiB   3.00 MiB <=4.00 MiB*");
	EXPECT_CAPTURED("(<= upper bound, * partial or stretched window)");
	EXPECT_CAPTURED("(8.00 MiB); 4.00 MiB huge-mapped\n");
	EXPECT_CAPTURED("dropped (the peak is kept) at level 0: 5.");
	EXPECT_CAPTURED("p95, at level 0: 1.");
	EXPECT_CAPTURED("called exec 1 time.");
	EXPECT_CAPTURED("4 ticks (2 missed)");
	CAPTURE(text_series(out, &report, 0));
	EXPECT_CAPTURED("4 samples, 5 dropped\n");
	EXPECT_CAPTURED(" partial exec huge-mapped=512\n");
	as_json();
	EXPECT_CAPTURED("\"peak_huge_bytes\": 2097152,");
}

TEST(full_cells_stand_apart)
{
	begin_report();
	for (int i = 0; i < SAMPLES; i++)
		samples[i].pages.kind = WSET_KIND_BOUND;
	samples[1].flags = samples[3].flags = WSET_SAMPLE_PARTIAL;
	EXPECT_GE(80U, widest_line(as_text()));
	EXPECT_CAPTURED(
		"    0     20 ms <=3.00 MiB* <=1.00 MiB <=2.00 MiB <=4.00 MiB*      4 ");
}

TEST(long_windows_stand_apart_from_their_level)
{
	begin_report();
	report.target.period_ns = WSET_PERIOD_MANUAL;
	EXPECT_GE(80U, widest_line(as_text()));
	EXPECT_CAPTURED("\n    0     1 tick   3.00 MiB ");
	EXPECT_CAPTURED("\n    6 4096 ticks          - ");
	report.target.step = 4;
	as_text();
	EXPECT_CAPTURED("\n    6 16777216 ticks          - ");
}

TEST(hints_add_a_table_of_lines)
{
	begin_report();
	for (int i = 0; i < SAMPLES; i++) {
		samples[i].hinted_pages = samples[i].pages.value - 10;
		samples[i].hinted_lines = 5 * samples[i].hinted_pages;
	}
	report.target.producer = WSET_PRODUCER_VALGRIND;
	EXPECT_GE(80U, widest_line(as_text()));
	EXPECT_CAPTURED("<=4.00 MiB        5.0       10\n");
	EXPECT_CAPTURED("ran slower under Valgrind");
	EXPECT_CAPTURED("multiply --period by the ratio");
	EXPECT_GE(80U, widest_line(CAPTURE(text_series(out, &report, 0))));
	EXPECT_CAPTURED("<=16384        5.0       10\n");
	as_json();
	EXPECT_CAPTURED("\"unhinted_pages\": 10, \"lines_per_page\": 5,");
	EXPECT_CAPTURED("RSS includes Valgrind");
}

TEST(without_snapshots_only_the_total_is_a_row)
{
	begin_report();
	report.target.options = WSET_OPT_NO_SNAPSHOTS;
	report.target.period_ns = WSET_PERIOD_MANUAL;
	report.target.budget_ppm = WSET_BUDGET_EXACT;
	as_text();
	EXPECT_CAPTURED("HISTORY\n    7     total ");
	EXPECT_CAPTURED("Period manual,");
	EXPECT_CAPTURED("; no budget\n");
}

static void begin_group(void)
{
	begin_report();
	report.target.is_group = true;
	report.target.processes = 3;
	report.target.running = 2;
	samples[1].file_pages = 256;
	samples[3].shared_pages = 512;
	report.series[WSET_LEVEL_TOTAL].level.last.file_pages = 256;
	report.series[WSET_LEVEL_TOTAL].level.last.shared_pages = 512;
}

TEST(a_group_is_split_by_kind)
{
	begin_group();
	as_text();
	EXPECT_CAPTURED("PID 812 (sort) and its children, running");
	EXPECT_CAPTURED("3 processes, 2 running\n");
	EXPECT_CAPTURED(
		"    0    1.00 MiB         0 B    2.00 MiB    3.00 MiB    1.00 MiB         0 B\n");
	EXPECT_CAPTURED(
		"Split: 5.00 MiB anonymous, 1.00 MiB file, 2.00 MiB shared\n");
	EXPECT_CAPTURED("RSS is a plain sum");
	EXPECT_GE(80U, widest_line(captured));
	as_json();
	EXPECT_CAPTURED(
		"\"anonymous_bytes\": 1048576, \"file_bytes\": 0, \"shared_bytes\": 2097152, \"peak_anonymous_bytes\": 3145728");
	report.target.is_group = false;
	as_json();
	EXPECT_CAPTURED(
		"\"hinted_lines\": 0, \"unhinted_pages\": 768, \"lines_per_page\": null, \"anonymous_bytes\": null");
}

TEST(a_cgroup_is_named_as_text)
{
	begin_group();
	strcpy(report.target.cgroup, "/a\033[2J\xff");
	as_text();
	EXPECT_CAPTURED("Cgroup /a\\033[2J\\377, running");
	CAPTURE(text_list(out, &report.target, 1,
			  &(struct wset_status){ .max_targets = 9 }));
	EXPECT_CAPTURED("/a\\033[2J\\377 (cgroup, 2 processes)\n");
	as_json();
	EXPECT_CAPTURED("\"pid\": null");
	EXPECT_CAPTURED(
		"\"cgroup\": \"/a\\u001B[2J\\uFFFD\", \"kind\": \"cgroup\"");
}

TEST(members_without_a_row_are_counted)
{
	begin_group();
	end_report();
	CAPTURE(text_members(out, &report.target, &report, 1));
	EXPECT_CAPTURED(
		"    812 running  10.0 MiB    4.00 MiB           -    8.00 MiB sort\n");
	EXPECT_CAPTURED("2 more exited earlier");
}

TEST(any_name_makes_valid_json)
{
	srand48(1);
	begin_report();
	strcpy(report.target.comm, "\u00e9\xe2\x82\"\xed\xa0\x80");
	CAPTURE(json_print_series(out, &report, 1));
	EXPECT_CAPTURED(
		"\"comm\": \"\\u00E9\\uFFFD\\uFFFD\\\"\\uFFFD\\uFFFD\\uFFFD\", \"comm_hex\": \"c3a9e28222eda080\"");
	for (int i = 0; i < 3000; i++) {
		json_t *root;

		for (int at = 0; at < WSET_COMM_SIZE - 1; at++)
			report.target.comm[at] = (char)(1 + lrand48() % 255);
		root = json_loads(CAPTURE(json_print_series(out, &report, 1)),
				  0, NULL);
		ASSERT_LE(15U,
			  json_string_length(json_object_get(root, "comm")));
		json_decref(root);
	}
}

TEST(a_list_shows_the_limits_that_were_reached)
{
	struct wset_status status = { .running = 1, .max_targets = 2 };

	begin_report();
	CAPTURE(text_list(out, &report.target, 1, &status));
	EXPECT_CAPTURED(
		"    812 running    20 ms    2        4      0  9.00 MiB  ~1.50% sort\n");
	EXPECT_EQ(NULL, strstr(captured, "Limit"));
	status.evicted = 3;
	status.limit_hits = 7;
	CAPTURE(text_list(out, NULL, 0, &status));
	EXPECT_CAPTURED("max_exited. 3 exited targets evicted.");
	EXPECT_CAPTURED("max_target_mb. 7 allocations refused.");
	CAPTURE(json_print_list(out, NULL, 0, &status));
	EXPECT_CAPTURED("\"evicted\": 3,");
	EXPECT_CAPTURED("\"limit_hits\": 7,");
}

TEST_HARNESS_MAIN
