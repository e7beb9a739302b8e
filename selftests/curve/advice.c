// SPDX-License-Identifier: GPL-2.0
/* report --advise, on services for which a plain peak gives the wrong limit. */
#include "kselftest_harness.h"
#include "lib/cgroup/advice.h"
#include "tape.h"

#define EXPECT_MIB(mib, path) \
	EXPECT_EQ((mib)*MIB, integer_at(advice, path "_bytes"))

/* In MiB. The kernel has one more, and memory.current is their sum. */
struct charge {
	uint64_t anon, cache, mapped, hugetlb, other;
	uint64_t peak, released, lazy, locked, limit_hits;
};

static void charge(struct tape *tape, struct charge mib)
{
	uint64_t file = mib.cache + mib.mapped;
	uint64_t current = mib.anon + file + mib.hugetlb + mib.other + 1;
	const struct wset_counters
		reading = { .values = {
				    [WSET_COUNTER_CURRENT] = current * MIB,
				    [WSET_COUNTER_PEAK] =
					    MAX(mib.peak, current) * MIB,
				    [WSET_COUNTER_ANON] = mib.anon * MIB,
				    [WSET_COUNTER_FILE] = file * MIB,
				    [WSET_COUNTER_FILE_MAPPED] = mib.mapped *
								 MIB,
				    [WSET_COUNTER_KERNEL] = MIB,
				    [WSET_COUNTER_MAX] = mib.limit_hits,
				    [WSET_COUNTER_HUGETLB] = mib.hugetlb * MIB,
				    [WSET_COUNTER_UNEVICTABLE] = mib.locked *
								 MIB,
				    [WSET_COUNTER_INACTIVE_FILE] =
					    (file + mib.lazy) * MIB,
				    [WSET_COUNTER_LAZY_FREE] = mib.lazy * MIB,
				    [WSET_COUNTER_RELEASED] = mib.released *
							      MIB,
			    } };

	wset_write_counters(tape->writer, &reading);
}

static json_t *advice_of(struct tape *tape)
{
	return json_at(tape_json(tape, "--advise"), "advice");
}

static const char *notes_of(json_t *advice)
{
	g_autofree char *notes = json_dumps(json_at(advice, "notes"), 0);

	return text_of("%s", notes);
}

/* It loops over 8 MiB for 3 s. */
static json_t *small_loop(struct tape *tape, struct charge mib)
{
	tape_begin(tape);
	charge(tape, mib);
	tape_loop(tape, 30, 0, PAGES(8));
	return advice_of(tape);
}

TEST(a_limit_holds_what_the_service_needed_to_start)
{
	struct tape tape = { 0 };
	json_t *advice = small_loop(&tape, (struct charge){ 8, .peak = 97 });

	EXPECT_MIB(97, "without_swap.sum");
	EXPECT_MIB(122, "without_swap.memory_max");
	EXPECT_BETWEEN(96 * MIB, 97 * MIB,
		       integer_at(advice, "with_swap.sum_bytes"));
	EXPECT_SAYS("memory.peak reached 97.0 MiB", notes_of(advice));
	EXPECT_SAYS("only 12M", notes_of(advice));
	EXPECT_SAYS("touched in 3 s", tape_report(&tape, "--advise").out);
}

/* Its mapped files have since grown as large, and are not in use. */
TEST(a_start_that_the_cache_has_hidden_is_known_from_the_processes)
{
	struct tape tape = { 0 };
	json_t *advice = small_loop(&tape, (struct charge){ 8, .mapped = 150,
							    .released = 88 });

	EXPECT_MIB(88, "without_swap.start");
	EXPECT_SAYS("below the 159 MiB", notes_of(advice));
}

TEST(memory_that_was_freed_lazily_is_left_out_with_a_warning)
{
	struct tape tape = { 0 };
	json_t *advice = small_loop(&tape, (struct charge){ 96, .lazy = 88 });

	EXPECT_MIB(88, "without_swap.lazy_free");
	EXPECT_MIB(12, "without_swap.memory_max");
	EXPECT_SAYS("May be low for a restart", notes_of(advice));
	EXPECT_SAYS("memory.max of 122M", notes_of(advice));
}

