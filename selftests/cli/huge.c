// SPDX-License-Identifier: GPL-2.0
/* --no-huge-pages, and --split-huge with the process that it leaves behind. */
#include <glob.h>
#include <linux/capability.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "invoke.h"
#include "kselftest_harness.h"

#define SIZE (32 * MIB)
#define STRIDE (32 * PAGE)

FIXTURE(huge)
{
	struct puppet puppet;
	unsigned long memory;
};

FIXTURE_SETUP(huge)
{
	stop_damon_stat();
	setting_change(THP_SETTING("enabled"), "madvise");
	start_target(&self->puppet);
	self->memory = puppet_map(&self->puppet, SIZE, THP_ON);
	puppet_write(&self->puppet, self->memory, SIZE, STRIDE);
}

FIXTURE_TEARDOWN(huge)
{
	undo_all();
}

static bool all_huge(const FIXTURE_DATA(huge) * self)
{
	return smaps_pages(self->puppet.pid, self->memory, "AnonHugePages:") ==
	       SIZE / PAGE;
}

/* Only pages that were seen to be touched are split. False until it is tracked. */
static bool touch_and_tick(FIXTURE_DATA(huge) * self)
{
	puppet_write(&self->puppet, self->memory, SIZE, STRIDE);
	return !wset_client_tick(client(), WSET_BY_PID(self->puppet.pid));
}

static bool has_estimate(pid_t pid)
{
	struct wset_level levels[WSET_LEVELS];

	return !wset_client_levels(client(), WSET_BY_PID(pid), levels) &&
	       levels[0].last.has_used;
}

/* 0 if none runs. */
static pid_t find_rotator(void)
{
	glob_t files = { 0 };
	pid_t found = 0;
	char stat[1024];

	glob("/proc/[0-9]*/stat", 0, NULL, &files);
	for (size_t i = 0; i < files.gl_pathc; i++)
		if (file_read(files.gl_pathv[i], stat, sizeof(stat)) &&
		    strstr(stat, " (wset-rotator) ") && !strstr(stat, ") Z "))
			found = atoi(stat);
	globfree(&files);
	return found;
}

TEST_F_TIMEOUT(huge, are_off_for_the_command_alone, TEST_SECONDS)
{
	const char *show = "grep -h THP_enabled /proc/self/status";

	EXPECT_STREQ("THP_enabled:\t1\n", wsetctl("run %s", show).out);
	EXPECT_STREQ("THP_enabled:\t0\n",
		     wsetctl("run --no-huge-pages %s", show).out);
	EXPECT_STREQ(
		"THP_enabled:\t0\n",
		wsetctl("record -o /dev/null --no-huge-pages %s", show).out);
}

TEST_F_TIMEOUT(huge, are_estimated_and_whole_after_untrack, TEST_SECONDS)
{
	pid_t pid = self->puppet.pid;
	struct invocation untrack;
	json_t *level;

	if (!all_huge(self))
		SKIP(return, "too few free huge pages");
	EXPECT_STATUS(0, wsetctl("track --split-huge --period manual %d", pid));
	WAIT_UNTIL(touch_and_tick(self) && has_estimate(pid));
	level = json_at(parse_json(wsetctl("levels --json %d", pid).out),
			"targets.0.levels.0");
	EXPECT_BETWEEN(SIZE / PAGE, SIZE / PAGE + OWN_PAGES,
		       integer_at(level, "pages.max"));
	EXPECT_BETWEEN(SIZE / STRIDE, SIZE / STRIDE + OWN_PAGES,
		       integer_at(level, "used.last"));
	untrack = wsetctl("untrack %d", pid);
	EXPECT_STREQ("", untrack.err);
	EXPECT_TRUE(all_huge(self));
	WAIT_UNTIL(!find_rotator());
}

TEST_F_TIMEOUT(huge, are_whole_after_the_recorder_is_killed, TEST_SECONDS)
{
	struct invocation record;

	if (!all_huge(self))
		SKIP(return, "too few free huge pages");
	record = invoke_begin(
		wsetctl_path(), NULL,
		text_of("record -o /dev/null --split-huge --period manual -p %d",
			self->puppet.pid));
	WAIT_UNTIL(touch_and_tick(self) && !all_huge(self));
	kill(record.pid, SIGKILL);
	waitpid(record.pid, NULL, 0);
	WAIT_UNTIL(!find_rotator());
	EXPECT_TRUE(all_huge(self));
}

TEST_F_TIMEOUT(huge, are_whole_after_the_rotator_is_ended, TEST_SECONDS)
{
	pid_t rotator;

	if (!all_huge(self))
		SKIP(return, "too few free huge pages");
	EXPECT_STATUS(0, wsetctl("track --split-huge --period manual %d",
				 self->puppet.pid));
	WAIT_UNTIL(touch_and_tick(self) && !all_huge(self));
	rotator = find_rotator();
	ASSERT_LT(0, rotator);
	EXPECT_EQ(rotator, getsid(rotator));
	kill(rotator, SIGTERM);
	WAIT_UNTIL(!find_rotator());
	EXPECT_TRUE(all_huge(self));
}

TEST_F_TIMEOUT(huge, the_rotator_is_not_measured, TEST_SECONDS)
{
	json_t *report =
		parse_json(wsetctl("run --json --split-huge true").err);

	EXPECT_EQ(1U, integer_at(report, "targets.0.processes"));
	WAIT_UNTIL(!find_rotator());
}

static void drop_sys_nice(void)
{
	prctl(PR_CAPBSET_DROP, CAP_SYS_NICE);
}

TEST_F_TIMEOUT(huge, are_not_split_without_the_right_to_mend_them, TEST_SECONDS)
{
	EXPECT_SAYS("needs CAP_SYS_NICE",
		    wsetctl_after(drop_sys_nice, "track --split-huge %d",
				  self->puppet.pid)
			    .err);
	EXPECT_FALSE(is_tracked(self->puppet.pid));
}

TEST_HARNESS_MAIN
