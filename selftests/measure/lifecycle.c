// SPDX-License-Identifier: GPL-2.0
/* From the start of tracking, through threads, fork and exec, to its end. */
#include <fcntl.h>

#include "measure.h"

#define MANY_TARGETS 24

static void clear_and_flush(pid_t pid)
{
	clear_refs(pid, 1);
	/* Only this mode flushes the TLB. */
	clear_refs(pid, 4);
}

TEST_PUPPET(what_was_touched_before_tracking_is_not_counted)
{
	unsigned long start = fill(puppet, 4 * MIB);
	uint64_t id;

	fill_huge(puppet, HUGE_PAGE);
	id = track_manual(puppet->pid);
	EXPECT_EQ(0, tick(id).pages.value);
	EXPECT_EQ(0, total_of(id).pages.value);

	puppet_write(puppet, start, 100 * PAGE, PAGE);
	exit_and_await(puppet, id);
	EXPECT_PAGES(100, total_of(id));
}

TEST_PUPPET(a_loop_that_was_running_already_is_seen_at_once)
{
	uint64_t id;

	puppet_loop(puppet, fill(puppet, 64 * PAGE), 64 * PAGE, PAGE);
	id = track_manual(puppet->pid);
	puppet_await_pass(puppet);
	EXPECT_PAGES(64, tick(id));
}

TEST_PUPPET(tracking_again_starts_from_nothing)
{
	uint64_t id = track_manual(puppet->pid);
	unsigned long start = fill(puppet, MIB);

	EXPECT_PAGES(256, tick(id));
	untrack(id);
	id = track_manual(puppet->pid);
	puppet_write(puppet, start, 100 * PAGE, PAGE);
	EXPECT_PAGES(100, tick(id));
	EXPECT_PAGES(100, total_of(id));
}

TEST_PUPPET(without_snapshots_only_the_total_is_kept)
{
	uint64_t id =
		track_manual(puppet->pid, .options = WSET_OPT_NO_SNAPSHOTS);
	unsigned long start = puppet_map(puppet, 1000 * PAGE, THP_OFF);

	for (size_t pages = 100; pages <= 800; pages += 100) {
		puppet_write(puppet, start, pages * PAGE, PAGE);
		tick(id);
		EXPECT_PAGES(pages, total_of(id));
	}
	puppet_write(puppet, start, 1000 * PAGE, PAGE);
	puppet_syscall(puppet, SYS_munmap, start, 900 * PAGE);
	exit_and_await(puppet, id);

	EXPECT_PAGES(1000, total_of(id));
	for (unsigned int level = 0; level < WSET_LEVEL_TOTAL; level++) {
		EXPECT_EQ(0, level_of(id, level).taken);
		EXPECT_FALSE(level_of(id, level).has_last);
	}
}

/* A budget of next to nothing spaces the scans out, and loses no page. */
TEST_PUPPET(without_snapshots_a_budget_skips_scans)
{
	unsigned long start = puppet_map(puppet, 4 * MIB, THP_OFF);
	uint64_t id = track_timed(puppet->pid, WSET_PERIOD_DEFAULT_NS,
				  .options = WSET_OPT_NO_SNAPSHOTS,
				  .budget_ppm = 1);

	puppet_loop(puppet, start, 4 * MIB, PAGE);
	puppet_await_pass(puppet);
	WAIT_UNTIL(target_of(id).ticks > 32);
	puppet_stop_loop(puppet);
	exit_and_await(puppet, id);
	EXPECT_GT(target_of(id).ticks / 4, target_of(id).scans);
	EXPECT_PAGES(4 * MIB / PAGE, total_of(id));
}

