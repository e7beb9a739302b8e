// SPDX-License-Identifier: GPL-2.0
/* A group's figure is the union of what its processes touch. */
#include <linux/mman.h>

#include "groups.h"

#define COMMON (8 * MIB)
#define EACH (1 * MIB)
#define CREW_PAGES (WORKERS * OWN_PAGES)

/* Each worker maps @fd where no other does, and reads all of it. */
static void read_file(struct crew *crew, int fd, size_t size)
{
	for_each_worker(worker, crew) {
		unsigned long start;

		puppet_map(worker, (worker - crew->workers + 1) * 4 * MIB,
			   THP_OFF);
		start = puppet_map_file(worker, size, MAP_SHARED, fd);
		puppet_read(worker, start, size, PAGE);
	}
}

static void expect_common_and_own(struct __test_metadata *_metadata,
				  struct crew *crew, uint64_t id)
{
	for_each_worker(worker, crew)
		fill(worker, EACH);
	EXPECT_PAGES_BESIDE((COMMON + WORKERS * EACH) / PAGE, CREW_PAGES,
			    tick(id));
	EXPECT_PAGES_BESIDE((COMMON + WORKERS * EACH) / PAGE, CREW_PAGES,
			    total_of(id));
	for (int member = 1; member <= WORKERS; member++)
		EXPECT_PAGES((COMMON + EACH) / PAGE,
			     member_last(id, member, 0));
}

TEST_CREW(shared_memory_counts_once)
{
	int fd = memory_file(COMMON);
	struct crew crew;
	uint64_t id;

	if (!cgroups_available())
		SKIP(return, NO_CGROUPS);
	crew_start(&crew);
	id = track_cgroup(&crew.group);
	read_file(&crew, fd, COMMON);
	expect_common_and_own(_metadata, &crew, id);
	EXPECT_BETWEEN(COMMON / PAGE, COMMON / PAGE + WORKERS,
		       last_of(id, 0).shared_pages);
	EXPECT_GE(OWN_PAGES, last_of(id, 0).file_pages);
	EXPECT_EQ(last_of(id, 0).shared_pages, total_of(id).shared_pages);
}

TEST_CREW(a_file_counts_once)
{
	int fd = scratch_file(COMMON);
	struct crew crew;
	uint64_t id;

	if (!cgroups_available())
		SKIP(return, NO_CGROUPS);
	crew_start(&crew);
	id = track_cgroup(&crew.group);
	read_file(&crew, fd, COMMON);
	expect_common_and_own(_metadata, &crew, id);
	EXPECT_BETWEEN(COMMON / PAGE, COMMON / PAGE + OWN_PAGES,
		       last_of(id, 0).file_pages);
	EXPECT_GE(WORKERS, last_of(id, 0).shared_pages);
}

TEST_CREW(inherited_memory_counts_once_until_it_is_written)
{
	unsigned long common = bequeath(COMMON);
	struct crew crew;
	uint64_t id;

	if (!cgroups_available())
		SKIP(return, NO_CGROUPS);
	crew_start(&crew);
	id = track_cgroup(&crew.group);
	for_each_worker(worker, &crew)
		puppet_read(worker, common, COMMON, PAGE);
	expect_common_and_own(_metadata, &crew, id);
	EXPECT_GE(CREW_PAGES,
		  last_of(id, 0).file_pages + last_of(id, 0).shared_pages);

	for_each_worker(worker, &crew)
		puppet_write(worker, common, EACH, PAGE);
	EXPECT_PAGES_BESIDE(WORKERS * EACH / PAGE, CREW_PAGES, tick(id));
	EXPECT_PAGES_BESIDE((COMMON + 2 * WORKERS * EACH) / PAGE, CREW_PAGES,
			    total_of(id));
}

TEST_CREW(a_window_forgets_frames_and_a_longer_one_unites_them)
{
	unsigned long common = bequeath(COMMON);
	struct crew crew;
	uint64_t id;

	if (!cgroups_available())
		SKIP(return, NO_CGROUPS);
	crew_start(&crew);
	id = track_cgroup(&crew.group);
	/* Each reads an overlapping 2 MiB, in a tick of its own. */
	for_each_worker(worker, &crew) {
		puppet_read(worker, common + (worker - crew.workers) * MIB,
			    2 * MIB, PAGE);
		EXPECT_PAGES(2 * MIB / PAGE, tick(id));
	}
	EXPECT_PAGES_BESIDE((WORKERS + 1) * MIB / PAGE, CREW_PAGES,
			    last_of(id, 1));
	EXPECT_EQ(0U, ticks(id, 4).pages.value);
	EXPECT_EQ(0U, last_of(id, 1).pages.value);
}

