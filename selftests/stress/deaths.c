// SPDX-License-Identifier: GPL-2.0
/* Activities in which a tracked process loses its memory in an awkward way. */
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "stress.h"

#define OOM_HOARD (256 * MIB)

static pthread_t leader;

static void start_thread(void *(*run)(void *))
{
	pthread_t thread;

	leader = pthread_self();
	MUST(!pthread_create(&thread, NULL, run, NULL));
}

static bool ends_cleanly(void (*life)(void))
{
	int status;
	bool tracked = run_tracked(life, &status);

	require_clean_exit(status);
	return tracked;
}

static void *exec_soon(void *unused __attribute__((unused)))
{
	live_a_little();
	exec_self();
}

static void live_until_exec(void)
{
	start_thread(exec_soon);
	for (;;)
		live_a_little();
}

static bool exec_from_thread(void)
{
	return ends_cleanly(live_until_exec);
}

static void *outlive_leader(void *unused __attribute__((unused)))
{
	MUST(!pthread_join(leader, NULL));
	live_a_little();
	sleep_ns(5 * MSEC);
	live_a_little();
	_exit(0);
}

/* pthread_exit() would load a library first, which is slow in a guest. */
static void leave_to_thread(void)
{
	start_thread(outlive_leader);
	live_a_little();
	syscall(SYS_exit, 0);
}

static bool leader_exits_first(void)
{
	return ends_cleanly(leave_to_thread);
}

/* The hoard has an end, so that a limit that fails cannot harm the machine. */
static void hoard_memory(void)
{
	struct region hoard = region_map(OOM_HOARD, PAGE, -1);

	cgroup_set(&board->oom_group, "cgroup.procs", 0);
	for (size_t offset = 0; offset < hoard.size; offset += PAGE)
		hoard.start[offset] = 1;
}

static long oom_kills(void)
{
	return file_field(cgroup_file(&board->oom_group, "memory.events"),
			  "oom_kill ");
}

static bool run_out_of_memory(void)
{
	bool tracked;
	long kills;
	int status;

	if (!board->oom_group.path[0])
		return lacks(NO_CGROUPS);
	kills = oom_kills();
	tracked = run_tracked(hoard_memory, &status);
	if (!WIFSIGNALED(status) || WTERMSIG(status) != SIGKILL)
		fail("a hoarder ended with status %#x", status);
	return tracked && oom_kills() > kills;
}

const struct activity death_activities[] = {
	{ "exec_from_thread", exec_from_thread, 500 },
	{ "leader_exits_first", leader_exits_first, 300 },
	{ "oom_kill", run_out_of_memory, 6000 },
	{},
};
