// SPDX-License-Identifier: GPL-2.0
/* Activities in which a target makes children. */
#include <sched.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "stress.h"

#define STACK_SIZE (64 * KIB)

void live_a_little(void)
{
	struct region region = region_random();

	region_finish(&region);
}

void exec_self(void)
{
	execl("/proc/thread-self/exe", "stress", AFTER_EXEC, NULL);
	fail("cannot exec: %m");
}

bool run_tracked(void (*life)(void), int *status)
{
	int gate = eventfd(0, EFD_CLOEXEC);
	eventfd_t opened;
	uint64_t id;
	pid_t pid;

	MUST(gate >= 0);
	pid = fork();
	MUST(pid >= 0);
	if (!pid) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		MUST(!eventfd_read(gate, &opened));
		life();
		_exit(0);
	}
	id = try_track(pid, random_below(MODES));
	MUST(!eventfd_write(gate, 1));
	close(gate);
	if (id && one_in(4)) {
		nap_up_to(50);
		try_untrack(WSET_BY_ID(id));
	}
	MUST(waitpid(pid, status, 0) == pid);
	if (id)
		try_untrack(WSET_BY_ID(id));
	return id;
}

static __thread struct region inherited;

static void check_and_copy(void)
{
	region_check(&inherited);
	inherited.salt++;
	region_fill(&inherited);
	region_check(&inherited);
}

void require_clean_exit(int status)
{
	if (status)
		fail("a child ended with status %#x", status);
}

static bool fork_child(void)
{
	bool tracked;
	int status;

	inherited = region_random();
	tracked = run_tracked(check_and_copy, &status);
	require_clean_exit(status);
	region_finish(&inherited);
	return tracked;
}

static int borrow_memory(void *region)
{
	region_check(region);
	if (one_in(4))
		exec_self();
	return 0;
}

static bool vfork_child(void)
{
	struct region stack = region_map(STACK_SIZE, PAGE, -1);
	struct region region = region_random();
	pid_t pid = clone(borrow_memory, stack.start + stack.size,
			  CLONE_VM | CLONE_VFORK | SIGCHLD, &region);
	int status;

	MUST(pid > 0);
	MUST(waitpid(pid, &status, 0) == pid);
	require_clean_exit(status);
	region_finish(&region);
	region_unmap(&stack);
	return true;
}

const struct activity child_activities[] = {
	{ "fork", fork_child, 1000 },
	{ "vfork", vfork_child, 500 },
	{},
};