TEST(memory_that_was_freed_lazily_stays_if_it_was_seen_in_use)
{
	struct tape touched = { 0 }, counted = { 0 };
	json_t *advice;

	tape_begin(&touched);
	charge(&touched, (struct charge){ 96, .lazy = 88 });
	tape_loop(&touched, 1, 0, PAGES(96));
	tape_loop(&touched, 30, 0, PAGES(8));
	advice = advice_of(&touched);
	EXPECT_MIB(0, "without_swap.lazy_free");
	tape_begin(&counted);
	charge(&counted, (struct charge){ 96, .lazy = 30 });
	charge(&counted, (struct charge){ 96, .lazy = 88 });
	tape_loop(&counted, 30, 0, PAGES(8));
	advice = advice_of(&counted);
	EXPECT_MIB(30, "without_swap.lazy_free");
}

TEST(a_managed_heap_is_never_left_to_swap)
{
	struct tape plain = { 0 }, java = { 0 };
	json_t *advice = small_loop(&plain, (struct charge){ .anon = 200 });

	EXPECT_MIB(9, "with_swap.sum");
	tape_begin(&java);
	tape_map(&java, "/usr/lib/jvm/lib/server/libjvm.so (deleted)", 7, 0,
		 PAGES(500), 1);
	charge(&java, (struct charge){ .anon = 200 });
	tape_loop(&java, 30, 0, PAGES(8));
	advice = advice_of(&java);
	EXPECT_MIB(192, "with_swap.cold");
	EXPECT_SAYS("Java, whose garbage collector", notes_of(advice));
}

TEST(hugetlb_locked_and_unexplained_memory_count)
{
	struct tape tape = { 0 };
	json_t *advice =
		small_loop(&tape, (struct charge){ 100, .hugetlb = 64,
						   .other = 5, .locked = 20 });

	EXPECT_MIB(64, "with_swap.hugetlb");
	EXPECT_MIB(5, "with_swap.other");
	EXPECT_MIB(8 + 1 + 64 + 5 + 20, "with_swap.sum");
	EXPECT_MIB(0, "without_swap.locked");
}

/* It goes once through 128 MiB of a mapped file, and then loops over 8 others. */
static void scan_then_loop(struct tape *tape, unsigned int ticks)
{
	tape_begin(tape);
	tape_map(tape, "/data", 7, 0, 0, PAGES(136));
	charge(tape, (struct charge){ .mapped = 136 });
	for (unsigned int i = 0; i < 32; i++)
		tape_loop(tape, 1, PAGES(8 + 4 * i), PAGES(4));
	tape_loop(tape, ticks, 0, PAGES(8));
}

TEST(what_was_used_only_once_is_spare)
{
	struct tape tape = { 0 };
	json_t *advice;

	scan_then_loop(&tape, 100);
	advice = advice_of(&tape);
	EXPECT_MIB(128, "without_swap.spare");
	EXPECT_MIB(9, "without_swap.sum");
	advice = json_at(tape_json(&tape, "--advise --level 6"), "advice");
	EXPECT_MIB(137, "without_swap.sum");
}

TEST(nothing_is_spare_if_the_recording_is_too_short_to_tell)
{
	struct tape tape = { 0 };
	json_t *advice;

	scan_then_loop(&tape, 4);
	advice = advice_of(&tape);
	EXPECT_MIB(137, "without_swap.sum");
	EXPECT_SAYS("too short", notes_of(advice));
}

TEST(nothing_is_spare_under_pressure_or_if_accesses_were_missed)
{
	struct tape pressed = { 0 },
		    disturbed = { .flags = WSET_SAMPLE_WIDENED };
	json_t *advice;

	scan_then_loop(&pressed, 100);
	charge(&pressed, (struct charge){ .mapped = 136, .limit_hits = 1 });
	advice = advice_of(&pressed);
	EXPECT_MIB(137, "with_swap.sum");
	scan_then_loop(&disturbed, 100);
	advice = advice_of(&disturbed);
	EXPECT_MIB(137, "with_swap.sum");
	EXPECT_SAYS("missed accesses", notes_of(advice));
}

/* As SQLite: a heap of 2 MiB, 2000 reads a tick within 24 MiB, and a log. */
static json_t *database(struct tape *tape, uint64_t charged_mib)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);

	tape->sees_cache = true;
	tape_begin(tape);
	charge(tape, (struct charge){ 2, .cache = charged_mib });
	for (uint64_t tick = 0; tick < 100; tick++) {
		for (int i = 0; i < 2000; i++)
			tape_read(tape, g_rand_int_range(random, 0, PAGES(24)),
				  1);
		tape_write(tape, PAGES(200) + 16 * tick, 16);
		tape_loop(tape, 1, 0, PAGES(2));
	}
	return advice_of(tape);
}

