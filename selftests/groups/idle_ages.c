// SPDX-License-Identifier: GPL-2.0
/*
 * How long each page has gone untouched. A page's age runs from the tick that found
 * it, so those of the last tick are young however slow the machine is.
 */
#include <errno.h>

#include "groups.h"

#define REGION (32 * MIB)
#define PAGES (REGION / PAGE)
#define SECOND (1000 * MSEC)

static void sleep_until(uint64_t time_ns)
{
	uint64_t now = monotonic_ns();

	if (now < time_ns)
		sleep_ns(time_ns - now);
}

/* Of the pages that are younger than @seconds, @count are known, beside @own. */
static void expect_younger(struct __test_metadata *_metadata, uint64_t id,
			   uint32_t seconds, uint64_t count, uint64_t own)
{
	struct wset_figure all = idle_for(id, 0), idle = idle_for(id, seconds);

	EXPECT_EQ(WSET_KIND_EXACT, all.kind);
	EXPECT_BETWEEN(count, count + own, all.value - idle.low);
	EXPECT_EQ(idle.low, idle.value);
	EXPECT_LE(idle.low, idle.high);
}

/* Every fourth page is a region's, so that each table has all four ages. */
TEST_PUPPET(four_regions_fall_in_their_own_bins)
{
	static const uint32_t ages[] = { 12, 7, 3, 0 },
			      bins[] = { 60, 10, 5, 1 };
	unsigned long start = fill(puppet, 4 * REGION);
	uint64_t id = track_manual(puppet->pid), end_ns;

	tick(id);
	end_ns = monotonic_ns() + ages[0] * SECOND;
	for (size_t i = 0; i < ARRAY_SIZE(ages); i++) {
		sleep_until(end_ns - ages[i] * SECOND);
		tick(id);
		puppet_write(puppet, start + i * PAGE, 4 * REGION - i * PAGE,
			     4 * PAGE);
		tick(id);
	}
	for (size_t i = 1; i < ARRAY_SIZE(bins); i++)
		expect_younger(_metadata, id, bins[i], (4 - i) * PAGES,
			       OWN_PAGES);
	EXPECT_BETWEEN(PAGES, PAGES + EXEC_PAGES, idle_for(id, 10).high);
	/* Only what it has not touched since the tracking began can be so old. */
	EXPECT_EQ(0U, idle_for(id, bins[0]).low);
	EXPECT_GE(EXEC_PAGES, idle_for(id, bins[0]).high);
}

TEST_PUPPET(a_sleeping_target_ages_with_each_window)
{
	uint64_t id = track_timed(puppet->pid, 50 * MSEC);
	unsigned long start = fill(puppet, REGION);
	uint64_t touched_ns = monotonic_ns();

	puppet_write(puppet, start, REGION, PAGE);
	WAIT_UNTIL(level_of(id, 0).taken && idle_for(id, 1).low >= PAGES);
	EXPECT_LE(touched_ns + SECOND, monotonic_ns());
	puppet_loop(puppet, start, REGION, PAGE);
	WAIT_UNTIL(idle_for(id, 1).low < EXEC_PAGES);
	puppet_stop_loop(puppet);
	puppet_syscall(puppet, SYS_munmap, start, REGION);
	WAIT_UNTIL(idle_for(id, 0).high < EXEC_PAGES);
}

static void let_age(uint64_t id)
{
	tick(id);
	sleep_ns(1300 * MSEC);
}

TEST_CREW(a_shared_page_has_the_age_of_its_last_touch_by_anyone)
{
	int fd = memory_file(REGION);
	unsigned long starts[WORKERS];
	struct crew crew;
	uint64_t id;

	if (!cgroups_available())
		SKIP(return, NO_CGROUPS);
	crew_start(&crew);
	for (int i = 0; i < WORKERS; i++) {
		starts[i] = puppet_map_file(&crew.workers[i], REGION,
					    MAP_SHARED, fd);
		puppet_write(&crew.workers[i], starts[i], REGION, PAGE);
	}
	id = track_cgroup(&crew.group);
	let_age(id);
	puppet_write(&crew.workers[1], starts[1], REGION, 4 * PAGE);
	puppet_write(&crew.workers[2], starts[2], REGION, 2 * PAGE);
	puppet_exit(&crew.workers[2]);
	tick(id);
	expect_younger(_metadata, id, 1, PAGES / 2, HEIR_PAGES);
	EXPECT_EXACT(PAGES, 2 * EXEC_PAGES, idle_for(id, 0));
}

