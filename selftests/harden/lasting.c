// SPDX-License-Identifier: GPL-2.0
/* The module's memory follows what a target holds, and at a limit it thins out. */
#include <sys/wait.h>

#include "groups/groups.h"
#include "harden.h"

#define MAPPINGS (kernel_is_checking() ? 6000UL : 60000UL)
#define HOT (32 * MIB)
/* At one page in each, these need over 2 MiB. */
#define TABLES 3072UL
#define SPAN (TABLES * HUGE_PAGE)
#define HOGS 8
/* For a process with little memory; see docs/internals/reliability.md. */
#define PROCESS_BYTES (64 * KIB)

static long step_map_and_unmap(const unsigned long *arg)
{
	for (unsigned long at = arg[0]; at < arg[0] + arg[1]; at += HUGE_PAGE) {
		if (mmap((void *)at, PAGE, PROT_READ | PROT_WRITE,
			 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1,
			 0) == MAP_FAILED)
			return -errno;
		*(volatile char *)at = 1;
		munmap((void *)at, PAGE);
	}
	return 0;
}

static void churn(struct puppet *puppet, size_t mappings)
{
	puppet_succeeded(puppet_run(puppet, step_map_and_unmap, GIB_ALIGNED,
				    mappings * HUGE_PAGE),
			 "mmap");
}

TEST_PUPPET(mappings_at_rising_addresses_leave_nothing_behind)
{
	uint64_t id = track_manual(puppet->pid), before;

	tick(id);
	before = target_of(id).node_bytes;
	churn(puppet, MAPPINGS);
	EXPECT_GE(4 * MIB, target_of(id).node_bytes);
	EXPECT_PAGES(MAPPINGS, tick(id));
	EXPECT_GE(before + PROCESS_BYTES, target_of(id).node_bytes);
	fill(puppet, HOT);
	EXPECT_PAGES(HOT / PAGE, tick(id));
	EXPECT_PAGES(MAPPINGS + HOT / PAGE, total_of(id));
	EXPECT_EQ(0U, total_of(id).flags);
}

TEST_PUPPET(addresses_that_come_back_give_a_bound)
{
	uint64_t id = track_manual(puppet->pid);

	for (int round = 0; round < 4; round++) {
		churn(puppet, 500);
		EXPECT_PAGES(500, tick(id));
	}
	EXPECT_EQ(WSET_KIND_BOUND, last_of(id, 1).pages.kind);
	EXPECT_ENCLOSED(500, OWN_PAGES, last_of(id, 1).pages);
	EXPECT_ENCLOSED(500, OWN_PAGES, total_of(id).pages);
	EXPECT_GE(4 * 500 + OWN_PAGES, total_of(id).pages.high);
}

TEST_PUPPET(a_large_buffer_that_is_soon_used_again_stays_exact)
{
	const size_t size = 256 * MIB;
	unsigned long start = puppet_map(puppet, size, THP_ON);
	uint64_t id;

	allow_thp();
	id = track_manual(puppet->pid);
	for (int round = 0; round < 3; round++) {
		puppet_write(puppet, start, size, HUGE_PAGE);
		puppet_syscall(puppet, SYS_madvise, start, size, MADV_DONTNEED);
		tick(id);
	}
	EXPECT_EQ(0U, total_of(id).recounted_pages);
	EXPECT_GE(size / PAGE + OWN_PAGES, total_of(id).pages.value);
}

TEST_PUPPET(a_sleeper_that_has_freed_its_memory_is_small_again)
{
	unsigned long start = puppet_map(puppet, 512 * MIB, THP_ON);
	uint64_t id = track_timed(puppet->pid, 20 * MSEC), before;

	allow_thp();
	WAIT_UNTIL(level_of(id, 0).taken);
	before = target_of(id).node_bytes;
	puppet_write(puppet, start, 512 * MIB, HUGE_PAGE);
	WAIT_UNTIL(target_of(id).node_bytes > before + 2 * PROCESS_BYTES);
	puppet_syscall(puppet, SYS_munmap, start, 512 * MIB);
	WAIT_UNTIL(target_of(id).node_bytes < before + PROCESS_BYTES);
	EXPECT_ENCLOSED(512 * MIB / HUGE_PAGE, 512 * MIB / PAGE,
			total_of(id).pages);
}

static long step_fork_and_reap(const unsigned long *arg)
{
	for (unsigned long i = 0; i < arg[0]; i++) {
		pid_t child = fork();

		if (!child)
			_exit(0);
		if (child < 0 || waitpid(child, NULL, 0) < 0)
			return -errno;
	}
	return 0;
}

TEST_PUPPET(forks_leave_nothing_behind)
{
	uint64_t id, before;

	setting_change(WSET_PARAMETER("max_exited"), "1");
	id = track_tree(puppet->pid);
	ASSERT_EQ(0, puppet_run(puppet, step_fork_and_reap, 50));
	tick(id);
	before = target_of(id).node_bytes;
	for (int round = 0; round < 8; round++) {
		ASSERT_EQ(0, puppet_run(puppet, step_fork_and_reap, 50));
		tick(id);
	}
	EXPECT_GE(before + PROCESS_BYTES, target_of(id).node_bytes);
	EXPECT_EQ(0U, total_of(id).recounted_pages);
}

