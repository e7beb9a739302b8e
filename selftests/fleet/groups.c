// SPDX-License-Identifier: GPL-2.0
/* How each command names, shows and refuses a group. */
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "cli/invoke.h"
#include "harden/support/cgroup.h"
#include "kselftest_harness.h"

FIXTURE(group)
{
	struct cgroup cgroup;
	const char *name; /* "/wset-test-..." */
	struct puppet first, second;
};

static void untrack_cgroups(const void *name)
{
	struct wset_target *targets;
	size_t count;

	if (wset_client_targets(client(), &targets, &count))
		return;
	for (size_t i = 0; i < count; i++)
		if (strstr(targets[i].cgroup, name))
			untrack(targets[i].id);
	free(targets);
}

FIXTURE_SETUP(group)
{
	if (!cgroups_available())
		SKIP(return, NO_CGROUPS);
	stop_damon_stat();
	cgroup_make(&self->cgroup, GIB);
	self->name = strrchr(self->cgroup.path, '/');
	undo_later(untrack_cgroups, self->name, strlen(self->name) + 1);
	cgroup_set(&self->cgroup, "cgroup.procs", start_target(&self->first));
	cgroup_set(&self->cgroup, "cgroup.procs", start_target(&self->second));
}

FIXTURE_TEARDOWN(group)
{
	undo_all();
}

static json_t *target_in(const char *document)
{
	return json_at(parse_json(document), "targets.0");
}

static void write_pages(struct puppet *puppet, size_t size)
{
	puppet_write(puppet, puppet_map(puppet, size, THP_OFF), size, PAGE);
}

#define EXPECT_REFUSAL(expected, cause, call)             \
	do {                                              \
		const struct invocation refused = (call); \
                                                          \
		EXPECT_STATUS(expected, refused);         \
		EXPECT_SAYS(cause, refused.err);          \
	} while (0)

TEST_F_TIMEOUT(group, is_named_in_any_form_by_every_command, TEST_SECONDS)
{
	const char *name = self->name;
	json_t *target;

	EXPECT_STATUS(0, wsetctl("track --period manual --cgroup %s/",
				 self->cgroup.path));
	write_pages(&self->first, 4 * MIB);
	write_pages(&self->second, 2 * MIB);
	EXPECT_STATUS(0, wsetctl("tick --cgroup %s", name + 1));
	target = target_in(wsetctl("levels --json --processes %s", name).out);
	EXPECT_STREQ(name, json_string_value(json_at(target, "cgroup")));
	EXPECT_TRUE(json_is_null(json_at(target, "pid")));
	EXPECT_EQ(2U, integer_at(target, "running_processes"));
	EXPECT_BETWEEN(6 * MIB, 6 * MIB + 2 * OWN_PAGES * PAGE,
		       integer_at(target, "levels.0.anonymous_bytes"));
	for (int i = 0; i < 2; i++) {
		json_t *member = json_at(target, text_of("members.%d", i));
		size_t pages = (pid_t)integer_at(member, "pid") ==
					       self->first.pid ?
				       1024 :
				       512;

		EXPECT_BETWEEN(pages, pages + OWN_PAGES,
			       integer_at(member, "levels.0.pages.last"));
	}
	EXPECT_SAYS(text_of("\n%7d running ", self->second.pid),
		    wsetctl("levels --processes %s", name).out);
	EXPECT_SAYS(text_of("Cgroup %s, level 0 (1 tick): 1 sample", name),
		    wsetctl("series --cgroup %s", name).out);
	EXPECT_SAYS(text_of("%s (cgroup, 2 processes)\n", name),
		    wsetctl("list").out);
	EXPECT_STATUS(0, wsetctl("untrack %s", self->cgroup.path));
	EXPECT_REFUSAL(1, text_of("cgroup %s is not tracked", name),
		       wsetctl("levels %s", name));
}

static void remove_directory(const void *path)
{
	rmdir(path);
}

TEST_F_TIMEOUT(group, only_a_name_that_is_tracked_is_refused, TEST_SECONDS)
{
	const char *name = self->name,
		   *inner = text_of("%s/in", self->cgroup.path);

	ASSERT_EQ(0, mkdir(inner, 0755));
	undo_later(remove_directory, inner, strlen(inner) + 1);
	/* This must leave the first untracked, or what follows would fail. */
	EXPECT_REFUSAL(1, "no such cgroup",
		       wsetctl("track %s %s/absent", name, name));
	EXPECT_STATUS(0, wsetctl("track --period manual %s", name));
	EXPECT_REFUSAL(1, "is already tracked", wsetctl("track %s", name));
	EXPECT_STATUS(0, wsetctl("track %s", inner));
	EXPECT_REFUSAL(1, text_of("levels --processes %s", name),
		       wsetctl("levels %d", self->first.pid));
	EXPECT_STATUS(0, wsetctl("track %d", self->first.pid));
	EXPECT_REFUSAL(125, "no such cgroup",
		       wsetctl("run --cgroup %s/absent true", name));
}

TEST_F_TIMEOUT(group, run_puts_its_command_in_the_cgroup, TEST_SECONDS)
{
	struct invocation run = wsetctl(
		"run --json --period 1h --cgroup %s cat /proc/self/cgroup",
		self->name);

	EXPECT_STATUS(0, run);
	EXPECT_SAYS(text_of("0::%s\n", self->name), run.out);
	EXPECT_EQ(3U, integer_at(target_in(run.err), "processes"));
	/* It has ended, though the cgroup's other processes live on. */
	EXPECT_STREQ("exited",
		     json_string_value(json_at(target_in(run.err), "state")));
}

