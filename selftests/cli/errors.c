// SPDX-License-Identifier: GPL-2.0
/* Each refusal names its cause and its fix, fails, and changes nothing. */
#include <fcntl.h>
#include <linux/capability.h>
#include <sys/prctl.h>

#include "invoke.h"
#include "kselftest_harness.h"

/* pid_max itself is never given out, and this is its ceiling. */
#define NO_SUCH_PID 4194304
#define KTHREADD 2

#define EXPECT_REFUSAL(expected, cause, fix, call)        \
	do {                                              \
		const struct invocation refused = (call); \
                                                          \
		EXPECT_STATUS(expected, refused);         \
		EXPECT_STREQ("", refused.out);            \
		EXPECT_SAYS(cause, refused.err);          \
		EXPECT_SAYS(fix, refused.err);            \
	} while (0)

FIXTURE(refusal)
{
	struct puppet puppet;
	pid_t pid;
};

FIXTURE_SETUP(refusal)
{
	self->pid = start_target(&self->puppet);
}

FIXTURE_TEARDOWN(refusal)
{
	undo_all();
}

static void drop_privilege(void)
{
	prctl(PR_CAPBSET_DROP, CAP_SYS_ADMIN);
}

TEST_F_TIMEOUT(refusal, no_privilege, TEST_SECONDS)
{
	static const char *const commands[] = { "track", "untrack", "tick",
						"levels", "series" };

	for (int i = 0; i < 5; i++)
		EXPECT_REFUSAL(1, "permission denied", "as root",
			       wsetctl_after(drop_privilege, "%s %d",
					     commands[i], self->pid));
	EXPECT_REFUSAL(1, "permission denied", "as root",
		       wsetctl_after(drop_privilege, "list"));
	EXPECT_REFUSAL(125, "permission denied", "as root",
		       wsetctl_after(drop_privilege, "run ./workload 1 exit"));
}

TEST_F_TIMEOUT(refusal, no_such_pid, TEST_SECONDS)
{
	EXPECT_REFUSAL(1, "no such process", "pgrep",
		       wsetctl("track %d", NO_SUCH_PID));
}

TEST_F_TIMEOUT(refusal, kernel_thread, TEST_SECONDS)
{
	char name[32];

	if (!file_read("/proc/2/comm", name, sizeof(name)) ||
	    strcmp(name, "kthreadd\n") != 0)
		SKIP(return, "this PID namespace has no kernel threads");
	EXPECT_REFUSAL(1, "PID 2 is a kernel thread", "pick a user process",
		       wsetctl("track %d", KTHREADD));
}

TEST_F_TIMEOUT(refusal, tracked_twice, TEST_SECONDS)
{
	uint64_t id = track_manual(self->pid);

	EXPECT_REFUSAL(1, "already tracked",
		       text_of("wsetctl untrack %d", self->pid),
		       wsetctl("track %d", self->pid));
	EXPECT_EQ(0U, target_of(id).period_ns);
}

TEST_F_TIMEOUT(refusal, out_of_range, TEST_SECONDS)
{
	EXPECT_REFUSAL(2, "--period '2h' is out of range", "1ms to 1h",
		       wsetctl("track --period 2h %d", self->pid));
	EXPECT_REFUSAL(2, "--step '5' is out of range", "1 to 4",
		       wsetctl("track --step 5 %d", self->pid));
	EXPECT_REFUSAL(125, "--step '0' is out of range", "1 to 4",
		       wsetctl("run --step 0 ./workload 1 exit"));
	EXPECT_FALSE(is_tracked(self->pid));
}

TEST_F_TIMEOUT(refusal, not_tracked, TEST_SECONDS)
{
	static const char *const commands[] = { "untrack", "tick", "series",
						"levels --json" };

	for (int i = 0; i < 4; i++)
		EXPECT_REFUSAL(1, "is not tracked",
			       text_of("wsetctl track %d", self->pid),
			       wsetctl("%s %d", commands[i], self->pid));
}

TEST_F_TIMEOUT(refusal, tick_of_a_timed_or_exited_target, TEST_SECONDS)
{
	uint64_t id = track_with(self->pid, NULL);

	EXPECT_REFUSAL(1, "ticks by the clock", "--period manual",
		       wsetctl("tick %d", self->pid));
	puppet_exit(&self->puppet);
	await_exit(id);
	EXPECT_REFUSAL(1, "has exited", "wsetctl levels",
		       wsetctl("tick %d", self->pid));
}

TEST_F_TIMEOUT(refusal, one_bad_pid_changes_nothing, TEST_SECONDS)
{
	uint64_t id;

	EXPECT_REFUSAL(1, "no such process", "nothing was changed",
		       wsetctl("track %d %d", self->pid, NO_SUCH_PID));
	ASSERT_FALSE(is_tracked(self->pid));
	id = track_manual(self->pid);
	EXPECT_REFUSAL(1, "is not tracked", "0 of the 2 targets were ticked",
		       wsetctl("tick %d %d", self->pid, NO_SUCH_PID));
	EXPECT_REFUSAL(1, "is not tracked", "nothing was untracked",
		       wsetctl("untrack %d %d", self->pid, NO_SUCH_PID));
	EXPECT_EQ(0U, target_of(id).ticks);
}

TEST_F_TIMEOUT(refusal, too_many_targets, TEST_SECONDS)
{
	struct puppet second;

	track_manual(self->pid);
	setting_change(WSET_PARAMETER("max_targets"), "%lu",
		       status_of_module().running);
	EXPECT_REFUSAL(1, "limit on targets", "parameters/max_targets",
		       wsetctl("track %d", start_target(&second)));
	EXPECT_SAYS("Limit reached: max_targets", wsetctl("list").out);
}

static void write_to_full_disk(void)
{
	dup2(open("/dev/full", O_WRONLY), STDOUT_FILENO);
}

TEST_F_TIMEOUT(refusal, output_that_cannot_be_written, TEST_SECONDS)
{
	EXPECT_REFUSAL(1, "cannot write to standard output", "No space left",
		       wsetctl_after(write_to_full_disk, "list --json"));
}

static void load_module(const void *unused __attribute__((unused)))
{
	if (syscall(SYS_finit_module, open(getenv("WSET_KO"), O_RDONLY), "", 0))
		fatal("cannot load the module again: %m");
}

FIXTURE(unloaded){};

FIXTURE_SETUP(unloaded)
{
}

FIXTURE_TEARDOWN(unloaded)
{
	undo_all();
}

TEST_F_TIMEOUT(unloaded, module_not_loaded, TEST_SECONDS)
{
	struct wset_client *opened_before = client();
	struct wset_status status;

	if (!getenv("WSET_DISPOSABLE") || !getenv("WSET_KO"))
		SKIP(return, "unloading needs WSET_DISPOSABLE and WSET_KO");
	ASSERT_EQ(0, syscall(SYS_delete_module, "wset", O_NONBLOCK));
	undo_later(load_module, "", 0);
	EXPECT_REFUSAL(1, "module is not loaded", "insmod wset.ko",
		       wsetctl("list"));
	EXPECT_REFUSAL(125, "module is not loaded", "insmod wset.ko",
		       wsetctl("run --engine module ./workload 1 exit"));
	EXPECT_EQ(-ENODEV, wset_client_status(opened_before, &status));
}

TEST_HARNESS_MAIN
