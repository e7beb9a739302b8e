// SPDX-License-Identifier: GPL-2.0
/* Lines, from a shadow that the test fills itself. */
#include "measure.h"

#define COMPLETE WSET_HINTS_COMPLETE

/* Checks the hinted part exactly, and the bound that the other pages make. */
static void check_lines(struct __test_metadata *_metadata,
			struct wset_sample sample, uint64_t hinted_pages,
			uint64_t hinted_lines, uint64_t unhinted_pages)
{
	uint64_t unhinted = sample.pages.value - hinted_pages;

	EXPECT_PAGES(hinted_pages + unhinted_pages, sample);
	EXPECT_EQ(hinted_pages, sample.hinted_pages);
	EXPECT_EQ(hinted_lines, sample.hinted_lines);
	EXPECT_EQ(unhinted ? WSET_KIND_BOUND : WSET_KIND_EXACT,
		  sample.lines.kind);
	EXPECT_EQ(hinted_lines + unhinted, sample.lines.low);
	EXPECT_EQ(hinted_lines + 64 * unhinted, sample.lines.high);
	EXPECT_EQ(sample.lines.high, sample.lines.value);
}

#define EXPECT_LINES(pages, lines, sample) \
	check_lines(_metadata, sample, pages, lines, 0)

static uint64_t track_hinted(struct puppet *puppet, uint32_t flags)
{
	shadow_start(puppet, flags);
	return track_manual(puppet->pid);
}

TEST_PUPPET(every_level_has_its_distinct_lines)
{
	unsigned long start = puppet_map(puppet, 100 * PAGE, THP_OFF);
	uint64_t id;

	shadow_start(puppet, 0);
	id = track_manual(puppet->pid, .has_step = true, .step = 1);
	for (unsigned int line = 0; line < 64; line++) {
		shadow_write(puppet, start + line * LINE, 100 * PAGE, PAGE);
		EXPECT_LINES(100, 100, tick(id));
	}
	for (unsigned int level = 0; level < WSET_LEVEL_TOTAL; level++)
		EXPECT_LINES(100, 100UL << level, last_of(id, level));
	EXPECT_LINES(100, 6400, total_of(id));
	EXPECT_EQ(WSET_PRODUCER_RUNTIME, target_of(id).producer);
}

TEST_PUPPET(a_line_counts_once_in_a_window)
{
	unsigned long start = puppet_map(puppet, MIB, THP_OFF);
	uint64_t id = track_hinted(puppet, 0);

	for (int i = 0; i < 4; i++) {
		shadow_write(puppet, start + i / 2 * LINE, 2000 * LINE,
			     2 * LINE);
		EXPECT_LINES(32, 1000, tick(id));
		EXPECT_EQ(0, shadow_count(puppet, start, MIB));
	}
	EXPECT_LINES(32, 2000, last_of(id, 1));
	EXPECT_LINES(32, 2000, total_of(id));
}

static long step_hint_every_value(const unsigned long *arg)
{
	for (unsigned long value = 0; value < 256; value++) {
		*(volatile unsigned char *)SHADOW_OF(arg[0] + value * LINE) =
			value;
		*(volatile char *)(arg[0] + value * LINE) = 1;
	}
	return 0;
}

TEST_PUPPET(any_value_but_zero_is_a_hint)
{
	uint64_t id = track_hinted(puppet, 0);

	puppet_run(puppet, step_hint_every_value,
		   puppet_map(puppet, MIB, THP_OFF));
	EXPECT_LINES(4, 255, tick(id));
}

TEST_PUPPET(pages_without_hints_make_a_bound)
{
	uint64_t id = track_hinted(puppet, 0);
	unsigned long start = fill(puppet, 300 * PAGE);

	shadow_write(puppet, start, 100 * PAGE, PAGE / 4);
	check_lines(_metadata, tick(id), 100, 400, 200);
	check_lines(_metadata, total_of(id), 100, 400, 200);
}

