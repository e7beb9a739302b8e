// SPDX-License-Identifier: GPL-2.0
/* A target is one process and one address space, whatever the PIDs say. */
#include "harden.h"

#define LAST_PID "/proc/sys/kernel/ns_last_pid"
#define NO_LAST_PID "the kernel has no ns_last_pid"
#define OLD_PAGES 300
#define NEW_PAGES 100

/* Returns the ID of the target that has exited and left its PID to @puppet. */
static uint64_t reuse_pid(struct puppet *puppet)
{
	uint64_t since_ns = monotonic_ns();

	/* A kernel worker may take the PID first, and keep it for minutes. */
	for (;;) {
		pid_t pid = puppet->pid;
		uint64_t id = track_manual(pid);

		fill(puppet, OLD_PAGES * PAGE);
		puppet_exit(puppet);
		file_put_number(LAST_PID, pid - 1);
		puppet_start(puppet);
		if (puppet->pid == pid)
			return id;
		untrack(id);
		wait_more(since_ns, "a PID to be used again");
	}
}

static uint64_t id_of(pid_t pid)
{
	struct wset_target target;

	return wset_client_target(client(), WSET_BY_PID(pid), &target) ?
		       0 :
		       target.id;
}

TEST_PUPPET(heir_to_a_pid_is_not_tracked)
{
	uint64_t old;

	if (access(LAST_PID, W_OK))
		SKIP(return, NO_LAST_PID);
	old = reuse_pid(puppet);
	fill(puppet, NEW_PAGES * PAGE);
	puppet_exec(puppet);
	await_exit(old);
	EXPECT_EQ(-ESRCH, wset_client_tick(client(), WSET_BY_PID(puppet->pid)));
	EXPECT_PAGES(OLD_PAGES, total_of(old));
	EXPECT_EQ(0U, target_of(old).execs);
}

TEST_PUPPET(heir_to_a_pid_is_a_target_of_its_own)
{
	uint64_t old, new;

	if (access(LAST_PID, W_OK))
		SKIP(return, NO_LAST_PID);
	old = reuse_pid(puppet);
	new = track_manual(puppet->pid);
	EXPECT_LT(old, new);
	EXPECT_EQ(new, id_of(puppet->pid));
	fill(puppet, NEW_PAGES * PAGE);
	EXPECT_PAGES(NEW_PAGES, tick(new));

	exit_and_await(puppet, new);
	await_exit(old);
	EXPECT_PAGES(OLD_PAGES, total_of(old));
	EXPECT_PAGES(NEW_PAGES, total_of(new));
	EXPECT_EQ(new, id_of(puppet->pid));
	EXPECT_EQ(0, wset_client_untrack(client(), WSET_BY_PID(puppet->pid)));
	EXPECT_EQ(old, id_of(puppet->pid));
}

static void expect_refused(struct __test_metadata *_metadata, pid_t pid,
			   int error)
{
	EXPECT_EQ(-error, wset_client_track(client(), pid, NULL, NULL));
	EXPECT_STRNE("", wset_client_message(client()));
}

static void expect_both_see(TEST_PARAMETERS, uint64_t first, uint64_t second)
{
	tick(first);
	fill(puppet, NEW_PAGES * PAGE);
	EXPECT_PAGES(NEW_PAGES, tick(first));
	EXPECT_PAGES(NEW_PAGES, tick(second));
	puppet_hand_back(puppet);
}

TEST_PUPPET(child_that_shares_the_memory_of_a_target)
{
	uint64_t id = track_manual(puppet->pid);

	puppet_hand_over(puppet, HEIR_VFORK);
	expect_both_see(_metadata, puppet, id, track_manual(puppet->tid));
}

TEST_PUPPET(parent_that_shares_the_memory_of_a_target)
{
	uint64_t id;

	puppet_hand_over(puppet, HEIR_VFORK);
	id = track_manual(puppet->tid);
	expect_both_see(_metadata, puppet, id, track_manual(puppet->pid));
}

TEST_PUPPET(thread_of_a_target)
{
	track_manual(puppet->pid);
	puppet_hand_over(puppet, HEIR_THREAD);
	expect_refused(_metadata, puppet->tid, EEXIST);
}

TEST_HARNESS_MAIN
