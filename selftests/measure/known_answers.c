// SPDX-License-Identifier: GPL-2.0
/* Workloads whose working set is known from their definition. */
#include "measure.h"

#define LEVEL_0_SAMPLES 32768UL

TEST_PUPPET(memory_written_and_unmapped_is_in_the_total)
{
	uint64_t id = track_timed(puppet->pid, WSET_PERIOD_DEFAULT_NS);
	unsigned long start = puppet_map(puppet, 32 * MIB, THP_OFF);
	struct wset_sample total;

	puppet_write(puppet, start, 32 * MIB, 1);
	puppet_syscall(puppet, SYS_munmap, start, 32 * MIB);
	exit_and_await(puppet, id);

	total = total_of(id);
	EXPECT_PAGES(8192, total);
	EXPECT_EQ(WSET_KIND_BOUND, total.lines.kind);
	EXPECT_BETWEEN(524288, 524288 + 64 * OWN_PAGES, total.lines.value);
	EXPECT_EQ(total.pages.value, total.lines.low);
	EXPECT_EQ(total.pages.value * 64, total.lines.high);
}

TEST_PUPPET(a_small_loop_is_seen_in_every_window)
{
	uint64_t id = track_manual(puppet->pid);

	puppet_loop(puppet, fill(puppet, 64 * PAGE), 64 * PAGE, PAGE);
	for (int i = 0; i < 50; i++) {
		puppet_await_pass(puppet);
		EXPECT_PAGES(64, tick(id));
	}
}

TEST_PUPPET(short_windows_leave_out_a_cold_heap)
{
	uint64_t id = track_manual(puppet->pid);
	unsigned long start = fill(puppet, 512 * MIB);

	EXPECT_PAGES(512 * MIB / PAGE, tick(id));
	puppet_loop(puppet, start + 100 * MIB, 32 * MIB, PAGE);
	for (int i = 1; i < 8; i++) {
		puppet_await_pass(puppet);
		EXPECT_PAGES(32 * MIB / PAGE, tick(id));
	}
	EXPECT_PAGES(32 * MIB / PAGE, last_of(id, 1));
	EXPECT_PAGES(512 * MIB / PAGE, total_of(id));
	EXPECT_BETWEEN(512 * MIB, 512 * MIB + EXEC_PAGES * PAGE,
		       target_of(id).rss_bytes);
}

/* Touches @fresh pages before each tick, until level @top has closed. */
static void check_fresh_pages(TEST_PARAMETERS, unsigned int step,
			      unsigned int top, size_t fresh)
{
	uint64_t id = track_manual(puppet->pid, .has_step = true, .step = step);
	size_t rounds = 1UL << (step * top), size = fresh * PAGE;
	unsigned long start = puppet_map(puppet, rounds * size, THP_OFF);

	for (size_t i = 0; i < rounds; i++) {
		puppet_write(puppet, start + i * size, size, PAGE);
		tick(id);
	}
	for (unsigned int level = 0; level < WSET_LEVEL_TOTAL; level++) {
		size_t count;
		struct wset_sample *samples = samples_of(id, level, &count);

		EXPECT_EQ(rounds >> (step * level), count);
		for (size_t i = 0; i < count; i++) {
			EXPECT_PAGES(fresh << (step * level), samples[i]);
			EXPECT_EQ(0, samples[i].flags);
		}
		free(samples);
	}
	EXPECT_PAGES(fresh * rounds, total_of(id));
	EXPECT_EQ(rounds, target_of(id).ticks);
	/* The total is sampled whenever level 3 closes. */
	EXPECT_EQ(rounds >> (step * 3), level_of(id, WSET_LEVEL_TOTAL).taken);
}

TEST_PUPPET(fresh_pages_give_100_400_1600_6400)
{
	check_fresh_pages(_metadata, puppet, 2, 3, 100);
}

TEST_PUPPET(fresh_pages_double_at_every_level_with_step_1)
{
	check_fresh_pages(_metadata, puppet, 1, 6, 100);
}

