// SPDX-License-Identifier: GPL-2.0
/* Inside huge pages: an estimate from a sample that is mapped by small entries. */
#include <linux/mman.h>
#include <linux/prctl.h>

#include "lib/huge/rotation.h"
#include "measure.h"

#define SIZE (512 * MIB)
#define HUGE_PAGES (SIZE / HUGE_PAGE)
#define SMALLER (64 * MIB)
#define SEEDS 10
/* With a step of 1, a round needs this many ticks at most. */
#define ROUND_TICKS 8

static struct wset_rotation track_split(pid_t pid, uint64_t seed,
					uint32_t options)
{
	uint64_t id = track_manual(pid, .has_step = true, .step = 1,
				   .has_seed = true, .seed = seed,
				   .options = WSET_OPT_SPLIT_HUGE | options);

	return (struct wset_rotation){ .client = client(),
				       .target = WSET_BY_ID(id) };
}

static void step(struct wset_rotation *rotation)
{
	if (wset_rotation_step(rotation))
		fatal("split: %s", wset_client_message(client()));
}

static uint64_t huge_pages(const struct puppet *puppet, unsigned long start)
{
	return smaps_pages(puppet->pid, start, "AnonHugePages:") * PAGE /
	       HUGE_PAGE;
}

/* Returns a window of @touch, with a sample that was split throughout. */
static struct wset_sample watch(struct puppet *puppet,
				struct wset_rotation *rotation,
				puppet_step *touch, unsigned long start,
				unsigned long arg)
{
	for (int i = 0; i < ROUND_TICKS; i++) {
		struct wset_sample window;

		puppet_run(puppet, touch, start, arg);
		window = tick(rotation->target.id);
		step(rotation);
		if (window.has_used)
			return window;
	}
	fatal("no window has an estimate");
}

static long step_one_in_32(const unsigned long *arg)
{
	for (size_t offset = 0; offset < arg[1]; offset += 32 * PAGE)
		*(volatile size_t *)(arg[0] + offset) = offset;
	return 0;
}

static long step_count_changed(const unsigned long *arg)
{
	long changed = 0;

	for (size_t offset = 0; offset < arg[1]; offset += sizeof(size_t))
		changed += *(size_t *)(arg[0] + offset) !=
			   (offset % (32 * PAGE) ? 0 : offset);
	return changed;
}

TEST_PUPPET(one_page_in_32)
{
	unsigned long start = fill_huge(puppet, SIZE);
	struct wset_rotation rotation = track_split(puppet->pid, 1, 0);
	uint64_t other = track_manual(puppet->pid, .options = WSET_OPT_OWNED);
	struct wset_sample window =
		watch(puppet, &rotation, step_one_in_32, start, SIZE);

	EXPECT_BETWEEN(SIZE / PAGE / 32, SIZE / PAGE / 32 + OWN_PAGES,
		       window.used.value);
	EXPECT_ENCLOSED(SIZE / PAGE / 32, OWN_PAGES, window.used);
	EXPECT_EQ(WSET_KIND_ESTIMATE, window.used.kind);
	EXPECT_GT(SIZE / PAGE / 4, window.used.high);
	EXPECT_HUGE_PAGES(HUGE_PAGES, window);
	EXPECT_HUGE_PAGES(HUGE_PAGES, tick(other));
	EXPECT_FALSE(total_of(rotation.target.id).has_used);
	EXPECT_EQ(HUGE_PAGES - rotation.splits.count,
		  huge_pages(puppet, start));
	EXPECT_BETWEEN(HUGE_PAGES / 12, HUGE_PAGES / 10, rotation.splits.count);

	/* The worst case: it hears of the end only after the target has gone. */
	untrack(rotation.target.id);
	EXPECT_EQ(0U, wset_rotation_end(&rotation));
	EXPECT_EQ(HUGE_PAGES, huge_pages(puppet, start));
}

