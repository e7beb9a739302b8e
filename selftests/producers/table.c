// SPDX-License-Identifier: GPL-2.0
/* Workloads whose lines are known, from each producer through the module. */
#include <jansson.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "common/common.h"
#include "kselftest_harness.h"
#include "uapi/wset_hints.h"
#include "workload.h"

#define WSETCTL "${WSETCTL:-../../user/wsetctl} "
#define REBUILT "./workload-static"
#define PLAIN "./workload-plain"
#define TOOL_DIR "../../user/valgrind"

/* The workload's stack and globals, between two of its stops. */
#define OWN_LINES 32
/* What the C library uses to start and join four threads. */
#define THREAD_LINES 400

FIXTURE(hinted)
{
	volatile struct pace *pace;
	pid_t pid;
	uint64_t id;
	struct wset_sample before; /* the total, when the work began */
};

FIXTURE_VARIANT(hinted)
{
	enum wset_producer producer;
	const char *run; /* how wsetctl run starts the workload */
};

FIXTURE_VARIANT_ADD(hinted, plugin){
	.producer = WSET_PRODUCER_RUNTIME,
	.run = "-- " REBUILT,
};

FIXTURE_VARIANT_ADD(hinted, valgrind){
	.producer = WSET_PRODUCER_VALGRIND,
	.run = "--lines -- " PLAIN,
};

typedef FIXTURE_DATA(hinted) run_t;

static void kill_group(const void *leader)
{
	kill(-*(const pid_t *)leader, SIGKILL);
}

static void exec_workload(enum wset_producer producer, const char *name)
{
	if (producer == WSET_PRODUCER_RUNTIME) {
		execl(REBUILT, REBUILT, name, NULL);
		return;
	}
	setenv("VALGRIND_LIB", TOOL_DIR, 1);
	execl(TOOL_DIR "/launcher", "valgrind", "--tool=wset", "-q",
	      "--vgdb=no", PLAIN, name, NULL);
}

/* Returns at the workload's first stop. */
static void launch(run_t *run, enum wset_producer producer, const char *name)
{
	int file = memfd_create("pace", 0);

	if (ftruncate(file, PAGE))
		fatal("ftruncate: %m");
	run->pace =
		mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
	run->pid = fork();
	if (!run->pid) {
		setpgid(0, 0);
		dup2(file, STDIN_FILENO);
		exec_workload(producer, name);
		_exit(127);
	}
	close(file);
	undo_later(kill_group, &run->pid, sizeof(run->pid));
	WAIT_UNTIL(run->pace->reached || waitpid(run->pid, NULL, WNOHANG));
	if (!run->pace->reached)
		fatal("the workload did not start");
}

static void go_to_next_stop(run_t *run)
{
	long stop = run->pace->reached;

	run->pace->allowed = stop;
	WAIT_UNTIL(run->pace->reached > stop);
}

/* A first window puts the lines that stopping uses into the total. */
static void warm_up(run_t *run, pid_t pid)
{
	run->id = track_manual(pid);
	go_to_next_stop(run);
	tick(run->id);
	run->before = total_of(run->id);
}

static struct wset_sample measure(run_t *run, enum wset_producer producer,
				  const char *name)
{
	launch(run, producer, name);
	warm_up(run, run->pid);
	go_to_next_stop(run);
	return tick(run->id);
}

static uint64_t lines_added(const run_t *run)
{
	return total_of(run->id).hinted_lines - run->before.hinted_lines;
}

/*
 * A rebuilt program has a few pages that only the C library uses. Its lines are
 * then a bound, whose low end has one for each of those.
 */
#define EXPECT_LINES_BESIDE(count, own, sample)                                \
	do {                                                                   \
		const struct wset_sample seen = (sample);                      \
                                                                               \
		EXPECT_BETWEEN(count, (count) + (own), seen.hinted_lines);     \
		EXPECT_BETWEEN(count, (count) + (own), seen.lines.low);        \
		if (variant->producer == WSET_PRODUCER_VALGRIND) {             \
			EXPECT_EQ((uint32_t)WSET_KIND_EXACT, seen.lines.kind); \
			EXPECT_EQ(seen.hinted_pages, seen.pages.value);        \
		}                                                              \
	} while (0)

/* The work's window, and what it added to the total. */
#define EXPECT_WORKLOAD(name, pages_used, lines_used)                       \
	do {                                                                \
		struct wset_sample window =                                 \
			measure(self, variant->producer, name);             \
                                                                            \
		EXPECT_LINES_BESIDE(lines_used, OWN_LINES, window);         \
		EXPECT_EQ(0U, window.flags);                                \
		EXPECT_PAGES(pages_used, window);                           \
		EXPECT_BETWEEN(lines_used, (lines_used) + OWN_LINES,        \
			       lines_added(self));                          \
		EXPECT_EQ(variant->producer, target_of(self->id).producer); \
	} while (0)

FIXTURE_SETUP(hinted)
{
	stop_damon_stat();
	setting_change(THP_SETTING("enabled"), "madvise");
	setting_change(THP_SETTING("defrag"), "madvise");
}

FIXTURE_TEARDOWN(hinted)
{
	undo_all();
}

TEST_F_TIMEOUT(hinted, every_byte_then_unmapped, TEST_SECONDS)
{
	EXPECT_WORKLOAD("dense", 8192, 524288);
}