TEST(the_cache_counts_by_its_use_whoever_pays_for_it)
{
	struct tape scanned = { 0 }, copied = { 0 };
	json_t *all[] = { database(&scanned, 157), database(&copied, 0) };

	for (size_t i = 0; i < G_N_ELEMENTS(all); i++) {
		EXPECT_BETWEEN(30 * MIB, 48 * MIB,
			       integer_at(all[i],
					  "without_swap.memory_high_bytes"));
		EXPECT_BETWEEN(30 * MIB, 48 * MIB,
			       integer_at(all[i],
					  "without_swap.memory_max_bytes"));
		EXPECT_BETWEEN(30 * MIB, 48 * MIB,
			       integer_at(all[i],
					  "with_swap.memory_max_bytes"));
		EXPECT_EQ(NULL, strstr(notes_of(all[i]), "May be low"));
	}
	EXPECT_SAYS("Another cgroup may pay", notes_of(all[1]));
}

TEST(a_cache_that_is_not_seen_stays_whole)
{
	struct tape tape = { 0 };
	json_t *advice = small_loop(&tape, (struct charge){ 8, .cache = 157 });

	EXPECT_MIB(166, "with_swap.sum");
	EXPECT_SAYS("page cache could not be seen", notes_of(advice));
}

/* The sum is 101 MiB and a quarter. */
TEST(each_format_is_the_setting_alone)
{
	struct tape tape = { 0 };
	struct invocation done;

	small_loop(&tape, (struct charge){ .anon = 100 });
	done = tape_report(&tape, "--format systemd");
	EXPECT_STREQ("MemoryHigh=112M\nMemoryMax=127M\n", done.out);
	EXPECT_SAYS("only 3 s long", done.err);
	done = tape_report(&tape, "--format docker --to 2s");
	EXPECT_SAYS("stretch is only 2 s long", done.err);
	EXPECT_SAYS("rest of the run may need more", done.err);
	EXPECT_STREQ(
		"--memory=127M --memory-swap=127M --memory-reservation=112M\n",
		tape_report(&tape, "--advise --format Docker").out);
	EXPECT_TRUE(json_equal(
		parse_json(
			"{\"spec\":{\"containers\":[{\"name\":\"d\\\"b\",\"resources\":{\"requests\":{\"memory\":\"112Mi\"},\"limits\":{\"memory\":\"127Mi\"}}}]}}"),
		parse_json(tape_report(&tape,
				       "--format kubernetes --container d\"b")
				   .out)));
	EXPECT_SAYS("--container",
		    tape_report(&tape, "--format kubernetes").err);
	EXPECT_STATUS(2, tape_report(&tape, "--format podman"));
	EXPECT_STATUS(2, tape_report(&tape, "--format docker --json"));
	EXPECT_STATUS(2, tape_report(&tape, "--format docker --container db"));
}

/* It is charged for 157 MiB of cache, of which each window reads 24. */
static struct wset_advice advise_by_windows(uint64_t seconds, uint64_t high)
{
	struct wset_series series = {
		.level = { .peak_cache = PAGES(24),
			   .has_last = true,
			   .last = { .end_ns = seconds * 1000000000,
				     .has_cache = true,
				     .cache = { .value = PAGES(24),
						.high = high } } },
		.stats.parts[WSET_PART_CACHE].unbounded = high ==
							  WSET_UNBOUNDED,
	};
	struct wset_evidence evidence = {
		.charges = { .page_cache = 157 * MIB, .kernel = MIB },
		.series = &series,
	};
	struct wset_advice advice;

	wset_advise(&advice, &evidence);
	return advice;
}

TEST(without_a_curve_long_windows_weigh_the_cache)
{
	EXPECT_EQ(25 * MIB, advise_by_windows(82, PAGES(24)).without_swap.sum);
	EXPECT_EQ(158 * MIB, advise_by_windows(5, PAGES(24)).without_swap.sum);
	EXPECT_EQ(158 * MIB,
		  advise_by_windows(82, WSET_UNBOUNDED).without_swap.sum);
}

TEST_HARNESS_MAIN
