// SPDX-License-Identifier: GPL-2.0
/* The clock that paces the ticks. Nothing here needs the machine to be fast. */
#include <sched.h>

#include "measure.h"

#define PERIOD (20 * MSEC)
#define STALL_PERIODS 16

static bool caught_up(uint64_t id, uint64_t period, uint64_t at_least)
{
	struct wset_target target = target_of(id);
	uint64_t due = (target.end_ns - target.start_ns) / period;

	/* One more, as a shared timer can make the first window short. */
	if (target.ticks > due + 1)
		fatal("tick %lu came when %lu were due", target.ticks, due);
	return target.ticks >= due && target.ticks >= at_least;
}

TEST_PUPPET(ticks_follow_the_clock)
{
	static const uint64_t periods[] = { MSEC, PERIOD, 130 * MSEC };

	for (size_t i = 0; i < ARRAY_SIZE(periods); i++) {
		uint64_t id = track_timed(puppet->pid, periods[i]);

		WAIT_UNTIL(caught_up(id, periods[i], 400 * MSEC / periods[i]));
		EXPECT_EQ(periods[i], target_of(id).period_ns);
		untrack(id);
	}
}

TEST_PUPPET(a_period_over_a_second_has_a_whole_first_window)
{
	const uint64_t period = 1100 * MSEC;
	uint64_t id = track_timed(puppet->pid, period);
	struct wset_sample *samples;
	size_t count;

	WAIT_UNTIL(level_of(id, 0).taken);
	samples = samples_of(id, 0, &count);
	EXPECT_NO_FLAG(WSET_SAMPLE_PARTIAL, samples[0]);
	free(samples);
}

TEST_PUPPET(the_defaults_are_20_ms_step_2_and_a_budget)
{
	struct wset_target target = target_of(track_with(puppet->pid, NULL));

	EXPECT_EQ(20 * MSEC, target.period_ns);
	EXPECT_EQ(2, target.step);
	EXPECT_EQ(20000, target.budget_ppm);
}

/* Checks every window of a target that has exited against the clock. */
static void check_windows(struct __test_metadata *_metadata, uint64_t id)
{
	struct wset_target target = target_of(id);

	/* The exit closes one more. */
	EXPECT_EQ(target.ticks - target.missed_ticks + 1,
		  level_of(id, 0).taken);
	for (unsigned int level = 0; level < WSET_LEVEL_TOTAL; level++) {
		uint64_t window = target.period_ns << (target.step * level);
		uint64_t end = target.start_ns;
		size_t count;
		struct wset_sample *samples = samples_of(id, level, &count);

		for (size_t i = 0; i < count; i++) {
			uint64_t length = samples[i].end_ns - end;
			uint32_t flags = samples[i].flags;

			EXPECT_EQ(end, samples[i].start_ns);
			EXPECT_LT(end, samples[i].end_ns);
			EXPECT_EQ(length < window * 3 / 4 || i == count - 1,
				  !!(flags & WSET_SAMPLE_PARTIAL));
			if (i < count - 1)
				EXPECT_EQ(length > window * 5 / 4,
					  !!(flags & WSET_SAMPLE_STRETCHED));
			end = samples[i].end_ns;
		}
		EXPECT_EQ(target.end_ns, end);
		free(samples);
	}
}

TEST_PUPPET(windows_abut_from_the_start_to_the_exit)
{
	uint64_t before = monotonic_ns();
	uint64_t id = track_timed(puppet->pid, PERIOD);

	EXPECT_BETWEEN(before, monotonic_ns(), target_of(id).start_ns);
	puppet_loop(puppet, fill(puppet, MIB), MIB, PAGE);
	WAIT_UNTIL(target_of(id).ticks >= 20);
	puppet_stop_loop(puppet);
	WAIT_UNTIL(target_of(id).ticks >= 36);

	before = monotonic_ns();
	exit_and_await(puppet, id);
	EXPECT_BETWEEN(before, monotonic_ns(), target_of(id).end_ns);
	check_windows(_metadata, id);
}