TEST_CREW(frames_outlast_an_unmap_and_an_exit)
{
	int fd = memory_file(COMMON);
	struct crew crew;
	uint64_t id;

	if (!cgroups_available())
		SKIP(return, NO_CGROUPS);
	crew_start(&crew);
	id = track_cgroup(&crew.group);
	for_each_worker(worker, &crew) {
		unsigned long start =
			puppet_map_file(worker, COMMON, MAP_SHARED, fd);

		puppet_read(worker, start, COMMON, PAGE);
		fill(worker, EACH);
		if ((worker - crew.workers) % 2)
			puppet_syscall(worker, SYS_munmap, start, COMMON);
		else
			puppet_exit(worker);
	}
	WAIT_UNTIL(target_of(id).running == WORKERS / 2);
	EXPECT_PAGES_BESIDE((COMMON + WORKERS * EACH) / PAGE, CREW_PAGES,
			    tick(id));
}

/* The parent's pages were private when it touched them, and it never looks again. */
TEST_PUPPET(what_a_parent_filled_counts_once_with_its_child)
{
	uint64_t id = track_tree(puppet->pid);
	unsigned long start = fill(puppet, COMMON);

	EXPECT_PAGES(COMMON / PAGE, tick(id));
	fork_heir(puppet, id);
	puppet_read(puppet, start, COMMON, PAGE);
	ticks(id, 3);
	EXPECT_PAGES_BESIDE(COMMON / PAGE, HEIR_PAGES, last_of(id, 1));
	EXPECT_PAGES_BESIDE(COMMON / PAGE, HEIR_PAGES, total_of(id));

	/* Alone again, the parent writes to the same frames. */
	puppet_hand_back(puppet);
	puppet_write(puppet, start, COMMON, PAGE);
	EXPECT_PAGES_BESIDE(COMMON / PAGE, 2 * OWN_PAGES, tick(id));
	EXPECT_PAGES_BESIDE(COMMON / PAGE, HEIR_PAGES, total_of(id));
}

static long step_child_reads_and_parent_unmaps(const unsigned long *arg)
{
	pid_t child = fork();

	if (!child) {
		for (size_t offset = 0; offset < arg[1]; offset += PAGE)
			(void)*(volatile char *)(arg[0] + offset);
		_exit(0);
	}
	waitpid(child, NULL, 0);
	return munmap((void *)arg[0], arg[1]);
}

TEST_PUPPET(what_a_parent_unmaps_after_a_fork_counts_once)
{
	uint64_t id = track_tree(puppet->pid);
	unsigned long start = fill(puppet, COMMON);

	tick(id);
	ASSERT_EQ(0, puppet_run(puppet, step_child_reads_and_parent_unmaps,
				start, COMMON));
	tick(id);
	EXPECT_PAGES_BESIDE(COMMON / PAGE, HEIR_PAGES, total_of(id));
}

TEST_PUPPET(an_inherited_huge_page_counts_once)
{
	uint64_t id = track_tree(puppet->pid);
	unsigned long start = fill_huge(puppet, COMMON);
	struct wset_sample total;

	tick(id);
	fork_heir(puppet, id);
	/* A tick waits for the heir's notifier, which its first unmap would not. */
	tick(id);
	puppet_read(puppet, start, COMMON, HUGE_PAGE);
	puppet_syscall(puppet, SYS_munmap, start, HUGE_PAGE);
	EXPECT_EQ(COMMON / PAGE, tick(id).huge_pages);
	total = total_of(id);
	EXPECT_EQ(COMMON / PAGE, total.huge_pages);
	EXPECT_BETWEEN(COMMON / PAGE, COMMON / PAGE + HEIR_PAGES,
		       total.pages.value);
	EXPECT_EQ(WSET_KIND_BOUND, total.pages.kind);
}

TEST_PUPPET(an_inherited_gigantic_page_counts_once)
{
	struct wset_sample total;
	uint64_t id;

	if (!gigantic_page_available())
		SKIP(return, NO_GIGANTIC_PAGE);
	id = track_tree(puppet->pid);
	puppet_syscall(puppet, SYS_mmap, GIB_ALIGNED, GIB,
		       PROT_READ | PROT_WRITE,
		       MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE |
			       MAP_HUGETLB | MAP_HUGE_1GB,
		       -1UL);
	puppet_write(puppet, GIB_ALIGNED, 1, 1);
	EXPECT_EQ(GIB / PAGE, tick(id).huge_pages);
	fork_heir(puppet, id);
	puppet_read(puppet, GIB_ALIGNED + 5 * MIB, 1, 1);
	EXPECT_EQ(GIB / PAGE, tick(id).huge_pages);

	/* This time only the unmap can tell. */
	puppet_read(puppet, GIB_ALIGNED, 1, 1);
	puppet_syscall(puppet, SYS_munmap, GIB_ALIGNED, GIB);
	EXPECT_EQ(GIB / PAGE, tick(id).huge_pages);
	total = total_of(id);
	EXPECT_FLAG(WSET_SAMPLE_GIGANTIC, total);
	EXPECT_BETWEEN(GIB / PAGE, GIB / PAGE + HEIR_PAGES, total.pages.value);
}

