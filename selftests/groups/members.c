// SPDX-License-Identifier: GPL-2.0
/* Who is in a group, from when, and until when. */
#include <sys/prctl.h>
#include <sys/wait.h>

#include "common/stall.h"
#include "groups.h"

#define SIZE (8 * MIB)
#define PAGES (SIZE / PAGE)

static struct wset_target *members_of(uint64_t id, size_t *count)
{
	struct wset_target *members;

	if (wset_client_members(client(), WSET_BY_ID(id), 0, &members, count))
		fatal("members: %s", wset_client_message(client()));
	return members;
}

TEST_PUPPET(a_child_is_followed_through_exec_to_its_exit)
{
	uint64_t id = track_tree(puppet->pid);
	struct wset_target *members;
	size_t count;
	pid_t child;

	fork_heir(puppet, id);
	child = puppet->tid;
	fill(puppet, SIZE);
	puppet_exec(puppet);
	fill(puppet, SIZE);
	puppet_hand_back(puppet);
	WAIT_UNTIL(target_of(id).running == 1);
	EXPECT_PAGES_BESIDE(2 * PAGES, EXEC_PAGES + HEIR_PAGES, tick(id));
	EXPECT_FLAG(WSET_SAMPLE_EXEC, last_of(id, 0));

	members = members_of(id, &count);
	ASSERT_EQ(2U, count);
	EXPECT_EQ(puppet->pid, members[0].pid);
	EXPECT_EQ(WSET_STATE_RUNNING, members[0].state);
	EXPECT_EQ(child, members[1].pid);
	EXPECT_EQ(2U, members[1].member);
	EXPECT_EQ(id, members[1].id);
	EXPECT_EQ(WSET_STATE_EXITED, members[1].state);
	EXPECT_EQ(1U, members[1].execs);
	EXPECT_EQ(1U, target_of(id).execs);
	free(members);
	EXPECT_PAGES_BESIDE(2 * PAGES, EXEC_PAGES + HEIR_PAGES,
			    member_last(id, 2, WSET_LEVEL_TOTAL));
}

TEST_PUPPET(a_vforked_child_has_its_parents_memory_until_it_execs)
{
	uint64_t id = track_tree(puppet->pid);

	puppet_hand_over(puppet, HEIR_VFORK);
	fill(puppet, SIZE);
	EXPECT_PAGES_BESIDE(PAGES, 2 * OWN_PAGES, tick(id));
	EXPECT_EQ(0U, member_last(id, 2, 0).pages.value);

	puppet_exec(puppet);
	tick(id);
	fill(puppet, SIZE);
	EXPECT_PAGES(PAGES, tick(id));
	EXPECT_PAGES(PAGES, member_last(id, 2, 0));
}

static long step_brief_children(const unsigned long *arg)
{
	for (unsigned long i = 0; i < arg[0]; i++) {
		pid_t child = (pid_t)syscall(SYS_fork);

		if (!child) {
			for (size_t offset = 0; offset < arg[2]; offset += PAGE)
				*(volatile char *)(arg[1] + offset) = 1;
			syscall(SYS_exit_group, 0);
		}
		if (child < 0 || syscall(SYS_wait4, child, 0, 0, 0) != child)
			return -errno;
	}
	return 0;
}

TEST_PUPPET(no_life_is_too_short)
{
	const unsigned long children = 12, pages = 256;
	unsigned long start = puppet_map(puppet, pages * PAGE, THP_OFF);
	uint64_t id = track_tree(puppet->pid);
	struct wset_target forgotten;

	setting_change(WSET_PARAMETER("max_exited"), "3");
	ASSERT_EQ(0, puppet_run(puppet, step_brief_children, children, start,
				pages * PAGE));
	WAIT_UNTIL(target_of(id).running == 1);
	EXPECT_EQ(1 + children, target_of(id).processes);
	EXPECT_PAGES_BESIDE(children * pages, pages - 1, tick(id));

	/* The root, and the newest three. */
	for (uint64_t since_ns = monotonic_ns();;) {
		size_t count;
		struct wset_target *members = members_of(id, &count);
		bool evicted = count == 4 && members[1].member == children - 1;

		free(members);
		if (evicted)
			break;
		wait_more(since_ns, "the oldest members to be forgotten");
	}
	EXPECT_EQ(-ENOENT, wset_client_target(client(), WSET_BY_MEMBER(id, 2),
					      &forgotten));
}

TEST_PUPPET(descendants_that_are_there_already_start_from_nothing)
{
	unsigned long start;
	uint64_t id;

	puppet_hand_over(puppet, HEIR_FORK);
	start = fill(puppet, 2 * SIZE);
	id = track_tree(puppet->pid);
	EXPECT_EQ(2U, target_of(id).running);
	puppet_write(puppet, start, SIZE, PAGE);
	EXPECT_PAGES(PAGES, tick(id));
	EXPECT_LE(2 * SIZE, target_of(id).rss_bytes);
}

