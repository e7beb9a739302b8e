// SPDX-License-Identifier: GPL-2.0
/* Forks, execs, unmaps and exits: none is missed, held up or charged wrongly. */
#include <spawn.h>
#include <sys/wait.h>

#include "common/stall.h"
#include "overlap.h"

#define JOBS 8
#define CHILDREN 32UL
#define CHILD_PAGES 512UL
/* Starting a thread runs much of the C library. */
#define THREAD_PAGES 256

static pid_t spawn_true(unsigned long unused __attribute__((unused)))
{
	char *const argv[] = { "true", NULL };
	pid_t child;

	errno = posix_spawn(&child, "/bin/true", NULL, NULL, argv, argv + 1);
	return errno ? -1 : child;
}

/* The first unmap is the child's first deed, and the second has its pages. */
static pid_t fork_and_unmap(unsigned long start)
{
	pid_t child = (pid_t)syscall(SYS_fork);

	if (child)
		return child;
	syscall(SYS_munmap, start + CHILD_PAGES * PAGE, PAGE);
	for (size_t page = 0; page < CHILD_PAGES; page++)
		*(volatile char *)(start + page * PAGE) = 1;
	syscall(SYS_munmap, start, CHILD_PAGES * PAGE);
	return (pid_t)syscall(SYS_exit_group, 0);
}

/* As make does: JOBS at a time. */
static long step_children(const unsigned long *arg)
{
	pid_t (*start)(unsigned long) = (pid_t(*)(unsigned long))arg[0];

	for (size_t i = 0; i < CHILDREN + JOBS; i++) {
		int status = 0;

		if (i >= JOBS && (wait(&status) < 0 || status))
			return -ECHILD;
		if (i < CHILDREN && start(arg[1]) < 0)
			return -errno;
	}
	return 0;
}

static void expect_complete(struct __test_metadata *_metadata, uint64_t id)
{
	struct wset_sample *windows;
	size_t count;

	windows = samples_of(id, 0, &count);
	EXPECT_LT(0U, count);
	for (size_t i = 0; i < count; i++)
		EXPECT_NO_FLAG(WSET_SAMPLE_INCOMPLETE, windows[i]);
	free(windows);
	EXPECT_NO_FLAG(WSET_SAMPLE_INCOMPLETE, total_of(id));
}

/* Fills @ids with a tree on a timer and a cgroup that is never ticked. */
static void raise_children(TEST_PARAMETERS, pid_t (*start)(unsigned long),
			   unsigned long arg, uint64_t ids[2])
{
	struct cgroup group;

	cgroup_make(&group, GIB);
	cgroup_set(&group, "cgroup.procs", puppet->pid);
	ids[0] = track_timed(puppet->pid, WSET_PERIOD_DEFAULT_NS,
			     .options = WSET_OPT_CHILDREN);
	ids[1] = track_cgroup(&group);
	ASSERT_EQ(0,
		  puppet_run(puppet, step_children, (unsigned long)start, arg));
	for (size_t i = 0; i < 2; i++) {
		WAIT_UNTIL(target_of(ids[i]).running == 1);
		stop(ids[i]);
		EXPECT_EQ(1 + CHILDREN, target_of(ids[i]).processes);
	}
}

TEST_PUPPET(spawned_children_leave_no_window_incomplete)
{
	uint64_t ids[2];

	if (!cgroups_available())
		SKIP(return, NO_CGROUPS);
	raise_children(_metadata, puppet, spawn_true, 0, ids);
	for (size_t i = 0; i < ARRAY_SIZE(ids); i++) {
		expect_complete(_metadata, ids[i]);
		EXPECT_EQ(CHILDREN, target_of(ids[i]).execs);
	}
}

/* A call that is queued on the mmap lock can get it before the module does. */
TEST_PUPPET(forked_children_that_unmap_at_once_are_counted_or_flagged)
{
	unsigned long start =
		puppet_map(puppet, (CHILD_PAGES + 1) * PAGE, THP_OFF);
	uint64_t ids[2];

	if (!cgroups_available())
		SKIP(return, NO_CGROUPS);
	puppet_write(puppet, start + CHILD_PAGES * PAGE, PAGE, PAGE);
	raise_children(_metadata, puppet, fork_and_unmap, start, ids);
	/* All their own pages together are fewer than one child's. */
	for (size_t i = 0; i < ARRAY_SIZE(ids); i++) {
		struct wset_sample total = total_of(ids[i]);

		TH_LOG("%lu pages of %lu", total.pages.value,
		       CHILDREN * CHILD_PAGES);
		if (total.flags & WSET_SAMPLE_INCOMPLETE) {
			EXPECT_EQ(WSET_UNBOUNDED, total.pages.high);
			continue;
		}
		EXPECT_PAGES_BESIDE(CHILDREN * CHILD_PAGES, CHILD_PAGES - 1,
				    total);
	}
}

/* A tick that waits for a stalled member makes its window stretched. */
static void await_punctual_window(uint64_t id, uint32_t flags)
{
	uint64_t now_ns = monotonic_ns();
	struct wset_sample last;

	WAIT_UNTIL((last = level_of(id, 0).last).start_ns > now_ns &&
		   last.flags == flags);
}

