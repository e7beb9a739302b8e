// SPDX-License-Identifier: GPL-2.0
/* The phases of runs whose every window is written down here. */
#include <glib.h>
#include <stdlib.h>

#include "common/harness.h"
#include "lib/levels/answer.h"

#define MS 1000000ULL
#define PAGES_PER_MIB 256ULL
#define PERIOD_MS 20
#define MOST_SAMPLES 128

static struct wset_sample samples[WSET_LEVEL_TOTAL][MOST_SAMPLES];
static struct wset_report report;

static struct wset_figure mib(uint64_t size)
{
	uint64_t pages = size * PAGES_PER_MIB;

	return (struct wset_figure){ WSET_KIND_EXACT, pages, pages, pages };
}

static struct wset_sample *add(unsigned int level, uint64_t start_ms,
			       uint64_t touched, uint64_t resident)
{
	struct wset_series *series = &report.series[level];
	struct wset_sample *sample = &samples[level][series->count];

	series->samples = samples[level];
	*sample = (struct wset_sample){
		.index = series->count++,
		.start_ns = start_ms * MS,
		.end_ns = (start_ms + (PERIOD_MS << 2 * level)) * MS,
		.pages = mib(touched),
		.live = mib(touched),
		.cold = mib(resident - touched),
		.has_live = true,
	};
	return sample;
}

static struct wset_run_phases phases_of(enum wset_engine engine,
					uint64_t run_ms)
{
	report.target = (struct wset_target){ .engine = engine,
					      .period_ns = PERIOD_MS * MS,
					      .step = 2 };
	for (unsigned int k = 0; k < WSET_LEVEL_TOTAL; k++) {
		wset_series_derive_level(&report.series[k]);
		if (wset_series_settle(&report.series[k]))
			abort();
	}
	report.series[WSET_LEVEL_TOTAL].level.last.end_ns = run_ms * MS;
	return wset_run_phases_of(&report);
}

/* As the proc engine reads levels 0 to @depth. If @late, it woke late for the first two. */
static void add_cycle(uint64_t start_ms, unsigned int depth, uint64_t touched,
		      bool late)
{
	for (unsigned int k = 0; k <= depth; k++)
		add(k, start_ms, touched, touched)->flags =
			late && k < 2 ? WSET_SAMPLE_STRETCHED : 0;
}

/* Until 2.9 s, 8 MiB. */
static void add_first_cycles(void)
{
	for (uint64_t start_ms = 0; start_ms < 1600; start_ms += 200)
		add_cycle(start_ms, 1, 8, false);
	add_cycle(1600, 3, 8, false);
}

TEST(a_sparse_phase_lasts_through_late_windows_and_longer_ones)
{
	struct wset_run_phases phases;

	add_first_cycles();
	add_cycle(3400, 2, 64, false);
	add_cycle(4300, 3, 64, false);
	add_cycle(5600, 3, 64, true);
	phases = phases_of(WSET_ENGINE_PROC, 9400);
	ASSERT_EQ(2U, phases.count);
	EXPECT_EQ(8 * PAGES_PER_MIB, phases.at[0].pages);
	EXPECT_EQ(2880 * MS, phases.at[0].to_ns);
	EXPECT_EQ(3400 * MS, phases.at[1].from_ns);
	EXPECT_EQ(6880 * MS, phases.at[1].to_ns);
	EXPECT_EQ(64 * PAGES_PER_MIB, wset_longest_phase(&phases)->pages);
}

TEST(a_longer_window_that_has_the_next_phase_does_not_prolong_one)
{
	struct wset_run_phases phases;

	add_first_cycles();
	add_cycle(2900, 1, 8, false);
	add(2, 2900, 64, 64);
	for (uint64_t start_ms = 3400; start_ms < 9000; start_ms += 1300)
		add_cycle(start_ms, 3, 64, false);
	phases = phases_of(WSET_ENGINE_PROC, 10000);
	ASSERT_EQ(2U, phases.count);
	EXPECT_EQ(2980 * MS, phases.at[0].to_ns);
}

TEST(a_large_step_does_not_hide_a_small_one)
{
	static const uint64_t sizes[] = { 2, 8, 4096 };
	struct wset_run_phases phases;

	for (uint64_t i = 0; i < 60; i++)
		add(0, i * PERIOD_MS, sizes[i / 20], 4096);
	phases = phases_of(WSET_ENGINE_MODULE, 60 * PERIOD_MS);
	ASSERT_EQ(3U, phases.count);
	for (size_t i = 0; i < 3; i++)
		EXPECT_EQ(sizes[i] * PAGES_PER_MIB, phases.at[i].pages);
}

/* It grows by 2 MiB a window, but for 16 from the 20th; then it works on 64 MiB. */
static struct wset_run_phases grow_then_work(uint64_t growing, uint64_t working)
{
	uint64_t resident = 8;

	for (uint64_t i = 0; i < growing + working; i++) {
		resident += i < growing && (i < 20 || i >= 36) ? 2 : 0;
		add(0, i * PERIOD_MS, i < growing ? 4 : 64, resident);
	}
	return phases_of(WSET_ENGINE_MODULE, (growing + working) * PERIOD_MS);
}

TEST(a_long_start_up_is_not_the_steady_phase_but_may_hold_one)
{
	struct wset_run_phases phases = grow_then_work(60, 30);

	ASSERT_EQ(2U, phases.count);
	EXPECT_EQ(20 * PERIOD_MS * MS, phases.at[0].from_ns);
	EXPECT_EQ(36 * PERIOD_MS * MS, phases.at[0].to_ns);
	EXPECT_EQ(64 * PAGES_PER_MIB, wset_longest_phase(&phases)->pages);
}

TEST(a_leak_is_not_the_start_up_of_a_brief_finale)
{
	struct wset_run_phases phases = grow_then_work(100, 16);

	ASSERT_EQ(2U, phases.count);
	EXPECT_EQ(4 * PAGES_PER_MIB, wset_longest_phase(&phases)->pages);
}

TEST_HARNESS_MAIN