TEST_PUPPET(a_tree_outlives_its_root_and_ends_with_its_last)
{
	uint64_t id = track_tree(puppet->pid);

	ASSERT_EQ(0, prctl(PR_SET_CHILD_SUBREAPER, 1));
	fork_heir(puppet, id);
	puppet_syscall(puppet, SYS_prctl, PR_SET_PDEATHSIG, 0);
	tick(id);
	ASSERT_EQ(0, kill(puppet->pid, SIGKILL));
	WAIT_UNTIL(target_of(id).running == 1);
	fill(puppet, SIZE);
	EXPECT_PAGES_BESIDE(PAGES, 2 * OWN_PAGES, tick(id));
	EXPECT_EQ(WSET_STATE_RUNNING, target_of(id).state);

	ASSERT_EQ(0, kill(puppet->tid, SIGKILL));
	await_exit(id);
	EXPECT_EQ(puppet->pid, target_of(id).pid);
	EXPECT_STREQ("members", target_of(id).comm);
	EXPECT_LE(SIZE, target_of(id).rss_bytes);
	EXPECT_EQ(-ESRCH, wset_client_tick(client(), WSET_BY_ID(id)));
}

TEST_PUPPET(joining_and_leaving_a_cgroup)
{
	struct cgroup inside, outside;
	unsigned long start = fill(puppet, 2 * SIZE);
	struct wset_target target;
	uint64_t id;

	if (!cgroups_available())
		SKIP(return, NO_CGROUPS);
	cgroup_make(&inside, GIB);
	cgroup_make(&outside, GIB);
	id = track_cgroup(&inside);
	target = target_of(id);
	EXPECT_STREQ(cgroup_name(&inside), target.cgroup);
	EXPECT_EQ(0, target.pid);
	EXPECT_EQ(0U, tick(id).pages.value);

	/* With no tick to help. */
	cgroup_set(&inside, "cgroup.procs", puppet->pid);
	WAIT_UNTIL(
		!wset_client_target(client(), WSET_BY_MEMBER(id, 1), &target));
	puppet_write(puppet, start, SIZE, PAGE);
	cgroup_set(&outside, "cgroup.procs", puppet->pid);
	WAIT_UNTIL(!target_of(id).running);
	puppet_write(puppet, start, 2 * SIZE, PAGE);
	EXPECT_PAGES(PAGES, tick(id));
	EXPECT_EQ(0U, target_of(id).rss_bytes);

	untrack(track_manual(puppet->pid));
	ASSERT_EQ(0, rmdir(inside.path));
	await_exit(id);
}

static void await_windows(uint64_t id, uint64_t count)
{
	uint64_t taken = level_of(id, 0).taken;

	WAIT_UNTIL(level_of(id, 0).taken >= taken + count);
}

/* No process can be watched while it keeps its mmap lock. */
TEST_PUPPET(windows_are_flagged_until_a_joining_process_is_watched)
{
	const uint64_t missed = 8;
	uint64_t id, found_ns, unwatched = 0;
	struct wset_sample *windows;
	struct wset_target member;
	struct cgroup group;
	size_t count;

	if (!cgroups_available())
		SKIP(return, NO_CGROUPS);
	if (!can_stall())
		SKIP(return, NO_STALL);
	cgroup_make(&group, GIB);
	id = track_timed(0, 5 * MSEC, .cgroup = cgroup_name(&group));
	stall(puppet);
	cgroup_set(&group, "cgroup.procs", puppet->pid);
	WAIT_UNTIL(target_of(id).processes);
	found_ns = monotonic_ns();
	WAIT_UNTIL(level_of(id, 0).taken && last_of(id, 0).end_ns > found_ns);
	await_windows(id, missed);
	unstall(puppet);
	WAIT_UNTIL(!wset_client_target(
		client(), WSET_BY_MEMBER(id, target_of(id).processes),
		&member));
	WAIT_UNTIL(last_of(id, 0).start_ns > member.start_ns &&
		   !(last_of(id, 0).flags & WSET_SAMPLE_INCOMPLETE));

	windows = samples_of(id, 0, &count);
	for (size_t i = 0; i < count; i++) {
		if (windows[i].end_ns <= found_ns ||
		    windows[i].start_ns >= member.start_ns)
			continue;
		EXPECT_FLAG(WSET_SAMPLE_INCOMPLETE, windows[i]);
		unwatched++;
	}
	free(windows);
	EXPECT_LE(missed, unwatched);
}

TEST_F_TIMEOUT(wset, a_program_that_enters_and_execs_at_once, TEST_SECONDS)
{
	struct cgroup group;
	uint64_t id;
	int status;
	pid_t pid;

	if (!cgroups_available())
		SKIP(return, NO_CGROUPS);
	cgroup_make(&group, GIB);
	id = track_cgroup(&group);
	pid = fork();
	ASSERT_LE(0, pid);
	if (!pid) {
		if (file_write(cgroup_file(&group, "cgroup.procs"), "0"))
			execlp("dd", "dd", "if=/dev/zero", "of=/dev/null",
			       "bs=8M", "count=1", "status=none", NULL);
		_exit(1);
	}
	ASSERT_EQ(pid, waitpid(pid, &status, 0));
	ASSERT_EQ(0, status);
	WAIT_UNTIL(!target_of(id).running);
	EXPECT_LE(PAGES, tick(id).pages.value);
	EXPECT_EQ(1U, target_of(id).processes);
}