TEST_PUPPET(the_peaks_of_pages_and_of_lines_are_kept_apart)
{
	unsigned long start = puppet_map(puppet, MIB, THP_OFF);
	uint64_t id = track_hinted(puppet, COMPLETE);

	shadow_write(puppet, start, MIB, PAGE);
	tick(id);
	shadow_write(puppet, start, 10 * PAGE, LINE);
	ticks(id, 2);
	EXPECT_LINES(256, 256, level_of(id, 0).peak_pages);
	EXPECT_LINES(10, 640, level_of(id, 0).peak_lines);
}

TEST_PUPPET(hints_that_begin_after_tracking_are_noticed)
{
	uint64_t id = track_manual(puppet->pid);
	unsigned long start = fill(puppet, MIB);

	check_lines(_metadata, tick(id), 0, 0, 256);
	EXPECT_EQ(WSET_PRODUCER_NONE, target_of(id).producer);
	shadow_start(puppet, 0);
	shadow_write(puppet, start, MIB, PAGE / 2);
	EXPECT_LINES(256, 512, tick(id));
	EXPECT_EQ(WSET_PRODUCER_RUNTIME, target_of(id).producer);
}

TEST_PUPPET(hints_from_before_tracking_are_not_counted)
{
	unsigned long start = puppet_map(puppet, MIB, THP_OFF);
	uint64_t id;

	shadow_start(puppet, 0);
	shadow_write(puppet, start, MIB, LINE);
	id = track_manual(puppet->pid);
	shadow_write(puppet, start, MIB / 2, PAGE);
	EXPECT_LINES(128, 128, tick(id));
	exit_and_await(puppet, id);
	EXPECT_LINES(128, 128, total_of(id));
}

TEST_PUPPET(hints_of_unmapped_pages_are_taken_at_the_tick)
{
	unsigned long start = puppet_map(puppet, 32 * MIB, THP_OFF);
	uint64_t id = track_hinted(puppet, 0);

	shadow_write(puppet, start, 32 * MIB, LINE);
	puppet_syscall(puppet, SYS_munmap, start, 32 * MIB);
	EXPECT_LINES(8192, 524288, tick(id));
	EXPECT_EQ(0, shadow_count(puppet, start, 32 * MIB));
	EXPECT_LINES(0, 0, tick(id));
}

TEST_PUPPET(hints_are_taken_at_exit)
{
	uint64_t id = track_manual(puppet->pid);
	unsigned long start = puppet_map(puppet, 4 * MIB, THP_OFF);

	shadow_start(puppet, 0);
	shadow_write(puppet, start, 4 * MIB, 4 * LINE);
	puppet_syscall(puppet, SYS_munmap, start, 3 * MIB);
	exit_and_await(puppet, id);
	for (unsigned int level = 0; level < WSET_LEVELS; level++)
		EXPECT_LINES(1024, 16384, last_of(id, level));
}

TEST_PUPPET(hints_are_taken_at_exec)
{
	uint64_t id = track_hinted(puppet, 0);
	struct wset_sample total;

	shadow_write(puppet, puppet_map(puppet, MIB, THP_OFF), MIB, PAGE / 2);
	puppet_exec(puppet);
	shadow_start(puppet, 0);
	shadow_write(puppet, puppet_map(puppet, MIB, THP_OFF), MIB, PAGE);
	tick(id);
	total = total_of(id);
	EXPECT_EQ(512, total.hinted_pages);
	EXPECT_EQ(768, total.hinted_lines);
}

TEST_PUPPET(hints_give_the_true_pages_of_a_huge_page)
{
	unsigned long start = fill_huge(puppet, 8 * MIB);
	uint64_t id = track_hinted(puppet, 0);
	struct wset_sample window;

	shadow_write(puppet, start, 8 * MIB, 16 * PAGE);
	window = tick(id);
	EXPECT_LINES(128, 128, window);
	EXPECT_EQ(0, window.huge_pages);

	shadow_write(puppet, start + PAGE, 8 * MIB - PAGE, 16 * PAGE);
	puppet_syscall(puppet, SYS_munmap, start, 4 * MIB);
	EXPECT_LINES(128, 128, tick(id));
	EXPECT_LINES(256, 256, total_of(id));
}