TEST_PUPPET(pages_keep_their_ages_through_a_fork)
{
	unsigned long start = fill(puppet, REGION);
	uint64_t id = track_tree(puppet->pid);

	let_age(id);
	fork_heir(puppet, id);
	tick(id);
	expect_younger(_metadata, id, 1, 0, HEIR_PAGES);
	puppet_read(puppet, start, REGION, 2 * PAGE);
	puppet_hand_back(puppet);
	tick(id);
	expect_younger(_metadata, id, 1, PAGES / 2, HEIR_PAGES);
}

/* No page of the new mapping has been seen, and a sample would find few. */
TEST_CREW(a_sampled_tick_sees_every_touch_of_a_new_mapping)
{
	int fd = memory_file(REGION);
	unsigned long start;
	struct crew crew;
	uint64_t id;

	if (!cgroups_available())
		SKIP(return, NO_CGROUPS);
	crew_start(&crew);
	start = puppet_map_file(&crew.workers[0], REGION, MAP_SHARED, fd);
	puppet_write(&crew.workers[0], start, REGION, PAGE);
	id = track_cgroup(&crew.group, .has_shift = true, .shift = 4);
	let_age(id);
	start = puppet_map_file(&crew.workers[1], REGION, MAP_SHARED, fd);
	puppet_write(&crew.workers[1], start, REGION, PAGE);
	tick(id);
	EXPECT_GE(2 * EXEC_PAGES, idle_for(id, 1).low);
}

TEST_CREW(a_new_page_of_a_file_leaves_its_neighbours_their_ages)
{
	int fd = memory_file(REGION);
	struct puppet *puppet;
	unsigned long start;
	struct crew crew;
	uint64_t id;

	if (!cgroups_available())
		SKIP(return, NO_CGROUPS);
	crew_start(&crew);
	puppet = crew.workers;
	start = puppet_map_file(puppet, REGION, MAP_SHARED, fd);
	puppet_write(puppet, start, REGION, 2 * PAGE);
	id = track_cgroup(&crew.group);
	let_age(id);
	puppet_write(puppet, start + PAGE, REGION - PAGE, HUGE_PAGE);
	tick(id);
	expect_younger(_metadata, id, 1, REGION / HUGE_PAGE, HEIR_PAGES);
}

TEST_PUPPET(a_sample_encloses_the_truth)
{
	unsigned long start = fill(puppet, 2 * REGION);
	uint64_t id = track_manual(puppet->pid, .has_shift = true, .shift = 4,
				   .has_seed = true, .seed = 1);
	struct wset_figure idle;

	let_age(id);
	puppet_write(puppet, start, REGION, PAGE);
	tick(id);
	idle = idle_for(id, 1);
	EXPECT_EQ(WSET_KIND_ESTIMATE, idle.kind);
	EXPECT_BETWEEN(PAGES, PAGES + EXEC_PAGES, idle.value);
	EXPECT_ENCLOSED(PAGES, EXEC_PAGES, idle);
}

TEST_PUPPET(the_inside_of_a_touched_huge_page_may_be_idle)
{
	unsigned long start = fill_huge(puppet, REGION);
	uint64_t id = track_manual(puppet->pid);

	let_age(id);
	puppet_write(puppet, start, REGION / 2, HUGE_PAGE);
	tick(id);
	expect_younger(_metadata, id, 1, PAGES / 2, OWN_PAGES);
	EXPECT_LE(PAGES, idle_for(id, 1).high);
}

TEST_PUPPET(after_clear_refs_nothing_is_known_to_be_idle)
{
	unsigned long start = fill(puppet, REGION);
	uint64_t id = track_manual(puppet->pid);

	let_age(id);
	puppet_write(puppet, start, REGION, PAGE);
	clear_refs(puppet->pid, 1);
	EXPECT_FLAG(WSET_SAMPLE_DISTURBED, tick(id));
	EXPECT_EQ(0U, idle_for(id, 1).low);
	let_age(id);
	tick(id);
	EXPECT_LE(PAGES, idle_for(id, 1).low);
}

TEST_PUPPET(there_are_none_without_windows)
{
	uint64_t id = track_manual(puppet->pid);
	uint64_t plain = track_manual(
		puppet->pid, .options = WSET_OPT_NO_SNAPSHOTS | WSET_OPT_OWNED);
	struct wset_idle_ages idle;

	EXPECT_EQ(-ENODATA, wset_client_idle(client(), WSET_BY_ID(id), &idle));
	EXPECT_EQ(-EINVAL,
		  wset_client_idle(client(), WSET_BY_ID(plain), &idle));
	exit_and_await(puppet, id);
	EXPECT_EQ(-ESRCH, wset_client_idle(client(), WSET_BY_ID(id), &idle));
}

TEST_HARNESS_MAIN