TEST_PUPPET(ticks_and_exits_go_on_beside_a_stalled_member)
{
	const uint64_t period = 50 * MSEC;
	uint64_t all, worker_id, mortal_id;
	struct puppet worker, mortal;
	struct cgroup group;

	if (!cgroups_available())
		SKIP(return, NO_CGROUPS);
	if (!can_stall())
		SKIP(return, NO_STALL);
	cgroup_make(&group, GIB);
	puppet_start(&worker);
	puppet_start(&mortal);
	cgroup_set(&group, "cgroup.procs", puppet->pid);
	cgroup_set(&group, "cgroup.procs", worker.pid);
	cgroup_set(&group, "cgroup.procs", mortal.pid);
	all = track_timed(0, period, .cgroup = cgroup_name(&group),
			  .options = WSET_OPT_NO_IDLE_SKIP);
	worker_id = track_timed(worker.pid, period);
	mortal_id = track_timed(mortal.pid, period);
	stall(puppet);

	/* The first of these ticks may still be waiting. */
	fill(&mortal, SIZE);
	exit_and_await(&mortal, mortal_id);
	EXPECT_PAGES(PAGES, total_of(mortal_id));
	WAIT_UNTIL(target_of(all).running == 2);

	await_punctual_window(all, WSET_SAMPLE_INCOMPLETE);
	fill(&worker, SIZE);
	await_punctual_window(all, WSET_SAMPLE_INCOMPLETE);
	await_punctual_window(worker_id, 0);
	EXPECT_PAGES(PAGES, total_of(worker_id));
	EXPECT_BETWEEN(2 * PAGES, 2 * PAGES + THREAD_PAGES,
		       total_of(all).pages.value);

	unstall(puppet);
	fill(puppet, SIZE);
	await_punctual_window(all, 0);
	EXPECT_BETWEEN(3 * PAGES, 3 * PAGES + THREAD_PAGES,
		       total_of(all).pages.value);
}

enum event {
	FORK = 1 << 0,
	EXEC = 1 << 1,
	UNMAP = 1 << 2,
	EXIT = 1 << 3,
};

static unsigned int risen_since(const struct wset_target *before)
{
	struct wset_target now = target_of(before->id);

	return (now.fork_ns != before->fork_ns ? FORK : 0) |
	       (now.exec_ns != before->exec_ns ? EXEC : 0) |
	       (now.unmap_ns != before->unmap_ns ? UNMAP : 0) |
	       (now.exit_ns != before->exit_ns ? EXIT : 0);
}

/* Both targets were charged for @event, and for nothing else but @perhaps. */
static void expect_charged(struct __test_metadata *_metadata,
			   struct wset_target targets[2], unsigned int event,
			   unsigned int perhaps)
{
	for (int i = 0; i < 2; i++) {
		WAIT_UNTIL((risen_since(&targets[i]) & event) == event);
		tick(targets[i].id);
		EXPECT_EQ(event, risen_since(&targets[i]) & ~perhaps);
	}
	for (int i = 0; i < 2; i++)
		targets[i] = target_of(targets[i].id);
}

TEST_PUPPET(each_counter_rises_with_its_own_event)
{
	struct wset_target targets[2], bystander;
	unsigned long start;
	struct puppet other;

	puppet_start(&other);
	start = fill(puppet, SIZE);
	bystander = target_of(track_tree(other.pid));
	targets[0] = target_of(track_tree(puppet->pid));
	targets[1] = target_of(track_owned(puppet->pid, WSET_OPT_CHILDREN));

	puppet_write(puppet, start, SIZE, PAGE);
	expect_charged(_metadata, targets, 0, 0);
	puppet_write(puppet, start, SIZE, PAGE);
	puppet_syscall(puppet, SYS_munmap, start, SIZE);
	expect_charged(_metadata, targets, UNMAP, 0);
	/* The others unmap too: a copy on write does, and so does the loader. */
	fork_heir(puppet, targets[0].id);
	expect_charged(_metadata, targets, FORK, UNMAP);
	puppet_exec(puppet);
	expect_charged(_metadata, targets, EXEC, UNMAP);
	puppet_hand_back(puppet);
	expect_charged(_metadata, targets, EXIT, UNMAP);
	EXPECT_EQ(0U, risen_since(&bystander));
}

TEST_PUPPET(a_bit_is_cleared_and_charged_once)
{
	const uint64_t ids[] = { track_manual(puppet->pid),
				 track_owned(puppet->pid, 0),
				 track_owned(puppet->pid, WSET_OPT_CHILDREN) };
	uint64_t cleared = 0;

	for (size_t i = 0; i < ARRAY_SIZE(ids); i++)
		cleared -= target_of(ids[i]).cleared;
	fill(puppet, SIZE);
	for (size_t i = 0; i < ARRAY_SIZE(ids); i++)
		EXPECT_PAGES(PAGES, tick(ids[i]));
	for (size_t i = 0; i < ARRAY_SIZE(ids); i++)
		cleared += target_of(ids[i]).cleared;
	EXPECT_BETWEEN(PAGES, PAGES + OWN_PAGES, cleared);
}

TEST_HARNESS_MAIN
