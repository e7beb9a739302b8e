// SPDX-License-Identifier: GPL-2.0
/* A process that cannot release its mmap lock. */
#include <sys/wait.h>

#include "common/stall.h"
#include "harden.h"

#define SIZE (4 * MIB)
#define PAGES (SIZE / PAGE)
/* Starting a thread runs much of the C library. */
#define THREAD_PAGES 256

#define TEST_STALL(name)                                  \
	static void stalled_##name(TEST_PARAMETERS);      \
	TEST_F_TIMEOUT(wset, name, TEST_SECONDS)          \
	{                                                 \
		if (!can_stall())                         \
			SKIP(return, NO_STALL);           \
		stalled_##name(_metadata, &self->puppet); \
	}                                                 \
	static void stalled_##name(TEST_PARAMETERS)

TEST_STALL(its_tick_is_refused_and_loses_nothing)
{
	uint64_t id = track_manual(puppet->pid), other_id;
	struct puppet other;

	puppet_start(&other);
	other_id = track_manual(other.pid);
	fill(puppet, SIZE);
	stall(puppet);
	EXPECT_EQ(-EAGAIN, wset_client_tick(client(), WSET_BY_ID(id)));
	EXPECT_EQ(0U, level_of(id, 0).taken);
	fill(&other, SIZE);
	EXPECT_PAGES(PAGES, tick(other_id));

	unstall(puppet);
	EXPECT_PAGES_BESIDE(PAGES, THREAD_PAGES, tick(id));
}

TEST_STALL(it_can_be_read_and_untracked)
{
	uint64_t id = track_timed(puppet->pid, WSET_PERIOD_MIN_NS,
				  .options = WSET_OPT_NO_IDLE_SKIP);

	stall(puppet);
	for (int i = 0; i < DEBUGFS_FILES; i++)
		EXPECT_EQ(0, file_drain(debugfs_files[i]));
	EXPECT_EQ(WSET_STATE_RUNNING, target_of(id).state);
	untrack(id);

	unstall(puppet);
	id = track_manual(puppet->pid);
	fill(puppet, SIZE);
	EXPECT_PAGES_BESIDE(PAGES, THREAD_PAGES, tick(id));
}

/* Its pages miss one window of a cgroup's. Returns that target. */
static uint64_t miss_a_window(TEST_PARAMETERS, struct puppet *other)
{
	struct cgroup group;
	uint64_t id;

	cgroup_make(&group, GIB);
	puppet_start(other);
	cgroup_set(&group, "cgroup.procs", puppet->pid);
	cgroup_set(&group, "cgroup.procs", other->pid);
	id = track_manual(0, .cgroup = cgroup_name(&group));
	fill(puppet, 2 * SIZE);
	stall(puppet);
	fill(other, SIZE);
	EXPECT_FLAG(WSET_SAMPLE_INCOMPLETE, tick(id));
	EXPECT_BETWEEN(PAGES, PAGES + THREAD_PAGES, last_of(id, 0).pages.value);
	unstall(puppet);
	return id;
}

TEST_STALL(its_group_ticks_without_it_and_says_so)
{
	struct puppet other;
	uint64_t id;

	if (!cgroups_available())
		SKIP(return, NO_CGROUPS);
	id = miss_a_window(_metadata, puppet, &other);
	EXPECT_FLAG(WSET_SAMPLE_INCOMPLETE, tick(id));
	EXPECT_PAGES_BESIDE(3 * PAGES, THREAD_PAGES, total_of(id));
}

TEST_STALL(the_window_that_gets_its_pages_says_so_after_it_exits)
{
	struct puppet other;
	uint64_t id;

	if (!cgroups_available())
		SKIP(return, NO_CGROUPS);
	id = miss_a_window(_metadata, puppet, &other);
	puppet_exit(puppet);
	EXPECT_FLAG(WSET_SAMPLE_INCOMPLETE, tick(id));
	EXPECT_LE(2 * PAGES, last_of(id, 0).pages.value);
	fill(&other, SIZE);
	EXPECT_PAGES(PAGES, tick(id));
}

TEST_STALL(a_request_to_track_it_can_be_killed)
{
	struct wset_client *own;
	pid_t requester;
	int status;

	stall(puppet);
	requester = fork();
	ASSERT_LE(0, requester);
	if (!requester)
		_exit(wset_client_open(&own) ||
		      wset_client_track(own, puppet->pid, NULL, NULL));
	WAIT_UNTIL(any_thread_shows(requester, "stack", "[wset]"));
	ASSERT_EQ(0, kill(requester, SIGKILL));
	WAIT_UNTIL(waitpid(requester, &status, WNOHANG) == requester);
	EXPECT_TRUE(WIFSIGNALED(status));

	/* It has left no target in the way. */
	unstall(puppet);
	WAIT_UNTIL(!wset_client_track(client(), puppet->pid, NULL, NULL));
	EXPECT_EQ(0, wset_client_untrack(client(), WSET_BY_PID(puppet->pid)));
}

TEST_HARNESS_MAIN
