// SPDX-License-Identifier: GPL-2.0
/* When the overhead budget turns sampling on, and when it must not. */
#include "measure.h"

/* Setting 8192 bits again costs 1.2 ms of each 20: thrice the default. */
#define BIG (32 * MIB)
#define RESET_NS 150
#define FLUSH_NS 7000

static uint64_t track_on_budget(pid_t pid, uint32_t ppm)
{
	setting_change(WSET_PARAMETER("reset_ns"), "%d", RESET_NS);
	/* Step 1 brings the exact levels within a second or so. */
	return track_timed(pid, WSET_PERIOD_DEFAULT_NS, .budget_ppm = ppm,
			   .has_step = true, .step = 1);
}

TEST_PUPPET(a_big_hot_set_is_sampled_until_it_shrinks)
{
	unsigned long start = fill(puppet, BIG);
	uint64_t id = track_on_budget(puppet->pid, WSET_BUDGET_DEFAULT_PPM);
	struct wset_sample window;

	puppet_loop(puppet, start, BIG, PAGE);
	WAIT_UNTIL((window = whole_window(puppet, id, 0)).shift > 0);
	EXPECT_EQ(WSET_KIND_ESTIMATE, window.pages.kind);
	EXPECT_BETWEEN(window.pages.low - OWN_PAGES, window.pages.high,
		       BIG / PAGE);
	/* At least 256 of the 8192 pages stay watched. */
	EXPECT_GE(5, window.shift);
	EXPECT_PAGES(BIG / PAGE, whole_window(puppet, id, 5));
	EXPECT_PAGES(BIG / PAGE, total_of(id));

	puppet_stop_loop(puppet);
	puppet_loop(puppet, start, 64 * PAGE, PAGE);
	WAIT_UNTIL(target_of(id).shift == 0 && !last_of(id, 0).shift);
	whole_window(puppet, id, 0);
	EXPECT_PAGES(64, whole_window(puppet, id, 0));
}

static void check_never_sampled(TEST_PARAMETERS, size_t size, uint32_t ppm)
{
	unsigned long start = fill(puppet, size);
	uint64_t id = track_on_budget(puppet->pid, ppm);
	struct wset_sample *samples;
	size_t count;

	puppet_loop(puppet, start, size, PAGE);
	WAIT_UNTIL(level_of(id, 0).taken >= 70);
	EXPECT_PAGES(size / PAGE, whole_window(puppet, id, 1));
	samples = samples_of(id, 0, &count);
	for (size_t i = 0; i < count; i++) {
		EXPECT_EQ(0, samples[i].shift);
		EXPECT_EQ(WSET_KIND_EXACT, samples[i].pages.kind);
	}
	free(samples);
}

TEST_PUPPET(under_8_mib_a_tick_is_never_sampled)
{
	check_never_sampled(_metadata, puppet, 8 * MIB - (OWN_PAGES + 1) * PAGE,
			    1);
}

TEST_PUPPET(an_exact_target_is_never_sampled)
{
	check_never_sampled(_metadata, puppet, BIG, WSET_BUDGET_EXACT);
}

TEST_PUPPET(the_cost_to_the_target_is_reported)
{
	unsigned long start = fill(puppet, 1000 * PAGE);
	struct wset_target before, after;
	uint64_t id, began, pages;

	setting_change(WSET_PARAMETER("reset_ns"), "%d", RESET_NS);
	setting_change(WSET_PARAMETER("flush_ns"), "%d", FLUSH_NS);
	setting_change(WSET_PARAMETER("flush_all_cpus"), "Y");
	id = track_manual(puppet->pid);
	puppet_write(puppet, start, 1000 * PAGE, PAGE);
	before = target_of(id);
	began = monotonic_ns();
	pages = tick(id).pages.value;
	after = target_of(id);

	EXPECT_BETWEEN(1000, 1000 + OWN_PAGES, pages);
	EXPECT_EQ(pages, after.cleared - before.cleared);
	EXPECT_EQ(pages * RESET_NS, after.reset_ns - before.reset_ns);
	EXPECT_EQ((uint64_t)sysconf(_SC_NPROCESSORS_ONLN) * FLUSH_NS,
		  after.flush_ns - before.flush_ns);
	EXPECT_BETWEEN(1, monotonic_ns() - began,
		       after.scan_ns - before.scan_ns);
}

TEST_HARNESS_MAIN
