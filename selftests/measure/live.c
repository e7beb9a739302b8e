// SPDX-License-Identifier: GPL-2.0
/* What is resident at a window's end is live if it was touched, and else cold. */
#include <linux/mman.h>

#include "measure.h"

#define SIZE (32 * MIB)
#define PART (8 * MIB)
/* What a puppet has resident of its own, libraries included. */
#define REST EXEC_PAGES

/* Returns the pages that @sample has resident. */
static uint64_t expect_parts(struct __test_metadata *_metadata,
			     struct wset_sample sample, size_t live,
			     size_t cold)
{
	EXPECT_TRUE(sample.has_live);
	EXPECT_EXACT(live / PAGE, OWN_PAGES, sample.live);
	EXPECT_EXACT(cold / PAGE, REST, sample.cold);
	return sample.live.value + sample.cold.value;
}

static uint64_t rss_pages(const struct puppet *puppet)
{
	return proc_field(puppet->pid, "smaps_rollup", "Rss:") * KIB / PAGE;
}

TEST_PUPPET(the_two_add_up_to_what_smaps_has_at_every_level)
{
	unsigned long start = fill(puppet, SIZE);
	uint64_t id = track_manual(puppet->pid, .has_step = true, .step = 1);
	uint64_t resident;

	puppet_write(puppet, start, PART, PAGE);
	expect_parts(_metadata, tick(id), PART, SIZE - PART);
	puppet_write(puppet, start + PART, PART, PAGE);
	resident = expect_parts(_metadata, tick(id), PART, SIZE - PART);
	expect_parts(_metadata, last_of(id, 1), 2 * PART, SIZE - 2 * PART);
	expect_parts(_metadata, total_of(id), 2 * PART, SIZE - 2 * PART);
	/* Last, since reading smaps can mark pages accessed. */
	EXPECT_EQ(rss_pages(puppet), resident);
}

TEST_PUPPET(what_was_given_back_is_touched_but_neither)
{
	unsigned long start = fill(puppet, SIZE);
	uint64_t id = track_manual(puppet->pid, .has_step = true, .step = 1);
	struct wset_sample window;

	puppet_write(puppet, start, 3 * PART, PAGE);
	puppet_syscall(puppet, SYS_munmap, start, PART);
	window = tick(id);
	EXPECT_PAGES(3 * PART / PAGE, window);
	expect_parts(_metadata, window, 2 * PART, PART);

	/* A hole across two tables. */
	puppet_syscall(puppet, SYS_madvise, start + PART + MIB, PART,
		       MADV_DONTNEED);
	expect_parts(_metadata, tick(id), 0, 2 * PART);
	EXPECT_PAGES(3 * PART / PAGE, last_of(id, 1));
	expect_parts(_metadata, last_of(id, 1), PART, PART);
	EXPECT_BETWEEN(2 * PART / PAGE, 2 * PART / PAGE + OWN_PAGES,
		       level_of(id, 0).peak_live);
}

TEST_PUPPET(a_page_that_comes_back_is_live_again)
{
	uint64_t id =
		track_manual(puppet->pid, .options = WSET_OPT_NO_SNAPSHOTS);
	unsigned long start = fill(puppet, PART);

	tick(id);
	puppet_syscall(puppet, SYS_madvise, start, PART - MIB, MADV_DONTNEED);
	tick(id);
	expect_parts(_metadata, total_of(id), MIB, 0);
	puppet_write(puppet, start, PART, PAGE);
	tick(id);
	expect_parts(_metadata, total_of(id), PART, 0);
}

static long step_grow(const unsigned long *arg)
{
	for (size_t offset = 0; offset < arg[1]; offset += PAGE)
		*(volatile char *)(arg[0] + offset) = 1;
	return 0;
}

/* The total is never partial, so it is judged while the memory arrives. */
TEST_PUPPET(memory_that_is_just_arriving_is_never_cold)
{
	unsigned long start = puppet_map(puppet, 2 * SIZE, THP_OFF);
	uint64_t id = track_timed(puppet->pid, WSET_PERIOD_MIN_NS);
	struct wset_sample total;

	WAIT_UNTIL(level_of(id, 0).taken > 8);
	puppet_begin(puppet, step_grow, start, 2 * SIZE);
	do {
		total = total_of(id);
		ASSERT_GE(REST, total.cold.high);
	} while (total.live.value < 2 * SIZE / PAGE);
	puppet_finish(puppet);
}

TEST_PUPPET(what_is_taken_from_a_sleeper_is_not_cold_any_more)
{
	int fd = scratch_file(SIZE);
	unsigned long start = puppet_map_file(puppet, SIZE, MAP_SHARED,
					      puppet_lend(puppet, fd));
	uint64_t id;

	puppet_read(puppet, start, SIZE, PAGE);
	id = track_timed(puppet->pid, 5 * MSEC);
	WAIT_UNTIL(level_of(id, 0).taken > 32);
	expect_parts(_metadata, last_of(id, 0), 0, SIZE);
	ASSERT_EQ(0, ftruncate(fd, PART));
	WAIT_UNTIL(last_of(id, 0).cold.value < SIZE / PAGE);
	WAIT_UNTIL(last_of(id, 0).cold.value <= PART / PAGE + REST);
	expect_parts(_metadata, last_of(id, 0), 0, PART);
}

