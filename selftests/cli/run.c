// SPDX-License-Identifier: GPL-2.0
/* wsetctl run: its report, its exit status, and what it leaves behind. */
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "invoke.h"
#include "kselftest_harness.h"

static int terminal;

FIXTURE(run)
{
	int report; /* holds an older, longer report */
	const char *path;
};

FIXTURE_SETUP(run)
{
	stop_damon_stat();
	self->report = memfd_create("report", 0);
	self->path = text_of("/proc/self/fd/%d", self->report);
	ASSERT_LT(0, dprintf(self->report, "old%100000s", ""));
}

FIXTURE_TEARDOWN(run)
{
	undo_all();
}

static json_t *target_in(const char *document)
{
	return json_at(parse_json(document), "targets.0");
}

static struct invocation begin_waiting(void (*prepare)(void))
{
	struct invocation run = invoke_begin(wsetctl_path(), prepare,
					     "run --json ./workload 8 wait");

	WAIT_UNTIL(*contents_of(run.out_fd));
	return run;
}

TEST_F_TIMEOUT(run, reports_the_total_and_untracks, TEST_SECONDS)
{
	struct invocation run =
		wsetctl("run --exact --json -- ./workload 32 exit 0");
	json_t *target = target_in(run.err);

	EXPECT_STATUS(0, run);
	EXPECT_STREQ("ready\n", run.out);
	EXPECT_STREQ("workload", json_string_value(json_at(target, "comm")));
	EXPECT_STREQ("exited", json_string_value(json_at(target, "state")));
	EXPECT_EQ(0U, integer_at(target, "execs"));
	EXPECT_BETWEEN(8192, 8192 + EXEC_PAGES,
		       integer_at(target, "levels.7.pages.last"));
	EXPECT_FALSE(is_tracked(integer_at(target, "pid")));
}

TEST_F_TIMEOUT(run, lists_every_level_and_then_the_total, TEST_SECONDS)
{
	const char *report =
		wsetctl("run -v --samples --period 1h ./workload 8 exit").err;
	json_t *target = target_in(
		wsetctl("run --samples --json --period 1h ./workload 8 exit")
			.err);

	for (int k = 0; k < WSET_LEVELS; k++) {
		report = strstr(report, text_of("level %d (", k));
		ASSERT_NE(NULL, report);
		EXPECT_BETWEEN(
			2048, 2048 + EXEC_PAGES,
			integer_at(target,
				   text_of("levels.%d.series.0.pages.value",
					   k)));
	}
	EXPECT_SAYS("\nTotal: ", report);
	EXPECT_SAYS("* partial", report);
	EXPECT_STREQ("partial",
		     json_string_value(json_at(target, "levels.0.flags.0")));
	EXPECT_TRUE(json_is_null(json_at(target, "levels.0.pages.median")));
}

TEST_F_TIMEOUT(run, marks_an_exec, TEST_SECONDS)
{
	EXPECT_SAYS("called exec 1 time.",
		    wsetctl("run -v env ./workload 1 exit").err);
}

TEST_F_TIMEOUT(run, has_the_cost_of_forks_execs_and_exits, TEST_SECONDS)
{
	json_t *target = target_in(
		wsetctl("run --json --period 1h timeout 600 ./workload 8 exit")
			.err);
	uint64_t run_ns = integer_at(target, "end_ns") -
			  integer_at(target, "start_ns");

	EXPECT_BETWEEN(1, run_ns, integer_at(target, "fork_ns"));
	EXPECT_BETWEEN(1, run_ns, integer_at(target, "exec_ns"));
	EXPECT_BETWEEN(1, run_ns, integer_at(target, "exit_ns"));
}

static void ignore_children(void)
{
	signal(SIGCHLD, SIG_IGN);
}

TEST_F_TIMEOUT(run, has_the_status_of_the_program, TEST_SECONDS)
{
	struct invocation killed = wsetctl("run ./workload 1 raise 9");

	EXPECT_STATUS(137, killed);
	EXPECT_SAYS("Total: ", killed.err);
	EXPECT_STATUS(42, wsetctl("run ./workload 1 exit 42 --help"));
	EXPECT_STATUS(3, wsetctl_after(ignore_children,
				       "run ./workload 1 exit 3"));
}

TEST_F_TIMEOUT(run, that_cannot_start_keeps_the_old_report, TEST_SECONDS)
{
	struct wset_status before = status_of_module(), after;
	struct invocation run = wsetctl("run -o %s ./absent", self->path);

	EXPECT_STATUS(127, run);
	EXPECT_SAYS("cannot run './absent': No such file", run.err);
	run = wsetctl("run -o %s /dev/null", self->path);
	EXPECT_STATUS(126, run);
	EXPECT_SAYS("Permission denied", run.err);
	EXPECT_EQ(100003U, strlen(contents_of(self->report)));
	after = status_of_module();
	EXPECT_EQ(before.running + before.exited, after.running + after.exited);
}

TEST_F_TIMEOUT(run, writes_the_report_to_a_file, TEST_SECONDS)
{
	struct invocation run =
		wsetctl("run --json -o %s ./workload 1 exit", self->path);

	EXPECT_STREQ("", run.err);
	EXPECT_EQ(20U, integer_at(target_in(contents_of(self->report)),
				  "period_ms"));
	EXPECT_SAYS("ready\nPID ",
		    wsetctl("run -o /proc/self/fd/1 ./workload 1 exit").out);
}

TEST_F_TIMEOUT(run, checks_the_file_before_the_program, TEST_SECONDS)
{
	struct invocation run = wsetctl("run -o absent/file ./workload 1 exit");

	EXPECT_STATUS(125, run);
	EXPECT_STREQ("", run.out);
	EXPECT_SAYS("cannot open 'absent/file'", run.err);
}