/* Forks of one process, so that they all use the same addresses. */
TEST_PUPPET(many_targets_keep_their_own_figures)
{
	struct puppet puppets[MANY_TARGETS] = { *puppet };
	uint64_t ids[MANY_TARGETS];

	for (int i = 1; i < MANY_TARGETS; i++)
		puppet_start(&puppets[i]);
	for (int i = 0; i < MANY_TARGETS; i++)
		ids[i] = track_timed(puppets[i].pid, (20 + i % 3 * 15) * MSEC);
	for (int i = 0; i < MANY_TARGETS; i++)
		fill(&puppets[i], (i + 1) * PAGE * 20);

	for (int i = 0; i < MANY_TARGETS; i++) {
		uint64_t touched = monotonic_ns();

		WAIT_UNTIL(level_of(ids[i], 0).last.start_ns > touched);
		EXPECT_PAGES((i + 1) * 20UL, total_of(ids[i]));
		EXPECT_EQ(puppets[i].pid, target_of(ids[i]).pid);
	}
}

TEST_PUPPET(from_exec_leaves_out_the_program_before)
{
	uint64_t id = track_manual(puppet->pid, .options = WSET_OPT_FROM_EXEC);
	struct wset_sample window;

	fill(puppet, 8 * MIB);
	puppet_exec(puppet);
	fill(puppet, 8 * MIB);
	window = tick(id);
	EXPECT_PAGES_BESIDE(2048, EXEC_PAGES, window);
	EXPECT_NO_FLAG(WSET_SAMPLE_EXEC, window);
	EXPECT_EQ(window.pages.value, total_of(id).pages.value);
	EXPECT_EQ(0, target_of(id).execs);
}

/* The environment becomes @arg[1] times the 128 KiB at @arg[0]. */
static long step_set_environment(const unsigned long *arg)
{
	static char *variables[9];
	char *variable = (char *)arg[0];

	memset(variable, '=', 128 * KIB - 1);
	for (size_t i = 0; i < arg[1]; i++)
		variables[i] = variable;
	environ = variables;
	return 0;
}

static uint64_t pages_of_an_exec(struct puppet *puppet, size_t environment)
{
	uint64_t id = track_manual(puppet->pid, .options = WSET_OPT_FROM_EXEC);

	puppet_run(puppet, step_set_environment, fill(puppet, 128 * KIB),
		   environment / (128 * KIB));
	puppet_exec(puppet);
	exit_and_await(puppet, id);
	return total_of(id).pages.value;
}

/* The kernel builds it at one address, and then moves it to another. */
TEST_PUPPET(a_large_environment_counts_once)
{
	struct puppet control;
	uint64_t without;

	puppet_start(&control);
	without = pages_of_an_exec(&control, 0);
	EXPECT_BETWEEN(without + 256 - OWN_PAGES, without + 256 + OWN_PAGES,
		       pages_of_an_exec(puppet, MIB));
}

TEST_PUPPET(clear_refs_between_an_exec_and_the_first_tick_is_flagged)
{
	uint64_t id = track_manual(puppet->pid);

	puppet_exec(puppet);
	WAIT_UNTIL(target_of(id).execs == 1);
	fill(puppet, MIB);
	clear_and_flush(puppet->pid);
	EXPECT_FLAG(WSET_SAMPLE_DISTURBED, tick(id));
	EXPECT_FLAG(WSET_SAMPLE_DISTURBED, total_of(id));
}

/* The task that runs the steps is target @id, or one of its threads. */
static void check_exec(TEST_PARAMETERS, uint64_t id)
{
	struct wset_sample window;

	fill(puppet, 8 * MIB);
	puppet_exec(puppet);
	fill(puppet, 8 * MIB);
	window = tick(id);
	EXPECT_PAGES_BESIDE(4096, EXEC_PAGES, window);
	EXPECT_FLAG(WSET_SAMPLE_EXEC, window);

	fill(puppet, MIB);
	EXPECT_PAGES(256, tick(id));
	EXPECT_EQ(1, target_of(id).execs);
	EXPECT_EQ(puppet->tid, target_of(id).pid);
	EXPECT_EQ(WSET_STATE_RUNNING, target_of(id).state);
}

TEST_PUPPET(the_last_moment_before_exec_counts)
{
	check_exec(_metadata, puppet, track_manual(puppet->pid));
}