TEST_PUPPET(fresh_pages_grow_16_times_with_step_4)
{
	check_fresh_pages(_metadata, puppet, 4, 1, 100);
}

TEST_PUPPET(a_page_counts_once_in_a_window)
{
	uint64_t id = track_manual(puppet->pid);
	unsigned long start = puppet_map(puppet, 400 * PAGE, THP_OFF);

	for (int i = 0; i < 4; i++) {
		puppet_write(puppet, start + i * PAGE * 50, 200 * PAGE, PAGE);
		EXPECT_PAGES(200, tick(id));
	}
	EXPECT_PAGES(350, last_of(id, 1));
	EXPECT_PAGES(350, total_of(id));
}

TEST_PUPPET(an_exit_within_one_period_leaves_partial_windows)
{
	uint64_t id = track_timed(puppet->pid, WSET_PERIOD_MAX_NS);

	fill(puppet, 8 * MIB);
	exit_and_await(puppet, id);

	EXPECT_PAGES(2048, total_of(id));
	for (unsigned int number = 0; number < WSET_LEVEL_TOTAL; number++) {
		struct wset_level level = level_of(id, number);

		EXPECT_EQ(1, level.taken);
		EXPECT_PAGES(2048, level.last);
		EXPECT_EQ(WSET_SAMPLE_PARTIAL, level.last.flags);
	}
}

TEST_PUPPET(the_total_goes_on_across_exec)
{
	uint64_t id = track_manual(puppet->pid);
	struct wset_sample window;

	puppet_loop(puppet, fill(puppet, 64 * MIB), 64 * MIB, PAGE);
	window = tick(id);
	EXPECT_PAGES(64 * MIB / PAGE, window);
	EXPECT_NO_FLAG(WSET_SAMPLE_EXEC, window);
	puppet_stop_loop(puppet);

	puppet_exec(puppet);
	puppet_loop(puppet, fill(puppet, 8 * MIB), 8 * MIB, PAGE);
	EXPECT_FLAG(WSET_SAMPLE_EXEC, tick(id));
	for (int i = 2; i < 4; i++) {
		puppet_await_pass(puppet);
		window = tick(id);
		EXPECT_PAGES(8 * MIB / PAGE, window);
		EXPECT_NO_FLAG(WSET_SAMPLE_EXEC, window);
	}
	EXPECT_FLAG(WSET_SAMPLE_EXEC, last_of(id, 1));
	EXPECT_PAGES_BESIDE(72 * MIB / PAGE, EXEC_PAGES, last_of(id, 1));
	EXPECT_PAGES_BESIDE(72 * MIB / PAGE, EXEC_PAGES, total_of(id));
	EXPECT_EQ(1, target_of(id).execs);
}

TEST_PUPPET(a_sparse_16_tib_costs_little_memory)
{
	const size_t size = 16 * KIB * GIB;
	uint64_t id = track_manual(puppet->pid);
	struct wset_target target;

	puppet_write(puppet, puppet_map(puppet, size, THP_OFF), size,
		     size / 1024);
	EXPECT_PAGES(1024, tick(id));
	EXPECT_PAGES(1024, total_of(id));

	target = target_of(id);
	/* No design holds a page's eight levels in less than a byte. */
	EXPECT_LE(1024, target.node_bytes);
	EXPECT_GT(16 * MIB, target.node_bytes + target.series_bytes);
}

TEST_PUPPET(a_byte_in_each_2_mib_is_a_page_without_thp)
{
	uint64_t id = track_manual(puppet->pid);
	struct wset_sample window;

	puppet_write(puppet, puppet_map(puppet, 256 * MIB, THP_OFF), 256 * MIB,
		     HUGE_PAGE);
	window = tick(id);
	EXPECT_PAGES(128, window);
	EXPECT_EQ(0, window.huge_pages);
}