TEST_F_TIMEOUT(run, keeps_figures_that_it_could_not_write, TEST_SECONDS)
{
	struct invocation run = wsetctl("run -o /dev/full ./workload 1 exit");
	const char *advice = strstr(run.err, "wsetctl levels ");

	EXPECT_STATUS(125, run);
	ASSERT_NE(NULL, advice);
	EXPECT_STATUS(0, wsetctl("untrack %d",
				 atoi(advice + strlen("wsetctl levels "))));
}

/* A session's leader that opens a terminal gets it for its own. */
static void take_terminal(void)
{
	setsid();
	dup2(open(ptsname(terminal), O_RDWR), STDIN_FILENO);
}

TEST_F_TIMEOUT(run, reports_after_ctrl_c, TEST_SECONDS)
{
	struct invocation run;

	terminal = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
	ASSERT_EQ(0, unlockpt(terminal));
	run = begin_waiting(take_terminal);
	ASSERT_EQ(1, write(terminal, "\003", 1));
	run = invoke_end(run);
	EXPECT_STATUS(128 + SIGINT, run);
	EXPECT_BETWEEN(2048, 2048 + EXEC_PAGES,
		       integer_at(target_in(run.err), "levels.7.pages.last"));
	EXPECT_FALSE(is_tracked(integer_at(target_in(run.err), "pid")));
}

TEST_F_TIMEOUT(run, passes_a_signal_on, TEST_SECONDS)
{
	struct invocation run = begin_waiting(NULL);

	kill(run.pid, SIGTERM);
	run = invoke_end(run);
	EXPECT_STATUS(128 + SIGTERM, run);
	EXPECT_FALSE(is_tracked(integer_at(target_in(run.err), "pid")));
}

static pid_t program_of(const struct invocation *run)
{
	char child[32];

	if (!file_read(text_of("/proc/%d/task/%d/children", run->pid, run->pid),
		       child, sizeof(child)))
		fatal("wsetctl has no child");
	return atoi(child);
}

TEST_F_TIMEOUT(run, that_is_killed_leaves_its_program_and_no_target,
	       TEST_SECONDS)
{
	struct invocation run = begin_waiting(NULL);
	pid_t program = program_of(&run);

	ASSERT_TRUE(is_tracked(program));
	kill(run.pid, SIGKILL);
	waitpid(run.pid, NULL, 0);
	WAIT_UNTIL(!is_tracked(program));
	EXPECT_EQ(0, kill(program, SIGKILL));
}

TEST_F_TIMEOUT(run, leaves_the_name_of_its_program_to_track, TEST_SECONDS)
{
	struct invocation run = begin_waiting(NULL);
	pid_t program = program_of(&run);
	json_t *target;

	EXPECT_STATUS(0, wsetctl("track --period 1h %d", program));
	EXPECT_STATUS(1, wsetctl("track %d", program));
	EXPECT_SAYS(" [owned, ID ", wsetctl("list").out);
	target = target_in(wsetctl("levels --json %d", program).out);
	EXPECT_EQ(3600000U, integer_at(target, "period_ms"));
	EXPECT_STATUS(0, wsetctl("untrack %d", program));
	kill(run.pid, SIGTERM);
	EXPECT_BETWEEN(2048, 2048 + EXEC_PAGES,
		       integer_at(target_in(invoke_end(run).err),
				  "levels.7.pages.last"));
}

TEST_F_TIMEOUT(run, says_so_if_its_target_was_taken, TEST_SECONDS)
{
	struct invocation run = begin_waiting(NULL);

	EXPECT_EQ(0,
		  wset_client_untrack(client(), WSET_BY_PID(program_of(&run))));
	kill(run.pid, SIGTERM);
	EXPECT_SAYS("no report: the target was untracked", invoke_end(run).err);
}

TEST_F_TIMEOUT(run, counts_lines_under_valgrind, TEST_SECONDS)
{
	struct invocation run;
	json_t *target;

	if (strstr(wsetctl("--version").out, "Valgrind tool is not built"))
		SKIP(return, "the Valgrind tool is not built");
	run = wsetctl("run --lines --exact --json ./workload 8 exit 5");
	target = target_in(run.err);
	EXPECT_STATUS(5, run);
	EXPECT_STREQ("workload", json_string_value(json_at(target, "comm")));
	EXPECT_STREQ("valgrind",
		     json_string_value(json_at(target, "producer")));
	EXPECT_STREQ("exact",
		     json_string_value(json_at(target, "levels.7.lines.kind")));
	/* One line in each of 2048 pages; the loader's pages can have all 64. */
	EXPECT_BETWEEN(2048,
		       2048 + 64 * (integer_at(target, "levels.7.pages.last") -
				    2048),
		       integer_at(target, "levels.7.lines.last"));
	EXPECT_SAYS("ran slower under Valgrind", run.err);
}

static void remove_file(const void *path)
{
	unlink(path);
}

TEST_F_TIMEOUT(run, says_what_to_install_for_lines, TEST_SECONDS)
{
	char lone[] = "/tmp/wsetctl-XXXXXX";
	int copy = mkstemp(lone);
	struct invocation run;

	undo_later(remove_file, lone, sizeof(lone));
	ASSERT_LT(0, sendfile(copy, open(wsetctl_path(), O_RDONLY), NULL, GIB));
	fchmod(copy, 0700);
	close(copy);
	run = invoke_end(invoke_begin(lone, NULL, "run --lines ./workload"));
	EXPECT_STATUS(125, run);
	EXPECT_SAYS("install valgrind", run.err);
	run = invoke_end(invoke_begin(lone, NULL, "--version"));
	EXPECT_SAYS("install wset-dev", run.out);
}

TEST_HARNESS_MAIN