TEST_PUPPET(an_exec_from_a_thread_is_followed)
{
	uint64_t id = track_manual(puppet->pid);

	puppet_hand_over(puppet, HEIR_THREAD);
	check_exec(_metadata, puppet, id);
	exit_and_await(puppet, id);
}

TEST_PUPPET(the_exec_of_a_vfork_child_is_followed)
{
	uint64_t id, total;

	puppet_hand_over(puppet, HEIR_VFORK);
	id = track_manual(puppet->tid);
	check_exec(_metadata, puppet, id);
	total = total_of(id).pages.value;

	/* The memory that it started in lives on, and is no longer its own. */
	puppet_hand_back(puppet);
	await_exit(id);
	fill(puppet, MIB);
	EXPECT_PAGES(total, total_of(id));
	id = track_manual(puppet->pid);
	fill(puppet, MIB);
	EXPECT_PAGES(256, tick(id));
}

TEST_PUPPET(a_vfork_child_that_never_execs_is_seen_to_exit)
{
	uint64_t id;

	puppet_hand_over(puppet, HEIR_VFORK);
	id = track_timed(puppet->tid, WSET_PERIOD_DEFAULT_NS);
	fill(puppet, MIB);
	puppet_hand_back(puppet);
	await_exit(id);
	EXPECT_PAGES(256, total_of(id));
}

TEST_PUPPET(the_exec_of_a_vfork_child_is_not_its_parents)
{
	uint64_t id = track_manual(puppet->pid);
	struct wset_sample window;

	puppet_hand_over(puppet, HEIR_VFORK);
	puppet_exec(puppet);
	fill(puppet, 4 * MIB);
	puppet_hand_back(puppet);
	window = tick(id);
	EXPECT_PAGES_BESIDE(0, 2 * OWN_PAGES, window);
	EXPECT_NO_FLAG(WSET_SAMPLE_EXEC, window);

	fill(puppet, MIB);
	EXPECT_PAGES(256, tick(id));
	EXPECT_EQ(0, target_of(id).execs);
}

TEST_PUPPET(a_forked_child_adds_nothing_to_its_parent)
{
	unsigned long start = fill(puppet, 2 * MIB);
	uint64_t id = track_manual(puppet->pid);

	puppet_write(puppet, start, 100 * PAGE, PAGE);
	puppet_hand_over(puppet, HEIR_FORK);
	puppet_write(puppet, start, 2 * MIB, PAGE);
	EXPECT_PAGES(100, tick(id));
	puppet_hand_back(puppet);
	EXPECT_PAGES(0, tick(id));
	EXPECT_EQ(WSET_STATE_RUNNING, target_of(id).state);
}

TEST_PUPPET(forking_like_a_shell_disturbs_nothing)
{
	uint64_t id = track_manual(puppet->pid, .options = WSET_OPT_FROM_EXEC);

	puppet_exec(puppet);
	for (unsigned int round = 0; round < 12; round++) {
		puppet_pin(puppet, round);
		puppet_hand_over(puppet, HEIR_FORK);
		if (round % 2)
			EXPECT_EQ(0, tick(id).flags);
		if (round % 3 == 0)
			puppet_exec(puppet);
		puppet_hand_back(puppet);
		EXPECT_EQ(0, tick(id).flags);
	}
	exit_and_await(puppet, id);
	EXPECT_EQ(0, total_of(id).flags);
}

static bool leader_has_exited(pid_t pid)
{
	char path[64], text[512];

	snprintf(path, sizeof(path), "/proc/%d/stat", pid);
	return file_read(path, text, sizeof(text)) && strstr(text, ") Z ");
}

static void check_last_thread(TEST_PARAMETERS, uint64_t id)
{
	fill(puppet, MIB);
	EXPECT_PAGES(256, tick(id));
	EXPECT_EQ(WSET_STATE_RUNNING, target_of(id).state);
	EXPECT_EQ(puppet->pid, target_of(id).pid);
	fill(puppet, MIB);
	exit_and_await(puppet, id);
	EXPECT_PAGES(512, total_of(id));
}