TEST_CREW(a_page_that_finds_no_record_may_count_twice_and_says_so)
{
	int fd = memory_file(2 * HUGE_PAGE);
	unsigned long starts[2];
	struct wset_sample window;
	struct crew crew;
	uint64_t id;

	if (!cgroups_available())
		SKIP(return, NO_CGROUPS);
	crew_start(&crew);
	/* With more, the group would be worth thinning. */
	for (int i = 2; i < WORKERS; i++)
		puppet_exit(&crew.workers[i]);
	id = track_cgroup(&crew.group);
	/* Each then has its node, and only the group needs more. */
	for (int i = 0; i < 2; i++)
		starts[i] = fill(&crew.workers[i], HUGE_PAGE);
	tick(id);
	setting_change(WSET_PARAMETER("max_target_mb"), "0");
	for (int i = 0; i < 2; i++) {
		puppet_syscall(&crew.workers[i], SYS_mmap, starts[i], HUGE_PAGE,
			       PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
			       fd);
		puppet_write(&crew.workers[i], starts[i], HUGE_PAGE, PAGE);
	}
	window = tick(id);
	EXPECT_FLAG(WSET_SAMPLE_LIMITED, window);
	EXPECT_LE(2 * HUGE_PAGE / PAGE, window.recounted_pages);
	EXPECT_ENCLOSED(HUGE_PAGE / PAGE, CREW_PAGES, window.pages);
	EXPECT_ENCLOSED(HUGE_PAGE / PAGE, CREW_PAGES, window.live);

	setting_change(WSET_PARAMETER("max_target_mb"), "16");
	ticks(id, 2);
	for (int i = 0; i < 2; i++)
		puppet_write(&crew.workers[i], starts[i], HUGE_PAGE, PAGE);
	EXPECT_PAGES_BESIDE(HUGE_PAGE / PAGE, CREW_PAGES, tick(id));
}

/* Frames are reused at once, so a count by frame would show one child. */
TEST_PUPPET(children_that_take_turns_add_up)
{
	uint64_t id = track_tree(puppet->pid);

	for (int i = 0; i < 3; i++) {
		fork_heir(puppet, id);
		fill(puppet, COMMON);
		puppet_hand_back(puppet);
	}
	EXPECT_PAGES_BESIDE(3 * COMMON / PAGE, HEIR_PAGES, tick(id));
	EXPECT_EQ(4U, target_of(id).processes);
}

static long step_fork_and_wait(const unsigned long *arg __attribute__((unused)))
{
	pid_t child = (pid_t)syscall(SYS_fork);

	if (!child)
		syscall(SYS_exit_group, 0);
	return syscall(SYS_wait4, child, 0, 0, 0) == child ? 0 : -errno;
}

/* The same, where a fork has made each child's memory count by frame. */
TEST_PUPPET(reused_frames_count_anew_in_the_total)
{
	uint64_t id = track_tree(puppet->pid);
	unsigned long start = puppet_map(puppet, 3 * COMMON, THP_OFF);

	for (int i = 0; i < 3; i++) {
		fork_heir(puppet, id);
		puppet_write(puppet, start + i * COMMON, COMMON, PAGE);
		ASSERT_EQ(0, puppet_run(puppet, step_fork_and_wait, 0));
		puppet_hand_back(puppet);
	}
	tick(id);
	EXPECT_PAGES_BESIDE(3 * COMMON / PAGE, HEIR_PAGES, total_of(id));
}

TEST_PUPPET(a_private_address_counts_once_as_for_a_lone_process)
{
	uint64_t id = track_tree(puppet->pid);
	unsigned long start = puppet_map(puppet, EACH, THP_OFF);

	for (int i = 0; i < 4; i++) {
		puppet_write(puppet, start, EACH, PAGE);
		puppet_syscall(puppet, SYS_madvise, start, EACH, MADV_DONTNEED);
		fill(puppet, PAGE);
	}
	EXPECT_PAGES(EACH / PAGE + 4, tick(id));
}

