// SPDX-License-Identifier: GPL-2.0
/* Skipping idle tables and idle targets saves work, and changes no figure. */
#include <sched.h>

#include "measure.h"

#define TABLES 64
#define ROUNDS 96
/* Ticks after which a table, or a target, is certain to count as idle. */
#define SETTLE 6
/* The tables of a puppet's own stack, heap, program and libraries. */
#define OWN_TABLES 16

/*
 * A seeded history over @slots runs of @slot_pages pages, @pitch bytes apart.
 * A round touches a few, so that each rests for long and then wakes.
 */
static void check_history(TEST_PARAMETERS, unsigned long start, size_t slots,
			  size_t slot_pages, size_t pitch)
{
	static const uint32_t options[] = { 0, WSET_OPT_NO_IDLE_SKIP };
	uint64_t seen[ROUNDS];

	for (size_t run = 0; run < ARRAY_SIZE(options); run++) {
		uint64_t id =
			track_manual(puppet->pid, .options = options[run]);
		unsigned int seed = 1;

		for (int round = 0; round < ROUNDS; round++) {
			size_t count = round % 16 < 10 ? rand_r(&seed) % 4 : 0;
			size_t first = rand_r(&seed) % (slots - count + 1);
			struct wset_sample window;

			puppet_syscall(puppet, SYS_getpid);
			for (size_t i = first; i < first + count; i++)
				puppet_write(puppet, start + i * pitch,
					     slot_pages * PAGE, PAGE);
			window = tick(id);
			EXPECT_PAGES(count * slot_pages, window);
			if (run)
				EXPECT_EQ(seen[round], window.pages.value);
			seen[round] = window.pages.value;
		}
		EXPECT_EQ(0, target_of(id).stranded);
		untrack(id);
	}
}

TEST_PUPPET(skipping_changes_nothing_for_tables_that_rest_and_wake)
{
	unsigned long start = puppet_map(puppet, TABLES * HUGE_PAGE, THP_OFF);

	check_history(_metadata, puppet, start, TABLES, 20, HUGE_PAGE);
}

TEST_PUPPET(skipping_changes_nothing_for_many_mappings_in_one_table)
{
	unsigned long start = puppet_map(puppet, 2 * HUGE_PAGE, THP_OFF);
	const size_t pitch = 21 * PAGE, slots = 2 * HUGE_PAGE / pitch;

	for (size_t i = 0; i < slots; i++)
		puppet_syscall(puppet, SYS_munmap,
			       start + i * pitch + 20 * PAGE, PAGE);
	check_history(_metadata, puppet, start, slots, 20, pitch);
}

/* Runs the puppet before each tick, so that only its tables are idle. */
static void busy_ticks(struct puppet *puppet, uint64_t id, int count)
{
	while (count--) {
		puppet_syscall(puppet, SYS_getpid);
		tick(id);
	}
}

static uint64_t tables_in_a_scan(struct puppet *puppet, uint32_t options)
{
	uint64_t id = track_manual(puppet->pid, .options = options);
	uint64_t tables;

	busy_ticks(puppet, id, SETTLE);
	tables = target_of(id).tables;
	busy_ticks(puppet, id, 1);
	tables = target_of(id).tables - tables;
	untrack(id);
	return tables;
}

TEST_PUPPET(idle_tables_are_not_read)
{
	const size_t size = 256 * HUGE_PAGE;

	puppet_write(puppet, puppet_map(puppet, size, THP_OFF), size,
		     HUGE_PAGE);
	EXPECT_BETWEEN(1, OWN_TABLES, tables_in_a_scan(puppet, 0));
	EXPECT_LE(256, tables_in_a_scan(puppet, WSET_OPT_NO_IDLE_SKIP));
}

/* The kernel makes these entries young without a walk that marks the PMD. */
TEST_PUPPET(pages_populated_under_an_idle_table_reach_the_total)
{
	unsigned long start = puppet_map(puppet, HUGE_PAGE, THP_OFF);
	uint64_t id = track_manual(puppet->pid);

	puppet_write(puppet, start, 100 * PAGE, PAGE);
	busy_ticks(puppet, id, SETTLE);
	puppet_syscall(puppet, SYS_madvise, start + 100 * PAGE, 200 * PAGE,
		       MADV_POPULATE_WRITE);
	busy_ticks(puppet, id, 1);
	exit_and_await(puppet, id);
	EXPECT_PAGES(300, total_of(id));
}

/* Under PUD entries that have been made old, by the CPU and then by the kernel. */
TEST_PUPPET(idle_gigabytes_wake)
{
	const size_t size = 64 * GIB;
	unsigned long start = puppet_map(puppet, size, THP_OFF);
	uint64_t id;

	puppet_write(puppet, start, size, GIB);
	id = track_manual(puppet->pid);
	for (size_t stride = GIB; stride <= 8 * GIB; stride *= 2) {
		busy_ticks(puppet, id, SETTLE);
		puppet_write(puppet, start, size, stride);
		puppet_write(puppet, start + PAGE, size - PAGE, stride);
		EXPECT_PAGES(2 * size / stride, tick(id));
	}
	busy_ticks(puppet, id, SETTLE);
	puppet_syscall(puppet, SYS_madvise, start + 9 * GIB + HUGE_PAGE,
		       100 * PAGE, MADV_POPULATE_WRITE);
	EXPECT_PAGES(100, tick(id));
}