TEST_PUPPET(a_huge_page_is_a_bound_again_once_its_hints_stop)
{
	unsigned long start = fill_huge(puppet, HUGE_PAGE);
	uint64_t id = track_hinted(puppet, 0);

	shadow_write(puppet, start, 100 * PAGE, PAGE);
	EXPECT_LINES(100, 100, tick(id));
	for (int i = 0; i < 2; i++) {
		puppet_write(puppet, start, HUGE_PAGE, PAGE);
		EXPECT_HUGE_PAGES(1, tick(id));
	}
}

TEST_PUPPET(the_shadow_is_left_out_of_the_figures)
{
	const size_t size = 256 * MIB; /* with a shadow page for every page */
	uint64_t id = track_manual(puppet->pid);

	shadow_map(puppet);
	shadow_publish(puppet, shadow_header(0));
	shadow_write(puppet, puppet_map(puppet, size, THP_OFF), size,
		     64 * PAGE);
	ASSERT_EQ(1024, smaps_pages(puppet->pid, WSET_HINTS_SHADOW, "Rss:"));
	EXPECT_LINES(1024, 1024, tick(id));
	exit_and_await(puppet, id);
	EXPECT_LINES(1024, 1024, total_of(id));
}

TEST_PUPPET(the_shadow_and_the_header_are_never_faulted_in)
{
	unsigned long start = fill(puppet, 4 * MIB);
	uint64_t id = track_manual(puppet->pid);
	long tables_kib;

	shadow_map(puppet);
	tick(id);
	EXPECT_EQ(0, smaps_pages(puppet->pid, WSET_HINTS_HEADER, "Rss:"));

	shadow_publish(puppet, shadow_header(0));
	puppet_write(puppet, start, 4 * MIB, PAGE);
	tables_kib = proc_field(puppet->pid, "status", "VmPTE:");
	check_lines(_metadata, tick(id), 0, 0, 1024);
	EXPECT_EQ(0, smaps_pages(puppet->pid, WSET_HINTS_SHADOW, "Rss:"));
	EXPECT_EQ(tables_kib, proc_field(puppet->pid, "status", "VmPTE:"));
}

/* The shadow of this much memory is whole pages. */
#define GUARDED HUGE_PAGE
#define GUARDED_PAGES (GUARDED / PAGE)

/* @start has a hint a page, in a shadow that the module may not write to. */
static void check_left_alone(TEST_PARAMETERS, uint64_t id, unsigned long start)
{
	struct wset_sample window = tick(id);

	EXPECT_BETWEEN(GUARDED_PAGES, GUARDED_PAGES + OWN_PAGES,
		       window.pages.value);
	EXPECT_EQ(0, window.hinted_pages);
	EXPECT_NE(WSET_KIND_EXACT, window.lines.kind);
	EXPECT_EQ(GUARDED_PAGES, shadow_count(puppet, start, GUARDED));
}

static unsigned long map_and_hint(struct puppet *puppet)
{
	unsigned long start = puppet_map(puppet, GUARDED, THP_OFF);

	shadow_write(puppet, start, GUARDED, PAGE);
	return start;
}

TEST_PUPPET(a_read_only_shadow_is_never_written)
{
	uint64_t id = track_hinted(puppet, 0);
	unsigned long start = map_and_hint(puppet);

	puppet_syscall(puppet, SYS_mprotect, SHADOW_OF(start), GUARDED / LINE,
		       PROT_READ);
	check_left_alone(_metadata, puppet, id, start);
}

TEST_PUPPET(a_shadow_without_wipeonfork_is_never_written)
{
	uint64_t id = track_hinted(puppet, 0);
	unsigned long start = map_and_hint(puppet);

	puppet_syscall(puppet, SYS_madvise, SHADOW_OF(start), GUARDED / LINE,
		       MADV_KEEPONFORK);
	check_left_alone(_metadata, puppet, id, start);
}