TEST_PUPPET(every_page_takes_its_turn_and_no_byte_changes)
{
	unsigned long start = fill_huge(puppet, SMALLER);
	struct wset_rotation rotation = track_split(puppet->pid, 2, 0);
	const uint64_t count = SMALLER / HUGE_PAGE;
	uint64_t seen = 0;

	for (int i = 0; i < 11 * ROUND_TICKS; i++) {
		puppet_run(puppet, step_one_in_32, start, SMALLER);
		tick(rotation.target.id);
		step(&rotation);
		ASSERT_LE(count * 9, huge_pages(puppet, start) * 10);
		for (size_t k = 0; k < rotation.splits.count; k++)
			seen |= 1ULL
				<< (rotation.splits.pages[k].address - start) /
					   HUGE_PAGE;
	}
	EXPECT_EQ((1ULL << count) - 1, seen);
	EXPECT_EQ(0U, wset_rotation_end(&rotation));
	step(&rotation);
	EXPECT_EQ(count, huge_pages(puppet, start));
	EXPECT_EQ(0, puppet_run(puppet, step_count_changed, start, SMALLER));
}

/* Half are dense, in runs of arg[1]; the others have one page. */
static long step_half_dense(const unsigned long *arg)
{
	for (size_t page = 0; page < SIZE / PAGE; page++)
		if (page / WSET_RANGE_PAGES / arg[1] % 2 ||
		    !(page % WSET_RANGE_PAGES))
			*(volatile char *)(arg[0] + page * PAGE) = 1;
	return 0;
}

TEST_PUPPET(half_dense_and_half_with_one_page)
{
	const uint64_t truth = HUGE_PAGES / 2 * (WSET_RANGE_PAGES + 1);
	unsigned long start = fill_huge(puppet, SIZE);
	unsigned int held = 0;

	for (uint64_t seed = 0; seed < SEEDS; seed++) {
		struct wset_rotation rotation =
			track_split(puppet->pid, seed, 0);
		struct wset_figure used = watch(puppet, &rotation,
						step_half_dense, start,
						seed % 2 ? 1 : HUGE_PAGES / 2)
						  .used;

		EXPECT_BETWEEN(truth * 85 / 100, truth * 115 / 100, used.value);
		held += used.low <= truth && truth <= used.high;
		EXPECT_EQ(0U, wset_rotation_end(&rotation));
		untrack(rotation.target.id);
	}
	EXPECT_LE(SEEDS * 9U, held * 10);
}

TEST_PUPPET(splitting_and_collapsing_touch_nothing)
{
	unsigned long start = fill_huge(puppet, SMALLER);
	struct wset_rotation rotation = track_split(puppet->pid, 3, 0);
	uint64_t id = rotation.target.id;

	puppet_run(puppet, step_one_in_32, start, SMALLER);
	tick(id);
	for (int i = 0; i < 3 * ROUND_TICKS; i++) {
		struct wset_sample window;

		step(&rotation);
		ASSERT_LT(0U, rotation.splits.count);
		window = tick(id);
		/* A page that was collapsed may have been touched just after. */
		EXPECT_GE(OWN_PAGES, window.pages.value);
		EXPECT_GE(SMALLER / PAGE / 10, window.pages.high);
		EXPECT_LE(SMALLER / PAGE, window.cold.value);
	}
}

TEST_PUPPET(an_access_just_after_a_collapse_is_within_the_high_end)
{
	unsigned long start = fill_huge(puppet, SMALLER), address;
	struct wset_rotation rotation = track_split(puppet->pid, 7, 0);
	uint64_t id = rotation.target.id;

	watch(puppet, &rotation, step_one_in_32, start, SMALLER);
	ASSERT_EQ(0, wset_client_split_huge(client(), rotation.target, true,
					    &rotation.splits));
	address = rotation.splits.pages[0].address;
	puppet_syscall(puppet, SYS_madvise, address, HUGE_PAGE, MADV_COLLAPSE);
	puppet_read(puppet, address, HUGE_PAGE, PAGE);
	EXPECT_ENCLOSED(HUGE_PAGE / PAGE, OWN_PAGES, tick(id).pages);
}

TEST_PUPPET(what_was_freed_meanwhile_is_not_filled_again)
{
	unsigned long start = fill_huge(puppet, SMALLER);
	struct wset_rotation rotation = track_split(puppet->pid, 4, 0);
	const struct wset_split *pages;

	puppet_pin(puppet, 0);
	watch(puppet, &rotation, step_one_in_32, start, SMALLER);
	pages = rotation.splits.pages;
	puppet_syscall(puppet, SYS_madvise, pages[0].address, MIB,
		       MADV_DONTNEED);
	puppet_syscall(puppet, SYS_madvise, pages[1].address, HUGE_PAGE,
		       MADV_FREE);
	/* It drains the batch in which those wait. */
	puppet_syscall(puppet, SYS_mlock, fill(puppet, PAGE), PAGE);
	EXPECT_EQ(0U, wset_rotation_end(&rotation));
	EXPECT_LT(0, smaps_pages(puppet->pid, start, "LazyFree:"));
	EXPECT_EQ((long)((SMALLER - MIB) / PAGE),
		  smaps_pages(puppet->pid, start, "Rss:"));
	EXPECT_EQ(SMALLER / HUGE_PAGE - 2, huge_pages(puppet, start));
}