static void check_no_work(struct __test_metadata *_metadata,
			  struct wset_target before)
{
	struct wset_target after = target_of(before.id);

	EXPECT_LE(1, before.scans);
	EXPECT_LE(1, before.flushes);
	EXPECT_EQ(before.scans, after.scans);
	EXPECT_EQ(before.flushes, after.flushes);
	EXPECT_EQ(before.tables, after.tables);
}

TEST_PUPPET(an_idle_target_is_left_alone_and_right_when_it_wakes)
{
	uint64_t id = track_manual(puppet->pid);
	unsigned long start = fill(puppet, MIB);
	struct wset_target before;

	EXPECT_PAGES(256, tick(id));
	ticks(id, SETTLE - 1);
	before = target_of(id);
	EXPECT_EQ(0, ticks(id, 32 - SETTLE).pages.value);
	check_no_work(_metadata, before);

	EXPECT_EQ(32, level_of(id, 0).taken);
	EXPECT_EQ(8, level_of(id, 1).taken);
	EXPECT_EQ(2, level_of(id, 2).taken);
	EXPECT_EQ(0, last_of(id, 2).pages.value);
	EXPECT_PAGES(256, level_of(id, 2).peak_pages);

	puppet_write(puppet, start, 100 * PAGE, PAGE);
	EXPECT_PAGES(100, tick(id));
	EXPECT_EQ(before.scans + 1, target_of(id).scans);
	EXPECT_EQ(before.flushes + 1, target_of(id).flushes);
}

static void await_windows(uint64_t id, uint64_t count)
{
	uint64_t taken = level_of(id, 0).taken;

	WAIT_UNTIL(level_of(id, 0).taken >= taken + count);
}

TEST_PUPPET(an_idle_target_on_the_timer_still_gets_its_samples)
{
	unsigned long start = fill(puppet, MIB);
	uint64_t id = track_timed(puppet->pid, 10 * MSEC);
	struct wset_sample *samples;
	struct wset_target before;
	uint64_t first, last, sum = 0;
	size_t count;

	puppet_syscall(puppet, SYS_getpid);
	await_windows(id, SETTLE);
	before = target_of(id);
	first = level_of(id, 0).taken;
	await_windows(id, 20);
	last = level_of(id, 0).taken;
	check_no_work(_metadata, before);

	puppet_write(puppet, start, MIB, PAGE);
	await_windows(id, 2);
	EXPECT_PAGES(256, total_of(id));

	samples = samples_of(id, 0, &count);
	for (size_t i = first; i < last; i++)
		EXPECT_EQ(0, samples[i].pages.value);
	for (size_t i = last; i < count; i++)
		sum += samples[i].pages.value;
	EXPECT_LE(256, sum);
	free(samples);
}

TEST_PUPPET(a_target_is_not_idle_while_another_thread_runs)
{
	uint64_t id = track_manual(puppet->pid);
	unsigned long start = fill(puppet, MIB);

	puppet_hand_over(puppet, HEIR_THREAD);
	ticks(id, SETTLE);
	puppet_write(puppet, start, MIB, PAGE);
	EXPECT_PAGES(256, tick(id));
}

static struct errand {
	int pipe;
	unsigned long start;
	char stack[4 * PAGE] __attribute__((aligned(16)));
} errand;

static int run_errand(void *unused __attribute__((unused)))
{
	char byte;

	if (read(errand.pipe, &byte, 1) == 1)
		for (size_t page = 0; page < 100; page++)
			*(volatile char *)(errand.start + page * PAGE) = 1;
	return 0;
}

static long step_start_errand(const unsigned long *arg)
{
	errand.pipe = (int)arg[0];
	errand.start = arg[1];
	return clone(run_errand, errand.stack + sizeof(errand.stack),
		     CLONE_VM | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD,
		     NULL);
}

/* A write to the result makes a new thread touch 100 pages and exit. */
static int start_errand(TEST_PARAMETERS)
{
	int ends[2];

	ASSERT_EQ(0, pipe(ends));
	ASSERT_LT(0, puppet_run(puppet, step_start_errand,
				puppet_lend(puppet, ends[0]),
				fill(puppet, 100 * PAGE)));
	return ends[1];
}

static void finish_errand(TEST_PARAMETERS, int pipe)
{
	ASSERT_EQ(1, write(pipe, "", 1));
	WAIT_UNTIL(proc_field(puppet->pid, "status", "Threads:") == 1);
}

TEST_PUPPET(a_thread_that_wakes_and_exits_between_ticks_is_seen)
{
	int pipe = start_errand(_metadata, puppet);
	uint64_t id = track_manual(puppet->pid);

	ticks(id, SETTLE);
	finish_errand(_metadata, puppet, pipe);
	EXPECT_PAGES(100, tick(id));
}

TEST_PUPPET(a_thread_that_wakes_and_exits_is_seen_on_the_timer)
{
	int pipe = start_errand(_metadata, puppet);
	uint64_t id = track_timed(puppet->pid, 50 * MSEC);

	await_windows(id, SETTLE);
	finish_errand(_metadata, puppet, pipe);
	await_windows(id, 2);
	EXPECT_PAGES(100, total_of(id));
}

TEST_HARNESS_MAIN