TEST_PUPPET(a_shared_shadow_is_never_written)
{
	unsigned long start = puppet_map(puppet, GUARDED, THP_OFF);
	uint64_t id = track_hinted(puppet, 0);

	puppet_syscall(puppet, SYS_mmap, SHADOW_OF(start), GUARDED / LINE,
		       PROT_READ | PROT_WRITE,
		       MAP_SHARED | MAP_ANONYMOUS | MAP_FIXED, -1);
	shadow_write(puppet, start, GUARDED, PAGE);
	check_left_alone(_metadata, puppet, id, start);
}

TEST_PUPPET(a_shadow_that_is_still_the_parents_too_is_never_written)
{
	unsigned long start;
	uint64_t id;

	shadow_start(puppet, 0);
	start = map_and_hint(puppet);
	puppet_syscall(puppet, SYS_madvise, WSET_HINTS_SHADOW,
		       WSET_HINTS_SHADOW_SIZE, MADV_KEEPONFORK);
	puppet_hand_over(puppet, HEIR_FORK);
	puppet_syscall(puppet, SYS_madvise, WSET_HINTS_SHADOW,
		       WSET_HINTS_SHADOW_SIZE, MADV_WIPEONFORK);

	id = track_manual(puppet->tid);
	puppet_read(puppet, start, GUARDED, PAGE);
	check_left_alone(_metadata, puppet, id, start);
	puppet_hand_back(puppet);
	await_exit(id);
	EXPECT_EQ(GUARDED_PAGES, shadow_count(puppet, start, GUARDED));
}

TEST_PUPPET(a_swapped_out_shadow_stays_out)
{
	struct wset_sample window;
	unsigned long start;
	uint64_t id;

	if (!swap_available())
		SKIP(return, "needs swap");
	puppet_pin(puppet, 0);
	id = track_hinted(puppet, 0);
	start = map_and_hint(puppet);
	page_out(puppet, SHADOW_OF(start), GUARDED / LINE);

	window = tick(id);
	EXPECT_BETWEEN(GUARDED_PAGES, GUARDED_PAGES + OWN_PAGES,
		       window.pages.value);
	EXPECT_EQ(0, window.hinted_pages);
	EXPECT_NE(WSET_KIND_EXACT, window.lines.kind);
	EXPECT_EQ(0, smaps_pages(puppet->pid, WSET_HINTS_SHADOW, "Rss:"));
	EXPECT_EQ(GUARDED_PAGES, shadow_count(puppet, start, GUARDED));
}

TEST_PUPPET(a_bad_header_is_ignored)
{
	unsigned long start = puppet_map(puppet, GUARDED, THP_OFF);
	struct wset_hints_header bad[10];

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		bad[i] = shadow_header(0);
	bad[0].magic++;
	bad[1].version++;
	bad[2].flags = COMPLETE << 1;
	bad[3].shadow += PAGE;
	bad[4].shadow_size -= PAGE;
	bad[5].producer = WSET_PRODUCER_NONE;
	bad[6].producer = WSET_PRODUCER_VALGRIND + 1;
	bad[7].reserved = 1;
	bad[8].shadow_size = -WSET_HINTS_ALIGN;
	bad[9].shadow = 0xffff888000000000;

	shadow_map(puppet);
	shadow_write(puppet, start, GUARDED, PAGE);
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
		uint64_t id;

		shadow_publish(puppet, bad[i]);
		id = track_manual(puppet->pid);
		puppet_write(puppet, start, GUARDED, PAGE);
		check_left_alone(_metadata, puppet, id, start);
		EXPECT_EQ(WSET_PRODUCER_NONE, target_of(id).producer)
		TH_LOG("header %zu was accepted", i);
		untrack(id);
	}
}

