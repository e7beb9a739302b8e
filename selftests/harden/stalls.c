// SPDX-License-Identifier: GPL-2.0
/*
 * A process that cannot release its mmap lock: one thread is in a write fault on
 * a frozen file system, and another waits to change that mapping.
 */
#include <fcntl.h>
#include <glob.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/wait.h>

#include "common/thread.h"
#include "harden.h"

#define SIZE (4 * MIB)
#define PAGES (SIZE / PAGE)
/* Starting a thread runs much of the C library. */
#define THREAD_PAGES 256

#define TEST_STALL(name)                                                      \
	static void stalled_##name(TEST_PARAMETERS);                          \
	TEST_F_TIMEOUT(wset, name, TEST_SECONDS)                              \
	{                                                                     \
		if (!machine_is_disposable() || !getenv("WSET_SCRATCH"))      \
			SKIP(return, "freezes $WSET_SCRATCH: needs a guest"); \
		stalled_##name(_metadata, &self->puppet);                     \
	}                                                                     \
	static void stalled_##name(TEST_PARAMETERS)

static int tell_scratch(unsigned long request)
{
	int fd = open(getenv("WSET_SCRATCH") ?: "", O_RDONLY | O_CLOEXEC);
	int result = ioctl(fd, request, 0);

	close(fd);
	return result;
}

static void thaw(const void *unused __attribute__((unused)))
{
	tell_scratch(FITHAW);
}

static void *write_to(void *page)
{
	*(volatile char *)page = 1;
	return NULL;
}

static long step_start_writer(const unsigned long *arg)
{
	pthread_t thread;

	return -start_small_thread(&thread, write_to, (void *)arg[0]);
}

/* Does @file, in /proc, of any thread of @pid hold @text? */
static bool any_thread_shows(pid_t pid, const char *file, const char *text)
{
	char pattern[64], contents[4096];
	bool found = false;
	glob_t paths;

	snprintf(pattern, sizeof(pattern), "/proc/%d/task/*/%s", pid, file);
	if (glob(pattern, 0, NULL, &paths))
		fatal("there is no %s", pattern);
	for (size_t i = 0; i < paths.gl_pathc; i++)
		found |= file_read(paths.gl_pathv[i], contents,
				   sizeof(contents)) &&
			 strstr(contents, text);
	globfree(&paths);
	return found;
}

/* Start all puppets and targets first: undo_all() must thaw before it ends them. */
static void stall(struct puppet *puppet)
{
	unsigned long page =
		puppet_map_file(puppet, PAGE, MAP_SHARED,
				puppet_lend(puppet, scratch_file(PAGE)));
	char call[64];

	undo_later(thaw, "", 0);
	if (tell_scratch(FIFREEZE))
		fatal("cannot freeze $WSET_SCRATCH: %m");
	puppet_succeeded(puppet_run(puppet, step_start_writer, page),
			 "pthread_create");
	WAIT_UNTIL(any_thread_shows(puppet->tid, "stack", "page_mkwrite"));
	puppet_begin(puppet, step_syscall, SYS_madvise, page, PAGE,
		     MADV_DONTFORK);
	snprintf(call, sizeof(call), "%d %#lx ", SYS_madvise, page);
	WAIT_UNTIL(any_thread_shows(puppet->tid, "syscall", call));
}

static void release(struct puppet *puppet)
{
	thaw(NULL);
	puppet_succeeded(puppet_finish(puppet), "madvise");
}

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

	release(puppet);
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

	release(puppet);
	id = track_manual(puppet->pid);
	fill(puppet, SIZE);
	EXPECT_PAGES_BESIDE(PAGES, THREAD_PAGES, tick(id));
}

TEST_STALL(its_group_ticks_without_it_and_says_so)
{
	struct puppet other;
	struct cgroup group;
	uint64_t id;

	if (!cgroups_available())
		SKIP(return, NO_CGROUPS);
	cgroup_make(&group, GIB);
	puppet_start(&other);
	cgroup_set(&group, "cgroup.procs", puppet->pid);
	cgroup_set(&group, "cgroup.procs", other.pid);
	id = track_manual(0, .cgroup = cgroup_name(&group));
	fill(puppet, 2 * SIZE);
	stall(puppet);
	fill(&other, SIZE);
	EXPECT_FLAG(WSET_SAMPLE_INCOMPLETE, tick(id));
	EXPECT_BETWEEN(PAGES, PAGES + THREAD_PAGES, last_of(id, 0).pages.value);

	release(puppet);
	tick(id);
	EXPECT_PAGES_BESIDE(3 * PAGES, THREAD_PAGES, total_of(id));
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
	release(puppet);
	WAIT_UNTIL(!wset_client_track(client(), puppet->pid, NULL, NULL));
	EXPECT_EQ(0, wset_client_untrack(client(), WSET_BY_PID(puppet->pid)));
}

TEST_HARNESS_MAIN