TEST_PUPPET(tracking_outlives_the_leader)
{
	uint64_t id = track_manual(puppet->pid);

	puppet_hand_over(puppet, HEIR_LAST_THREAD);
	WAIT_UNTIL(leader_has_exited(puppet->pid));
	check_last_thread(_metadata, puppet, id);
}

TEST_PUPPET(a_process_without_its_leader_can_be_tracked)
{
	puppet_hand_over(puppet, HEIR_LAST_THREAD);
	WAIT_UNTIL(leader_has_exited(puppet->pid));
	check_last_thread(_metadata, puppet, track_manual(puppet->pid));
}

TEST_PUPPET(a_thread_stands_for_its_process)
{
	puppet_hand_over(puppet, HEIR_THREAD);
	check_last_thread(_metadata, puppet, track_manual(puppet->tid));
}

TEST_PUPPET(the_last_moment_before_sigkill_counts)
{
	uint64_t id = track_manual(puppet->pid);

	fill(puppet, MIB);
	tick(id);
	fill(puppet, 2 * MIB);
	puppet_kill(puppet);
	await_exit(id);

	EXPECT_PAGES(512, last_of(id, 0));
	EXPECT_PAGES(768, last_of(id, 1));
	EXPECT_PAGES(768, total_of(id));
	EXPECT_EQ(1, level_of(id, WSET_LEVEL_TOTAL).taken);
}

/* A file cannot be sealed while any address space has it mapped to write. */
static int map_sealable(TEST_PARAMETERS)
{
	int fd = memfd_create("sealable", MFD_ALLOW_SEALING);

	ASSERT_EQ(0, ftruncate(fd, MIB));
	puppet_write(puppet,
		     puppet_map_file(puppet, MIB, MAP_SHARED,
				     puppet_lend(puppet, fd)),
		     MIB, PAGE);
	EXPECT_EQ(-1, fcntl(fd, F_ADD_SEALS, F_SEAL_WRITE));
	EXPECT_EQ(EBUSY, errno);
	return fd;
}

TEST_PUPPET(memory_is_not_kept_alive_after_exit)
{
	uint64_t id = track_timed(puppet->pid, WSET_PERIOD_DEFAULT_NS);
	int fd = map_sealable(_metadata, puppet);

	exit_and_await(puppet, id);
	WAIT_UNTIL(fcntl(fd, F_ADD_SEALS, F_SEAL_WRITE) == 0);
	EXPECT_PAGES(256, total_of(id));
}

TEST_PUPPET(memory_is_not_kept_alive_after_exec)
{
	uint64_t id = track_manual(puppet->pid);
	int fd = map_sealable(_metadata, puppet);

	EXPECT_PAGES(256, tick(id));
	puppet_exec(puppet);
	WAIT_UNTIL(fcntl(fd, F_ADD_SEALS, F_SEAL_WRITE) == 0);
}

TEST_PUPPET(accessed_bits_are_given_back_at_untrack)
{
	unsigned long before = fill(puppet, MIB), during = fill(puppet, MIB);
	unsigned long huge = fill_huge(puppet, HUGE_PAGE);
	uint64_t id;

	clear_and_flush(puppet->pid);
	puppet_read(puppet, before, 50 * PAGE, PAGE);

	id = track_manual(puppet->pid);
	puppet_read(puppet, during, 100 * PAGE, PAGE);
	puppet_read(puppet, huge, 1, 1);
	ticks(id, 8);
	EXPECT_EQ(0, smaps_pages(puppet->pid, during, "Referenced:"));

	untrack(id);
	EXPECT_EQ(50, smaps_pages(puppet->pid, before, "Referenced:"));
	EXPECT_EQ(100, smaps_pages(puppet->pid, during, "Referenced:"));
	EXPECT_EQ(512, smaps_pages(puppet->pid, huge, "Referenced:"));
}

TEST_HARNESS_MAIN