TEST_PUPPET(addresses_past_the_shadow_have_no_hints)
{
	struct wset_hints_header header = shadow_header(0);
	unsigned long start = puppet_map(puppet, GUARDED, THP_OFF);
	uint64_t id;

	header.shadow_size = WSET_HINTS_ALIGN;
	shadow_map(puppet);
	shadow_write(puppet, start, GUARDED, PAGE);
	shadow_publish(puppet, header);
	id = track_manual(puppet->pid);
	puppet_write(puppet, start, GUARDED, PAGE);
	check_left_alone(_metadata, puppet, id, start);
	EXPECT_EQ(WSET_PRODUCER_RUNTIME, target_of(id).producer);
}

static void check_only_hinted(TEST_PARAMETERS, uint64_t id)
{
	unsigned long start = fill(puppet, 300 * PAGE);

	shadow_write(puppet, start, 100 * PAGE, PAGE / 4);
	EXPECT_PAGES_BESIDE(100, 0, tick(id));
	exit_and_await(puppet, id);
	EXPECT_PAGES_BESIDE(100, 0, total_of(id));
	EXPECT_LINES(100, 400, total_of(id));
}

TEST_PUPPET(complete_hints_leave_out_every_other_page)
{
	check_only_hinted(_metadata, puppet, track_hinted(puppet, COMPLETE));
}

TEST_PUPPET(hinted_only_leaves_out_what_comes_before_the_header)
{
	uint64_t id =
		track_manual(puppet->pid, .options = WSET_OPT_HINTED_ONLY);

	fill(puppet, MIB);
	EXPECT_EQ(0, tick(id).pages.value);
	shadow_start(puppet, COMPLETE);
	check_only_hinted(_metadata, puppet, id);
}

TEST_PUPPET(a_forked_child_starts_from_nothing)
{
	unsigned long start = puppet_map(puppet, MIB, THP_OFF);
	uint64_t parent = track_hinted(puppet, 0), child;

	shadow_write(puppet, start, MIB, PAGE / 8);
	puppet_hand_over(puppet, HEIR_FORK);
	child = track_manual(puppet->tid);
	shadow_write(puppet, start + LINE, 100 * PAGE, PAGE);
	EXPECT_LINES(100, 100, tick(child));
	EXPECT_LINES(256, 2048, tick(parent));
	puppet_hand_back(puppet);
}

TEST_PUPPET(sampled_lines_are_estimates_and_the_rest_exact)
{
	unsigned long start = puppet_map(puppet, 8 * MIB, THP_OFF);
	uint64_t id;

	shadow_start(puppet, COMPLETE);
	id = track_manual(puppet->pid, .has_shift = true, .shift = 4);
	for (unsigned int line = 0; line < 16; line++) {
		struct wset_sample window;

		shadow_write(puppet, start + line * LINE, 8 * MIB, PAGE / 2);
		window = tick(id);
		EXPECT_EQ(WSET_KIND_ESTIMATE, window.lines.kind);
		/* All pages are alike, so the choice of page does not matter. */
		EXPECT_EQ(4096, window.lines.value);
		EXPECT_BETWEEN(window.lines.low, window.lines.high, 4096);
	}
	EXPECT_EQ(WSET_KIND_ESTIMATE, last_of(id, 1).lines.kind);
	EXPECT_EQ(4 * 4096, last_of(id, 1).lines.value);
	EXPECT_LINES(2048, 16 * 4096UL, last_of(id, 2));
	EXPECT_LINES(2048, 16 * 4096UL, total_of(id));
}

TEST_PUPPET(without_snapshots_later_lines_of_a_page_still_count)
{
	unsigned long start = puppet_map(puppet, 100 * PAGE, THP_OFF);
	uint64_t id;

	shadow_start(puppet, 0);
	id = track_manual(puppet->pid, .options = WSET_OPT_NO_SNAPSHOTS);
	for (unsigned long line = 0; line < 8; line++) {
		shadow_write(puppet, start + line * LINE, 100 * PAGE, PAGE);
		tick(id);
		EXPECT_LINES(100, 100 * (line + 1), total_of(id));
	}
}

TEST_HARNESS_MAIN