TEST_PUPPET(a_small_loop_is_seen_in_every_timed_window)
{
	uint64_t id = track_timed(puppet->pid, PERIOD);

	puppet_loop(puppet, fill(puppet, 64 * PAGE), 64 * PAGE, PAGE);
	for (int i = 0; i < 20; i++)
		EXPECT_PAGES(64, whole_window(puppet, id, 0));
}

static long step_hog(const unsigned long *arg)
{
	uint64_t now = monotonic_ns();

	if (now < arg[0])
		sleep_ns(arg[0] - now);
	while (monotonic_ns() < arg[1])
		;
	return 0;
}

/* Keeps every CPU from the scanner. Returns the longest window so far. */
static struct wset_sample stall(struct puppet *hogs, uint64_t id)
{
	uint64_t from = monotonic_ns() + 2 * PERIOD;
	struct wset_sample *samples, longest = {};
	uint64_t until = from + STALL_PERIODS * PERIOD;
	size_t count;

	for (unsigned int i = 0; i < cpu_count(); i++)
		puppet_begin(&hogs[i], step_hog, from, until);
	for (unsigned int i = 0; i < cpu_count(); i++)
		puppet_finish(&hogs[i]);
	WAIT_UNTIL(level_of(id, 0).last.start_ns > until);

	samples = samples_of(id, 0, &count);
	for (size_t i = 0; i < count; i++)
		if (samples[i].end_ns - samples[i].start_ns >
		    longest.end_ns - longest.start_ns)
			longest = samples[i];
	free(samples);
	return longest;
}

static size_t closes_within(uint64_t id, unsigned int level,
			    struct wset_sample window)
{
	size_t count, closes = 0;
	struct wset_sample *samples = samples_of(id, level, &count);

	for (size_t i = 0; i < count; i++)
		closes += samples[i].end_ns > window.start_ns &&
			  samples[i].end_ns <= window.end_ns;
	free(samples);
	return closes;
}

TEST_PUPPET(missed_ticks_stretch_a_window_and_close_each_level_once)
{
	const struct sched_param highest = { .sched_priority = 99 };
	struct puppet hogs[cpu_count()];
	struct wset_sample window;
	uint64_t id;

	hogs[0] = *puppet;
	for (unsigned int i = 0; i < cpu_count(); i++) {
		if (i)
			puppet_start(&hogs[i]);
		puppet_pin(&hogs[i], i);
		if (sched_setscheduler(hogs[i].pid, SCHED_FIFO, &highest))
			SKIP(return, "needs SCHED_FIFO to hold up the scanner");
	}
	id = track_timed(puppet->pid, PERIOD, .has_step = true, .step = 1);

	/* Twelve periods hold at least two boundaries of levels 0 to 2. */
	WAIT_UNTIL((window = stall(hogs, id),
		    window.end_ns - window.start_ns > 12 * PERIOD &&
			    target_of(id).missed_ticks >= 11));
	EXPECT_FLAG(WSET_SAMPLE_STRETCHED, window);
	WAIT_UNTIL(caught_up(id, PERIOD, 0));
	exit_and_await(puppet, id);

	for (unsigned int level = 0; level <= 2; level++)
		EXPECT_EQ(1, closes_within(id, level, window));
	check_windows(_metadata, id);
}

TEST_PUPPET(a_timer_runs_only_while_a_target_needs_it)
{
	const uint64_t period = PERIOD + 1; /* that nobody else uses */
	struct wset_status before = status_of_module();
	struct puppet other;
	uint64_t id, other_id;

	EXPECT_GE(before.running, before.timers);
	id = track_manual(puppet->pid);
	EXPECT_EQ(before.timers, status_of_module().timers);
	untrack(id);

	puppet_start(&other);
	id = track_timed(puppet->pid, period);
	other_id = track_timed(other.pid, period);
	EXPECT_EQ(before.timers + 1, status_of_module().timers);
	untrack(other_id);
	EXPECT_EQ(before.timers + 1, status_of_module().timers);
	untrack(id);
	WAIT_UNTIL(status_of_module().timers == before.timers);

	id = track_timed(puppet->pid, period);
	EXPECT_EQ(before.timers + 1, status_of_module().timers);
	exit_and_await(puppet, id);
	WAIT_UNTIL(status_of_module().timers == before.timers);
}

TEST_HARNESS_MAIN