/* The kernel's own page table, which each of them has too, takes 4 KiB. */
TEST_CREW(sharing_takes_a_kilobyte_for_each_page_table)
{
	const size_t size = 256 * MIB, tables = size / HUGE_PAGE;
	int fd = memory_file(size);
	struct crew crew;
	uint64_t id, before;

	if (!cgroups_available())
		SKIP(return, NO_CGROUPS);
	crew_start(&crew);
	id = track_cgroup(&crew.group);
	tick(id);
	before = target_of(id).node_bytes;
	for_each_worker(worker, &crew)
		puppet_write(worker,
			     puppet_map_file(worker, size, MAP_SHARED, fd),
			     size, HUGE_PAGE);
	EXPECT_PAGES_BESIDE(tables, WORKERS * OWN_PAGES, tick(id));
	EXPECT_GE(before + (WORKERS * 1050 + 1250) * tables,
		  target_of(id).node_bytes);
}

static unsigned long fill_tables(struct puppet *puppet, size_t span)
{
	unsigned long start = puppet_map(puppet, span, THP_OFF);

	puppet_write(puppet, start, span, HUGE_PAGE);
	return start;
}

/* With $WSET_FULL_SIZE it keeps the default limits, and takes 3/4 of RAM. */
TEST_PUPPET(a_bystander_is_exact_beside_targets_that_fill_the_module)
{
	struct puppet hogs[HOGS];
	uint64_t hits, id, span;

	if (known_targets())
		SKIP(return, IN_USE);
	if (!getenv("WSET_FULL_SIZE"))
		setting_change(WSET_PARAMETER("max_memory_mb"), "16");
	span = SPAN / 16 * (status_of_module().max_memory_bytes / MIB);
	hits = status_of_module().limit_hits;
	for (int i = 0; i < HOGS; i++) {
		puppet_start(&hogs[i]);
		id = track_manual(hogs[i].pid);
		fill_tables(&hogs[i], span);
		tick(id);
	}
	EXPECT_LT(hits, status_of_module().limit_hits);
	id = track_manual(puppet->pid);
	fill(puppet, 64 * MIB);
	EXPECT_PAGES(64 * MIB / PAGE, tick(id));
	EXPECT_EQ(0U, total_of(id).flags);
}

/* Many tables, and in a few of them enough pages for a sample to find. */
struct load {
	unsigned long sparse, dense, shared;
};

#define DENSE (48 * MIB)
#define LOAD_PAGES ((WORKERS + 1) * DENSE / PAGE)

static void touch_load(struct crew *crew, const struct load *loads)
{
	for (int i = 0; i < WORKERS; i++) {
		puppet_write(&crew->workers[i], loads[i].dense, DENSE, PAGE);
		puppet_write(&crew->workers[i], loads[i].shared, DENSE, PAGE);
	}
}

static void start_load(struct crew *crew, struct load *loads, int fd)
{
	for (int i = 0; i < WORKERS; i++) {
		struct puppet *worker = &crew->workers[i];

		loads[i].sparse = fill_tables(worker, SPAN / WORKERS);
		loads[i].dense =
			puppet_map(worker, DENSE + i * HUGE_PAGE, THP_OFF);
		loads[i].shared =
			puppet_map_file(worker, DENSE, MAP_SHARED, fd);
	}
	touch_load(crew, loads);
}

static void expect_load_enclosed(struct __test_metadata *_metadata,
				 struct wset_sample window)
{
	EXPECT_ENCLOSED(LOAD_PAGES, WORKERS * OWN_PAGES, window.pages);
	EXPECT_ENCLOSED(LOAD_PAGES, WORKERS * OWN_PAGES, window.live);
	EXPECT_ENCLOSED(TABLES, 2 * EXEC_PAGES, window.cold);
}

static void thin_and_recover(struct __test_metadata *_metadata,
			     const char *limit, bool from_the_start)
{
	int fd = memory_file(DENSE);
	struct load loads[WORKERS];
	struct wset_sample window;
	struct crew crew;
	uint64_t id;

	if (!cgroups_available() || known_targets())
		SKIP(return,
			   "needs cgroups, and a module with no other target");
	crew_start(&crew);
	setting_change(limit, "2");
	if (from_the_start)
		start_load(&crew, loads, fd);
	id = track_cgroup(&crew.group);
	if (!from_the_start) {
		start_load(&crew, loads, fd);
		window = tick(id);
		EXPECT_FLAG(WSET_SAMPLE_LIMITED, window);
		EXPECT_ENCLOSED(LOAD_PAGES + TABLES, HEIR_PAGES, window.pages);
		ticks(id, 2);
	}
	touch_load(&crew, loads);
	window = tick(id);
	EXPECT_EQ(WSET_SAMPLE_THINNED, window.flags);
	EXPECT_NE(WSET_UNBOUNDED, window.pages.high);
	EXPECT_LT(LOAD_PAGES / 5, window.pages.low);
	expect_load_enclosed(_metadata, window);
	EXPECT_ENCLOSED(LOAD_PAGES, TABLES + HEIR_PAGES, total_of(id).pages);
	EXPECT_GE(2 * MIB, status_of_module().memory_bytes);

	setting_change(limit, "64");
	while (tick(id).flags & WSET_SAMPLE_THINNED)
		ASSERT_GT(32U, level_of(id, 0).taken);
	touch_load(&crew, loads);
	window = tick(id);
	EXPECT_PAGES_BESIDE(LOAD_PAGES, WORKERS * OWN_PAGES, window);
	expect_load_enclosed(_metadata, window);
}

TEST_CREW(a_group_that_outgrows_its_limit_is_thinned)
{
	thin_and_recover(_metadata, WSET_PARAMETER("max_target_mb"), false);
}

TEST_CREW(a_group_that_outgrows_the_modules_limit_is_thinned)
{
	thin_and_recover(_metadata, WSET_PARAMETER("max_memory_mb"), false);
}

TEST_CREW(a_group_that_is_too_large_begins_thinned)
{
	thin_and_recover(_metadata, WSET_PARAMETER("max_target_mb"), true);
}

TEST_HARNESS_MAIN