TEST_PUPPET(a_cgroup_has_those_below_it_and_their_children)
{
	struct wset_track_options options = {};
	struct cgroup above, below;
	uint64_t id;

	if (!cgroups_available())
		SKIP(return, NO_CGROUPS);
	cgroup_make(&above, GIB);
	cgroup_make_below(&below, &above);
	cgroup_set(&below, "cgroup.procs", puppet->pid);
	id = track_cgroup(&above);
	fork_heir(puppet, id);
	tick(id);
	fill(puppet, SIZE);
	EXPECT_PAGES(PAGES, tick(id));

	options.cgroup = cgroup_name(&above);
	EXPECT_EQ(-EEXIST, wset_client_track(client(), 0, &options, NULL));
	untrack(track_cgroup(&below));
	options.cgroup = "/wset-test-no-such-cgroup";
	EXPECT_EQ(-ENOENT, wset_client_track(client(), 0, &options, NULL));
	options.options = WSET_OPT_CHILDREN;
	EXPECT_EQ(-EINVAL, wset_client_track(client(), 0, &options, NULL));
}

TEST_PUPPET(a_process_of_another_target_counts_in_both)
{
	uint64_t lone, id;

	puppet_hand_over(puppet, HEIR_FORK);
	lone = track_manual(puppet->tid);
	id = track_tree(puppet->pid);
	fill(puppet, SIZE);
	EXPECT_PAGES(PAGES, tick(id));
	EXPECT_PAGES(PAGES, tick(lone));

	/* The bits that the other had cleared do not come back as new ones. */
	untrack(lone);
	EXPECT_GE(OWN_PAGES, tick(id).pages.value);
	fill(puppet, SIZE);
	EXPECT_PAGES(PAGES, tick(id));
}

TEST_PUPPET(members_stop_at_the_memory_limit)
{
	uint64_t id = track_tree(puppet->pid);

	setting_change(WSET_PARAMETER("max_target_mb"), "0");
	puppet_hand_over(puppet, HEIR_FORK);
	EXPECT_EQ(1U, target_of(id).processes);
	EXPECT_FLAG(WSET_SAMPLE_LIMITED, tick(id));
	EXPECT_FLAG(WSET_SAMPLE_LIMITED, tick(id));
}

TEST_PUPPET(a_cgroup_finds_a_process_that_it_had_no_room_for)
{
	long limit_mb = setting_number(WSET_PARAMETER("max_target_mb"));
	struct cgroup group;
	uint64_t id;

	if (!cgroups_available())
		SKIP(return, NO_CGROUPS);
	cgroup_make(&group, GIB);
	cgroup_set(&group, "cgroup.procs", puppet->pid);
	id = track_cgroup(&group);
	setting_change(WSET_PARAMETER("max_target_mb"), "0");
	puppet_hand_over(puppet, HEIR_FORK);
	EXPECT_EQ(1U, target_of(id).processes);

	file_put_number(WSET_PARAMETER("max_target_mb"), limit_mb);
	EXPECT_FLAG(WSET_SAMPLE_LIMITED, tick(id));
	ticks(id, 2);
	EXPECT_EQ(2U, target_of(id).running);
	fill(puppet, SIZE);
	EXPECT_PAGES(PAGES, tick(id));
	EXPECT_FLAG(WSET_SAMPLE_LIMITED, total_of(id));
}

static void expect_stop(TEST_PARAMETERS, uint64_t id)
{
	fill(puppet, SIZE);
	stop(id);
	EXPECT_EQ(WSET_STATE_EXITED, target_of(id).state);
	fill(puppet, SIZE);
	stop(id);
	EXPECT_PAGES_BESIDE(PAGES, HEIR_PAGES, total_of(id));
	EXPECT_FLAG(WSET_SAMPLE_PARTIAL, last_of(id, 0));
	EXPECT_LE(SIZE, target_of(id).rss_bytes);
	/* It has let go. */
	track_manual(puppet->tid);
}

TEST_PUPPET(stopping_a_process_keeps_its_figures)
{
	expect_stop(_metadata, puppet, track_manual(puppet->pid));
}

TEST_PUPPET(stopping_a_group_keeps_its_figures)
{
	uint64_t id = track_tree(puppet->pid);

	fork_heir(puppet, id);
	expect_stop(_metadata, puppet, id);
}

TEST_PUPPET(a_lone_process_has_no_members)
{
	uint64_t id = track_manual(puppet->pid);
	struct wset_target target;
	size_t count;

	puppet_hand_over(puppet, HEIR_FORK);
	free(members_of(id, &count));
	EXPECT_EQ(0U, count);
	EXPECT_FALSE(target_of(id).is_group);
	EXPECT_EQ(-ENOENT,
		  wset_client_target(client(), WSET_BY_MEMBER(id, 1), &target));
}

TEST_HARNESS_MAIN
