// SPDX-License-Identifier: GPL-2.0
/* Sampling in space: fine levels are estimates, and the rest stay exact. */
#include "measure.h"

/* Fixed, as the address decides with the seed which pages are watched. */
#define SET_START (1024 * GIB)
#define SET_PAGES 2048UL
#define SET_SIZE (SET_PAGES * PAGE)
#define SET_PITCH 16
#define SEEDS (kernel_is_checking() ? 60U : 300U)

#define track_sampled(pid, bits, ...)                         \
	track_manual(pid, .has_shift = true, .shift = (bits), \
		     .has_seed = true, __VA_ARGS__)

enum shape {
	DENSE,
	STRIDED,
	SCATTERED
};

static long step_touch_set(const unsigned long *arg)
{
	for (unsigned long i = 0; i < SET_PAGES; i++) {
		unsigned long page = i;

		if (arg[0] == STRIDED)
			page = i * SET_PITCH;
		/* i(i+1)/2 permutes the numbers below any power of two. */
		if (arg[0] == SCATTERED)
			page = i * (i + 1) / 2 % (SET_PAGES * SET_PITCH);
		*(volatile char *)(SET_START + page * PAGE) = 1;
	}
	return 0;
}

static void map_set(struct puppet *puppet)
{
	puppet_syscall(puppet, SYS_mmap, SET_START, SET_SIZE * SET_PITCH,
		       PROT_READ | PROT_WRITE,
		       MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1);
	puppet_syscall(puppet, SYS_madvise, SET_START, SET_SIZE * SET_PITCH,
		       MADV_NOHUGEPAGE);
}

static bool interval_holds(struct wset_sample sample, uint64_t pages)
{
	return sample.pages.low <= pages + OWN_PAGES &&
	       pages <= sample.pages.high;
}

/* One page in each run is watched, so whole runs are counted without error. */
static void check_dense_estimate(struct __test_metadata *_metadata,
				 struct wset_sample sample, unsigned int shift,
				 uint64_t pages)
{
	EXPECT_EQ(shift, sample.shift);
	EXPECT_EQ(WSET_KIND_ESTIMATE, sample.pages.kind);
	EXPECT_BETWEEN(pages, pages + (OWN_PAGES << shift), sample.pages.value);
	EXPECT_BETWEEN(sample.pages.low, sample.pages.high, sample.pages.value);
	EXPECT_TRUE(interval_holds(sample, pages));
}

static void check_levels(TEST_PARAMETERS, enum shape shape)
{
	uint64_t id = track_sampled(puppet->pid, 4, .seed = 1);

	for (int round = 0; round < 2; round++) {
		for (int i = 0; i < 16; i++) {
			puppet_run(puppet, step_touch_set, shape);
			tick(id);
		}
		for (unsigned int level = 0; level < 2; level++) {
			struct wset_sample sample = last_of(id, level);

			EXPECT_EQ(WSET_KIND_ESTIMATE, sample.pages.kind);
			EXPECT_EQ(4 - 2 * level, sample.shift);
		}
		EXPECT_PAGES(SET_PAGES, last_of(id, 2));
		EXPECT_EQ(0, last_of(id, 2).shift);
		EXPECT_PAGES(SET_PAGES, total_of(id));
	}
	untrack(id);
}

/* The budget thins no further than this: 256 watched pages. */
static void check_estimates(TEST_PARAMETERS, enum shape shape)
{
	unsigned int seeds = SEEDS, held = 0, close = 0;

	for (uint64_t seed = 0; seed < seeds; seed++) {
		uint64_t id = track_sampled(puppet->pid, 3, .seed = seed);
		struct wset_sample window;

		puppet_run(puppet, step_touch_set, shape);
		window = tick(id);
		held += interval_holds(window, SET_PAGES);
		close += labs((long)(window.pages.value - SET_PAGES)) <=
			 (long)SET_PAGES / 20;
		/* An interval that always holds by being wide says nothing. */
		EXPECT_GT(SET_PAGES / 3, window.pages.high - window.pages.low);
		untrack(id);
	}
	TH_LOG("of %u seeds, the interval held for %u, and %u were within 5%%",
	       seeds, held, close);
	EXPECT_LE(seeds * 9 / 10, held);
	EXPECT_LT(seeds / 2, close);
}

static void check_shape(TEST_PARAMETERS, enum shape shape)
{
	map_set(puppet);
	check_levels(_metadata, puppet, shape);
	check_estimates(_metadata, puppet, shape);
}

TEST_PUPPET(a_dense_set_is_estimated_at_fine_levels_only)
{
	check_shape(_metadata, puppet, DENSE);
}

TEST_PUPPET(a_strided_set_is_estimated_at_fine_levels_only)
{
	check_shape(_metadata, puppet, STRIDED);
}

TEST_PUPPET(a_scattered_set_is_estimated_at_fine_levels_only)
{
	check_shape(_metadata, puppet, SCATTERED);
}

TEST_PUPPET(a_seed_gives_the_same_estimate_every_time)
{
	uint64_t estimates[8];
	unsigned int differing = 0;

	map_set(puppet);
	for (size_t i = 0; i < 2 * ARRAY_SIZE(estimates); i++) {
		size_t seed = i % ARRAY_SIZE(estimates);
		uint64_t id = track_sampled(puppet->pid, 4, .seed = seed);

		puppet_run(puppet, step_touch_set, STRIDED);
		if (i == seed)
			estimates[seed] = tick(id).pages.value;
		else
			EXPECT_EQ(estimates[seed], tick(id).pages.value);
		differing += estimates[seed] != estimates[0];
		untrack(id);
	}
	EXPECT_LT(0, differing);
}