/* A path, open to wsetctl too, that lasts as long as this test. */
static const char *new_file(void)
{
	return text_of("/proc/%d/fd/%d", getpid(),
		       memfd_create("file", MFD_CLOEXEC));
}

/* The command would inherit this test's memfds, as for the recorder's notices. */
static void drop_memfds(void)
{
	dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDERR_FILENO);
	closefrom(STDERR_FILENO + 1);
}

/* The recorder has a memfd open when it forks, which is a file of tmpfs. */
TEST_F_TIMEOUT(group, a_command_is_not_charged_with_the_recorders_files,
	       TEST_SECONDS)
{
	const char *path = new_file(), *record;
	struct cgroup below;

	cgroup_make_below(&below, &self->cgroup);
	record = text_of("record -o %s --period 1ms --cgroup %s sleep 0.1",
			 path, below.path);
	EXPECT_STATUS(0, invoke_end(invoke_begin(wsetctl_path(), drop_memfds,
						 record)));
	EXPECT_EQ(NULL, strstr(wsetctl("report %s", path).out, "tmpfs"));
}

TEST_F_TIMEOUT(group, a_recording_has_its_counters_and_its_processes,
	       TEST_SECONDS)
{
	const char *path = new_file();
	struct invocation recorder;
	struct cgroup below;
	json_t *sum;

	cgroup_make_below(&below, &self->cgroup);
	cgroup_set(&below, "cgroup.procs", self->second.pid);
	write_pages(&self->first, 32 * MIB);
	recorder =
		invoke_begin(wsetctl_path(), NULL,
			     text_of("record -o %s --period manual --cgroup %s",
				     path, self->name));
	WAIT_UNTIL(!wsetctl("tick %s", self->name).status);
	write_pages(&self->second, 8 * MIB);
	EXPECT_STATUS(0, wsetctl("tick %s", self->name));
	kill(recorder.pid, SIGINT);
	EXPECT_STATUS(0, invoke_end(recorder));

	sum = json_at(
		parse_json(
			wsetctl("report %s --advise --level total --json", path)
				.out),
		"advice.without_swap");
	EXPECT_BETWEEN(8 * MIB, 9 * MIB,
		       integer_at(sum, "touched_memory_bytes"));
	EXPECT_BETWEEN(31 * MIB, 33 * MIB, integer_at(sum, "cold_bytes"));
	/* The 40 MiB take 20 page tables. */
	EXPECT_BETWEEN(20 * PAGE, MIB, integer_at(sum, "kernel_bytes"));
	EXPECT_SAYS(text_of("\n%7d ", self->second.pid),
		    wsetctl("report %s --processes", path).out);
	EXPECT_SAYS("[anon",
		    wsetctl("report %s --maps --level total", path).out);
}

static uint64_t ticks_of(const char *document)
{
	return integer_at(target_in(document), "ticks");
}

TEST_F_TIMEOUT(group, a_name_passes_over_a_recorders_target, TEST_SECONDS)
{
	const char *name = self->name, *path = new_file();
	struct invocation recorder;

	EXPECT_STATUS(0, wsetctl("track --period manual %s", name));
	recorder =
		invoke_begin(wsetctl_path(), NULL,
			     text_of("record -o %s --period manual --cgroup %s",
				     path, name));
	WAIT_UNTIL(strstr(wsetctl("list").out, "[owned"));
	EXPECT_STATUS(0, wsetctl("tick %s", name));
	EXPECT_EQ(1U, ticks_of(wsetctl("levels --json %s", name).out));
	EXPECT_STATUS(0, wsetctl("untrack %s", name));
	EXPECT_EQ(0U, ticks_of(wsetctl("levels --json %s", name).out));
	kill(recorder.pid, SIGINT);
	EXPECT_STATUS(0, invoke_end(recorder));
}

TEST_F_TIMEOUT(group, advice_needs_the_memory_controller, TEST_SECONDS)
{
	const char *path = new_file();
	struct cgroup below;

	cgroup_make_below(&below, &self->cgroup);
	EXPECT_REFUSAL(0, "write +memory",
		       wsetctl("record -o %s --cgroup %s true", path,
			       cgroup_name(&below)));
	EXPECT_REFUSAL(1, "has no counters",
		       wsetctl("report %s --advise", path));
}

TEST_F_TIMEOUT(group, children_count_unless_told_otherwise, TEST_SECONDS)
{
	const char *command =
		"--json --period 1h timeout 600 ../cli/workload 8 exit";
	json_t *tree = target_in(wsetctl("run %s", command).err);
	json_t *alone = target_in(wsetctl("run --no-children %s", command).err);

	EXPECT_EQ(2U, integer_at(tree, "processes"));
	EXPECT_BETWEEN(8 * MIB, 9 * MIB,
		       integer_at(tree, "levels.7.anonymous_bytes"));
	EXPECT_STREQ("process", json_string_value(json_at(alone, "kind")));
	EXPECT_GE(EXEC_PAGES, integer_at(alone, "levels.7.pages.last"));
}

TEST_HARNESS_MAIN