TEST_F_TIMEOUT(hinted, one_byte_per_page, TEST_SECONDS)
{
	EXPECT_WORKLOAD("sparse", 8192, 8192);
}

TEST_F_TIMEOUT(hinted, one_byte_per_page_of_huge_pages, TEST_SECONDS)
{
	EXPECT_WORKLOAD("sparse_huge", 8192, 8192);
	EXPECT_LT(0, proc_field(self->pid, "smaps_rollup", "AnonHugePages:"));
}

TEST_F_TIMEOUT(hinted, one_field_of_each_element, TEST_SECONDS)
{
	EXPECT_WORKLOAD("fields", 4096, 65536);
}

TEST_F_TIMEOUT(hinted, a_straddle_in_each_page, TEST_SECONDS)
{
	EXPECT_WORKLOAD("straddles", 4096, 2 * 4096);
}

/* A window that holds a whole pass, while the loop runs on. */
static struct wset_sample window_of_loop(run_t *run)
{
	long passes = run->pace->passes;

	WAIT_UNTIL(run->pace->passes >= passes + 2);
	return tick(run->id);
}

#define EXPECT_TWO_LOOPS(name)                                             \
	do {                                                               \
		launch(self, variant->producer, name);                     \
		warm_up(self, self->pid);                                  \
		for (int loop = 0; loop < 2; loop++) {                     \
			go_to_next_stop(self);                             \
			for (int window = 0; window < 5; window++)         \
				EXPECT_LINES_BESIDE(LOOP_LINES, OWN_LINES, \
						    window_of_loop(self)); \
			go_to_next_stop(self);                             \
			tick(self->id);                                    \
		}                                                          \
		EXPECT_BETWEEN(2 * LOOP_LINES, 2 * LOOP_LINES + OWN_LINES, \
			       lines_added(self));                         \
	} while (0)

TEST_F_TIMEOUT(hinted, two_loops_in_the_same_pages, TEST_SECONDS)
{
	EXPECT_TWO_LOOPS("loops");
}

TEST_F_TIMEOUT(hinted, two_loops_in_a_huge_page, TEST_SECONDS)
{
	EXPECT_TWO_LOOPS("loops_huge");
	EXPECT_LT(0, proc_field(self->pid, "smaps_rollup", "AnonHugePages:"));
}

TEST_F_TIMEOUT(hinted, threads_give_their_union, TEST_SECONDS)
{
	EXPECT_LINES_BESIDE(65536, THREAD_LINES,
			    measure(self, variant->producer, "threads"));
}

/* Were the parent's hints kept, the child's 256 pages would show 64 lines each. */
TEST_F_TIMEOUT(hinted, a_child_starts_from_nothing, TEST_SECONDS)
{
	launch(self, variant->producer, "forks");
	go_to_next_stop(self);
	go_to_next_stop(self);
	warm_up(self, self->pace->child);
	go_to_next_stop(self);
	EXPECT_LINES_BESIDE(256, OWN_LINES, tick(self->id));
}

TEST_F_TIMEOUT(hinted, plain_track_finds_the_hints, TEST_SECONDS)
{
	char command[sizeof(WSETCTL) + 32];
	struct wset_target target;

	launch(self, variant->producer, "sparse");
	snprintf(command, sizeof(command), WSETCTL "track %d", self->pid);
	ASSERT_EQ(0, system(command));
	ASSERT_EQ(0,
		  wset_client_target(client(),
				     (struct wset_selector){ .pid = self->pid },
				     &target));
	go_to_next_stop(self);
	go_to_next_stop(self);
	kill(self->pid, SIGKILL);
	await_exit(target.id);
	EXPECT_EQ(variant->producer, target_of(target.id).producer);
	EXPECT_BETWEEN(8192, 8192 + OWN_LINES,
		       total_of(target.id).hinted_lines);
	untrack(target.id);
}

/* The hinted lines of a whole run, at the default period. */
static json_int_t lines_of_run(const char *how, const char *name)
{
	json_t *report, *levels;
	json_int_t lines;
	char *command;
	FILE *output;

	if (asprintf(&command, WSETCTL "run --json %s %s 2>&1 </dev/null", how,
		     name) < 0)
		fatal("out of memory");
	output = popen(command, "r");
	report = json_loadf(output, 0, NULL);
	if (pclose(output) ||
	    json_unpack(report, "{s:[{s:o}]}", "targets", "levels", &levels) ||
	    json_unpack(json_array_get(levels, WSET_LEVEL_TOTAL), "{s:I}",
			"hinted_lines", &lines))
		fatal("no report from %s", command);
	json_decref(report);
	free(command);
	return lines;
}

TEST_F_TIMEOUT(hinted, run_counts_from_start_to_exit, TEST_SECONDS)
{
	json_int_t own = lines_of_run(variant->run, "nothing");

	/* Valgrind's own memory alone is thousands of pages. */
	EXPECT_BETWEEN(1, 1000, own);
	EXPECT_BETWEEN(524288 - OWN_LINES, 524288 + OWN_LINES,
		       lines_of_run(variant->run, "dense") - own);
}

TEST(touch_hints_what_the_plugin_cannot_see)
{
	struct wset_sample window;
	run_t run;

	window = measure(&run, WSET_PRODUCER_RUNTIME, "touches");
	EXPECT_BETWEEN(3 * 1024, 3 * 1024 + OWN_LINES, window.hinted_lines);
	undo_all();
}

TEST_HARNESS_MAIN