TEST_CREW(lines_of_a_shared_page_are_united)
{
	int fd = memory_file(EACH);
	struct crew crew;
	uint64_t id;

	if (!cgroups_available())
		SKIP(return, NO_CGROUPS);
	crew_start(&crew);
	for_each_worker(worker, &crew)
		shadow_start(worker, WSET_HINTS_COMPLETE);
	id = track_cgroup(&crew.group);
	/* Two workers share each of two lines, and each has a page of its own. */
	for_each_worker(worker, &crew) {
		unsigned long start =
			puppet_map_file(worker, EACH, MAP_SHARED, fd);

		shadow_write(worker, start + (worker - crew.workers) / 2 * LINE,
			     EACH - LINE, PAGE);
		shadow_write(worker, puppet_map(worker, PAGE, THP_OFF), PAGE,
			     PAGE / 4);
	}
	EXPECT_EQ(EACH / PAGE + WORKERS, tick(id).pages.value);
	EXPECT_EQ(2 * EACH / PAGE + 4 * WORKERS, last_of(id, 0).lines.value);
	EXPECT_EQ(2 * EACH / PAGE + 4 * WORKERS, total_of(id).lines.value);
	EXPECT_EQ(WSET_KIND_EXACT, total_of(id).lines.kind);
}

/* One page of each run of 16 is in the sample, so a dense estimate is exact. */
TEST_CREW(sampling_still_counts_a_frame_once)
{
	const uint64_t truth = (COMMON + 2 * EACH) / PAGE + WORKERS * 256;
	unsigned long inherited = bequeath(COMMON), own[WORKERS], file[WORKERS];
	int fd = memory_file(2 * EACH);
	struct crew crew;
	uint64_t id;

	if (!cgroups_available())
		SKIP(return, NO_CGROUPS);
	crew_start(&crew);
	for (int i = 0; i < WORKERS; i++) {
		own[i] = puppet_map(&crew.workers[i], (i + 1) * 4 * MIB,
				    THP_OFF);
		file[i] = puppet_map_file(&crew.workers[i], 2 * EACH,
					  MAP_SHARED, fd);
	}
	id = track_cgroup(&crew.group, .has_shift = true, .shift = 4);
	for (int round = 0; round < 2; round++) {
		for (int i = 0; i < WORKERS; i++) {
			puppet_read(&crew.workers[i], inherited, COMMON, PAGE);
			puppet_read(&crew.workers[i], file[i], 2 * EACH, PAGE);
			puppet_write(&crew.workers[i], own[i], 256 * PAGE,
				     PAGE);
		}
		tick(id);
	}
	/* Only the ends of the inherited memory, and own pages, are left to luck. */
	EXPECT_BETWEEN(truth - 32, truth + 32 + 16 * CREW_PAGES,
		       last_of(id, 0).pages.value);
	EXPECT_EQ(WSET_KIND_ESTIMATE, last_of(id, 0).pages.kind);
	EXPECT_BETWEEN(2 * EACH / PAGE, 2 * EACH / PAGE + WORKERS,
		       last_of(id, 0).shared_pages);
	ticks(id, 14);
	EXPECT_PAGES_BESIDE(truth, CREW_PAGES, last_of(id, 2));
}

TEST_CREW(the_total_alone)
{
	int fd = memory_file(COMMON);
	struct crew crew;
	uint64_t id;

	if (!cgroups_available())
		SKIP(return, NO_CGROUPS);
	crew_start(&crew);
	id = track_cgroup(&crew.group, .options = WSET_OPT_NO_SNAPSHOTS);
	read_file(&crew, fd, COMMON);
	ASSERT_EQ(0, wset_client_tick(client(), WSET_BY_ID(id)));
	EXPECT_PAGES_BESIDE(COMMON / PAGE, CREW_PAGES, total_of(id));
	EXPECT_EQ(0U, level_of(id, 0).taken);
}

TEST_PUPPET(on_the_timer)
{
	uint64_t id = track_timed(puppet->pid, WSET_PERIOD_DEFAULT_NS,
				  .options = WSET_OPT_CHILDREN);
	unsigned long start;
	uint64_t seen;

	fork_heir(puppet, id);
	start = fill(puppet, EACH);
	seen = target_of(id).ticks;
	WAIT_UNTIL(target_of(id).ticks > seen + 8);
	puppet_loop(puppet, start, EACH, PAGE);
	seen = level_of(id, 1).taken;
	WAIT_UNTIL(level_of(id, 1).taken > seen);
	EXPECT_PAGES(EACH / PAGE, whole_window(puppet, id, 1));
	puppet_stop_loop(puppet);
	WAIT_UNTIL(!last_of(id, 0).pages.value);
}

TEST_HARNESS_MAIN