TEST_PUPPET(what_is_swapped_out_is_not_resident)
{
	unsigned long start;
	uint64_t id;

	if (!swap_available())
		SKIP(return, "needs swap");
	puppet_pin(puppet, 0);
	start = fill(puppet, SIZE);
	id = track_manual(puppet->pid);
	page_out(puppet, start, PART);
	tick(id);
	expect_parts(_metadata, tick(id), 0, SIZE - PART);
}

/* Whole page tables move, with their entries old. */
TEST_PUPPET(cold_memory_that_moves_stays_cold)
{
	unsigned long start = fill(puppet, SIZE);
	unsigned long to = puppet_map(puppet, SIZE, THP_OFF);
	uint64_t id = track_manual(puppet->pid);

	ticks(id, 4);
	puppet_syscall(puppet, SYS_mremap, start, SIZE, SIZE,
		       MREMAP_MAYMOVE | MREMAP_FIXED, to);
	expect_parts(_metadata, tick(id), 0, SIZE);
}

TEST_PUPPET(an_untouched_huge_page_is_cold_and_a_touched_one_may_be)
{
	unsigned long start = fill_huge(puppet, SIZE);
	uint64_t id = track_manual(puppet->pid);
	struct wset_sample window;

	puppet_write(puppet, start, PART, HUGE_PAGE);
	window = tick(id);
	EXPECT_EQ(WSET_KIND_BOUND, window.live.kind);
	EXPECT_BETWEEN(PART / PAGE, PART / PAGE + OWN_PAGES, window.live.high);
	EXPECT_BETWEEN((SIZE - PART) / PAGE, (SIZE - PART) / PAGE + REST,
		       window.cold.low);
	EXPECT_ENCLOSED(SIZE / PAGE - PART / HUGE_PAGE, REST, window.cold);
}

TEST_PUPPET(a_sample_encloses_both)
{
	unsigned long start = fill(puppet, SIZE);
	uint64_t id = track_manual(puppet->pid, .has_shift = true, .shift = 4);
	struct wset_sample window;

	puppet_write(puppet, start, 2 * PART, PAGE);
	puppet_syscall(puppet, SYS_munmap, start, PART);
	window = tick(id);
	EXPECT_EQ(WSET_KIND_ESTIMATE, window.live.kind);
	EXPECT_ENCLOSED(PART / PAGE, OWN_PAGES, window.live);
	EXPECT_ENCLOSED(2 * PART / PAGE, REST, window.cold);
	EXPECT_LT(3 * PART / PAGE / 2, window.cold.low);
}

TEST_PUPPET(the_exits_windows_have_neither)
{
	uint64_t id = track_manual(puppet->pid);

	fill(puppet, PART);
	tick(id);
	exit_and_await(puppet, id);
	EXPECT_FALSE(last_of(id, 0).has_live);
	EXPECT_FALSE(total_of(id).has_live);
}

TEST_PUPPET(a_zero_page_that_is_then_written_is_counted)
{
	unsigned long start = puppet_map(puppet, SIZE, THP_OFF);
	uint64_t id = track_manual(puppet->pid);

	puppet_read(puppet, start, SIZE, PAGE);
	puppet_write(puppet, start, PART, PAGE);
	expect_parts(_metadata, tick(id), PART, 0);
	EXPECT_EQ((SIZE - PART) / PAGE, target_of(id).zero_pages);
	puppet_write(puppet, start, 2 * PART, PAGE);
	tick(id);
	EXPECT_EQ((SIZE - 2 * PART) / PAGE, target_of(id).zero_pages);
}

TEST_PUPPET(a_shadow_over_ordinary_memory_hides_none_of_it)
{
	struct wset_hints_header header = shadow_header(0);
	unsigned long start = fill(puppet, SIZE);
	uint64_t id;

	header.shadow = 0;
	header.shadow_size = (1UL << 47) - WSET_HINTS_ALIGN;
	shadow_map(puppet);
	shadow_publish(puppet, header);
	id = track_manual(puppet->pid);
	puppet_write(puppet, start, SIZE, PAGE);
	EXPECT_BETWEEN(SIZE / PAGE, SIZE / PAGE + OWN_PAGES,
		       tick(id).pages.value);
}

TEST_PUPPET(what_is_kept_in_a_real_shadow_is_shown_as_excluded)
{
	uint64_t id;

	shadow_start(puppet, 0);
	id = track_manual(puppet->pid);
	puppet_write(puppet, WSET_HINTS_SHADOW, SIZE, PAGE);
	expect_parts(_metadata, tick(id), 0, 0);
	/* Before Linux 6.2, a thread's last few faults are not yet in its RSS. */
	EXPECT_BETWEEN(SIZE - MIB, SIZE + MIB, target_of(id).excluded_bytes);
}

TEST_PUPPET(what_complete_hints_leave_out_is_excluded_and_not_cold)
{
	unsigned long start = puppet_map(puppet, SIZE, THP_OFF);
	uint64_t id;

	shadow_start(puppet, WSET_HINTS_COMPLETE);
	id = track_manual(puppet->pid);
	shadow_write(puppet, start, PART, PAGE);
	puppet_write(puppet, start + PART, SIZE - PART, PAGE);
	EXPECT_EXACT(PART / PAGE, 0, tick(id).live);
	EXPECT_EXACT(PART / PAGE, 0, tick(id).cold);
	EXPECT_BETWEEN(SIZE - PART, SIZE - PART + REST * PAGE,
		       target_of(id).excluded_bytes);
}

TEST_HARNESS_MAIN