TEST_PUPPET(what_a_child_shares_is_not_copied_but_counted_as_left)
{
	unsigned long start = fill_huge(puppet, SMALLER);
	struct wset_rotation rotation =
		track_split(puppet->pid, 5, WSET_OPT_CHILDREN);
	size_t split;

	watch(puppet, &rotation, step_one_in_32, start, SMALLER);
	split = rotation.splits.count;
	puppet_hand_over(puppet, HEIR_FORK);
	EXPECT_EQ(split, wset_rotation_end(&rotation));
	EXPECT_EQ(0, smaps_pages(puppet->pid, start, "Private_Dirty:"));
	puppet_hand_back(puppet);
	/* Until it is written, older kernels refuse to collapse it. */
	puppet_run(puppet, step_one_in_32, start, SMALLER);
	EXPECT_EQ(0U, wset_rotation_end(&rotation));
	EXPECT_EQ(SMALLER / HUGE_PAGE, huge_pages(puppet, start));
}

static long step_both(const unsigned long *arg)
{
	step_one_in_32((unsigned long[]){ arg[0], SMALLER });
	return step_one_in_32((unsigned long[]){ arg[1], SMALLER });
}

TEST_PUPPET(pages_that_cannot_be_split_count_whole)
{
	unsigned long start = fill_huge(puppet, SMALLER);
	unsigned long locked = fill_huge(puppet, SMALLER);
	struct wset_rotation rotation;
	struct wset_sample window;

	puppet_syscall(puppet, SYS_mlock, locked, SMALLER);
	rotation = track_split(puppet->pid, 6, 0);
	window = watch(puppet, &rotation, step_both, start, locked);
	EXPECT_BETWEEN(SMALLER / PAGE * 33 / 32,
		       SMALLER / PAGE * 33 / 32 + OWN_PAGES, window.used.value);
	EXPECT_ENCLOSED(2 * SMALLER / PAGE / 32, OWN_PAGES, window.used);
	EXPECT_EQ(SMALLER / HUGE_PAGE, huge_pages(puppet, locked));
}

static void expect_no_split(TEST_PARAMETERS, unsigned long start)
{
	struct wset_rotation rotation = track_split(puppet->pid, 8, 0);

	puppet_run(puppet, step_one_in_32, start, SMALLER);
	EXPECT_HUGE_PAGES(SMALLER / HUGE_PAGE, tick(rotation.target.id));
	step(&rotation);
	EXPECT_EQ(0U, rotation.splits.count);
}

TEST_PUPPET(nothing_is_split_once_huge_pages_are_turned_off)
{
	unsigned long start = fill_huge(puppet, SMALLER);

	puppet_syscall(puppet, SYS_prctl, PR_SET_THP_DISABLE, 1);
	expect_no_split(_metadata, puppet, start);
}

TEST_PUPPET(nothing_is_split_once_the_main_thread_has_exited)
{
	unsigned long start = fill_huge(puppet, SMALLER);
	char path[32], size[8] = "";

	puppet_hand_over(puppet, HEIR_LAST_THREAD);
	snprintf(path, sizeof(path), "/proc/%d/statm", puppet->pid);
	WAIT_UNTIL(file_read(path, size, sizeof(size)) && size[0] == '0');
	expect_no_split(_metadata, puppet, start);
}

TEST_PUPPET(nothing_is_split_without_the_option)
{
	unsigned long start = fill_huge(puppet, SMALLER);
	uint64_t id = track_manual(puppet->pid);
	struct wset_splits splits;

	puppet_run(puppet, step_one_in_32, start, SMALLER);
	tick(id);
	EXPECT_EQ(-EINVAL, wset_client_split_huge(client(), WSET_BY_ID(id),
						  false, &splits));
	EXPECT_EQ(SMALLER / HUGE_PAGE, huge_pages(puppet, start));
}

TEST_HARNESS_MAIN