TEST_PUPPET(only_the_watched_pages_are_cleared)
{
	unsigned long start = fill(puppet, SET_SIZE);
	uint64_t id = track_sampled(puppet->pid, 4, .seed = 1);
	uint64_t cleared = target_of(id).cleared;

	puppet_write(puppet, start, SET_SIZE, PAGE);
	tick(id);
	EXPECT_BETWEEN(SET_PAGES / 16, SET_PAGES / 16 + OWN_PAGES,
		       target_of(id).cleared - cleared);
}

TEST_PUPPET(a_moving_set_is_right_at_every_level)
{
	const size_t pages = 512, size = pages * PAGE;
	unsigned long start = puppet_map(puppet, 16 * size, THP_OFF);
	uint64_t id = track_sampled(puppet->pid, 4, .seed = 2);

	for (int i = 0; i < 16; i++) {
		puppet_write(puppet, start + i * size, size, PAGE);
		check_dense_estimate(_metadata, tick(id), 4, pages);
		if (i % 4 == 3)
			check_dense_estimate(_metadata, last_of(id, 1), 2,
					     4 * pages);
	}
	EXPECT_PAGES(16 * pages, last_of(id, 2));
	EXPECT_PAGES(16 * pages, total_of(id));
}

/* Long before the full visit, the burst's tables seem idle to the others. */
static void check_burst(TEST_PARAMETERS, bool target_runs, bool unmap)
{
	unsigned long start = fill(puppet, SET_SIZE);
	uint64_t id = track_sampled(puppet->pid, 4, .seed = 3);

	ticks(id, 16);
	puppet_write(puppet, start, SET_SIZE, PAGE);
	check_dense_estimate(_metadata, tick(id), 4, SET_PAGES);
	for (int number = 2; number <= 16; number++) {
		if (target_runs)
			puppet_syscall(puppet, SYS_getpid);
		if (unmap && (number == 2 || number == 10))
			puppet_syscall(puppet, SYS_munmap, start,
				       number == 2 ? SET_SIZE / 4 :
						     SET_SIZE / 2);
		check_dense_estimate(_metadata, tick(id), 4, 0);
		if (number % 4 == 0)
			check_dense_estimate(_metadata, last_of(id, 1), 2,
					     number == 4 ? SET_PAGES : 0);
	}
	EXPECT_PAGES(SET_PAGES, last_of(id, 2));

	/* Nothing of the burst is left over for the next window. */
	puppet_syscall(puppet, SYS_getpid);
	ticks(id, 16);
	EXPECT_PAGES(0, last_of(id, 2));
	EXPECT_PAGES(SET_PAGES, total_of(id));
}

TEST_PUPPET(a_burst_is_exact_though_its_tables_go_idle)
{
	check_burst(_metadata, puppet, true, false);
}

TEST_PUPPET(a_burst_is_exact_though_its_target_goes_idle)
{
	check_burst(_metadata, puppet, false, false);
}

TEST_PUPPET(pages_unmapped_before_their_visit_go_to_their_own_level)
{
	check_burst(_metadata, puppet, true, true);
}

TEST_PUPPET(an_exit_before_the_full_visit_leaves_an_exact_total)
{
	uint64_t id = track_sampled(puppet->pid, 4, .seed = 4);

	fill(puppet, SET_SIZE);
	ticks(id, 6);
	exit_and_await(puppet, id);
	check_dense_estimate(_metadata, last_of(id, 0), 4, 0);
	EXPECT_PAGES(SET_PAGES, last_of(id, 2));
	EXPECT_PAGES(SET_PAGES, total_of(id));
}

TEST_PUPPET(huge_pages_are_not_lost_or_multiplied)
{
	unsigned long start = fill_huge(puppet, 16 * HUGE_PAGE);
	uint64_t id = track_sampled(puppet->pid, 4, .seed = 5);

	for (int i = 0; i < 16; i++) {
		struct wset_sample window;

		puppet_write(puppet, start + i * HUGE_PAGE, 1, 1);
		window = tick(id);
		EXPECT_EQ(512, window.huge_pages);
		EXPECT_NE(WSET_KIND_EXACT, window.pages.kind);
		EXPECT_LE(512, window.pages.high);
	}
	EXPECT_HUGE_PAGES(16, last_of(id, 2));
	EXPECT_HUGE_PAGES(16, total_of(id));
}

TEST_PUPPET(the_total_is_exact_even_when_level_6_is_sampled)
{
	uint64_t id = track_sampled(puppet->pid, 8, .seed = 6, .has_step = true,
				    .step = 1);
	unsigned long start = fill(puppet, SET_SIZE);

	ticks(id, 64);
	for (unsigned int level = 0; level < WSET_LEVEL_TOTAL; level++)
		EXPECT_EQ(8 - level, last_of(id, level).shift);
	check_dense_estimate(_metadata, last_of(id, 6), 2, SET_PAGES);
	EXPECT_PAGES(SET_PAGES, total_of(id));

	puppet_write(puppet, start, SET_SIZE / 2, PAGE);
	fill(puppet, SET_SIZE / 4);
	ticks(id, 64);
	check_dense_estimate(_metadata, last_of(id, 6), 2, SET_PAGES * 3 / 4);
	EXPECT_PAGES(SET_PAGES * 5 / 4, total_of(id));
}

TEST_HARNESS_MAIN