TEST_PUPPET(a_byte_in_each_2_mib_is_a_huge_page_with_thp)
{
	uint64_t id = track_manual(puppet->pid);
	unsigned long start = fill_huge(puppet, 256 * MIB);

	EXPECT_HUGE_PAGES(128, tick(id));
	EXPECT_PAGES(0, tick(id));
	puppet_write(puppet, start, 256 * MIB, 4 * HUGE_PAGE);
	EXPECT_HUGE_PAGES(32, tick(id));
	EXPECT_HUGE_PAGES(128, total_of(id));

	untrack(id);
	EXPECT_EQ(256 * MIB / PAGE,
		  smaps_pages(puppet->pid, start, "AnonHugePages:"));
}

TEST_PUPPET(another_process_reading_a_shared_file_adds_nothing)
{
	int fd = scratch_file(2 * MIB);
	unsigned long ours, theirs;
	uint64_t id, reader_id;
	struct puppet reader;

	puppet_start(&reader);
	theirs = puppet_map_file(&reader, 2 * MIB, MAP_SHARED, fd);
	ours = puppet_map_file(puppet, 2 * MIB, MAP_SHARED,
			       puppet_lend(puppet, fd));
	puppet_read(puppet, ours, 2 * MIB, PAGE);
	id = track_manual(puppet->pid);
	reader_id = track_manual(reader.pid);

	puppet_read(&reader, theirs, 2 * MIB, PAGE);
	puppet_syscall(puppet, SYS_getpid);
	EXPECT_PAGES(0, tick(id));
	EXPECT_PAGES(512, tick(reader_id));
	exit_and_await(puppet, id);
	EXPECT_PAGES(0, total_of(id));
}

TEST_PUPPET(memory_that_is_paged_out_stays_out)
{
	unsigned long start;
	uint64_t id;

	if (!swap_available())
		SKIP(return, "needs swap");
	puppet_pin(puppet, 0);
	start = fill(puppet, 128 * MIB);
	page_out(puppet, start, 64 * MIB);

	id = track_manual(puppet->pid);
	puppet_loop(puppet, start + 64 * MIB, 64 * MIB, PAGE);
	for (int i = 0; i < 4; i++) {
		puppet_await_pass(puppet);
		EXPECT_PAGES(64 * MIB / PAGE, tick(id));
	}
	EXPECT_PAGES(64 * MIB / PAGE, total_of(id));

	untrack(id);
	EXPECT_EQ(64 * MIB / PAGE, smaps_pages(puppet->pid, start, "Swap:"));
	EXPECT_EQ(64 * MIB / PAGE, smaps_pages(puppet->pid, start, "Rss:"));
}

TEST_PUPPET(a_full_series_keeps_the_newest_samples_and_its_peak)
{
	const size_t extra = 10;
	uint64_t id = track_manual(puppet->pid);
	unsigned long start = fill(puppet, 500 * PAGE);
	struct wset_sample *samples;
	struct wset_level level;
	size_t count;

	ticks(id, extra);
	puppet_write(puppet, start, 100 * PAGE, PAGE);
	ticks(id, LEVEL_0_SAMPLES - 1);
	puppet_write(puppet, start, 200 * PAGE, PAGE);
	tick(id);

	level = level_of(id, 0);
	EXPECT_EQ(LEVEL_0_SAMPLES + extra, level.taken);
	EXPECT_EQ(extra, level.dropped);
	EXPECT_PAGES(500, level.peak_pages);
	EXPECT_PAGES(500, level.peak_lines);
	EXPECT_EQ(0, level_of(id, 1).dropped);

	samples = samples_of(id, 0, &count);
	ASSERT_EQ(LEVEL_0_SAMPLES, count);
	for (size_t i = 0; i < count; i++)
		ASSERT_EQ(extra + i, samples[i].index);
	EXPECT_PAGES(100, samples[0]);
	EXPECT_PAGES(200, samples[count - 1]);
	free(samples);
}

TEST_HARNESS_MAIN
