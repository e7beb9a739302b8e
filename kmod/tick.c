// SPDX-License-Identifier: GPL-2.0
/* One tick: whether to scan and how thinly, and then which levels close. */

#include <linux/moduleparam.h>
#include <linux/sched/mm.h>

#include "tick.h"

static unsigned int reset_ns = 150;
module_param(reset_ns, uint, 0644);
MODULE_PARM_DESC(reset_ns, "What a target pays to set an accessed bit again");

static struct wset_levels *current_levels(struct wset_target *target)
{
	if (!target->watch || target->awaits_exec)
		return NULL;
	return &target->watch->space.levels;
}

static void sleep_through(struct wset_target *target, u64 tick)
{
	if (tick <= target->windows.tick)
		return;
	wset_budget_rest(&target->budget, tick - target->windows.tick);
	wset_windows_idle(&target->windows, current_levels(target), tick,
			  target->beat.origin_ns);
}

/* Writes the samples of the ticks that a parked target slept through. */
void wset_tick_catch_up(struct wset_target *target)
{
	lockdep_assert_held(&target->lock);

	sleep_through(target, wset_clock_idle_tick(&target->beat));
}

static void close_levels(struct wset_target *target,
			 const struct wset_visit *visit)
{
	target->missed_ticks += visit->tick - target->windows.tick - 1;
	wset_windows_tick(&target->windows, current_levels(target), visit);
}

/* With no windows to sample in, a budget can only space the scans out. */
static bool total_can_wait(const struct wset_target *target,
			   const struct wset_visit *visit, unsigned int top)
{
	u64 since_ns = visit->time_ns - target->last_scan_ns;

	return !target->windows.snapshots && target->config.period_ns &&
	       target->budget.ppm && top < WSET_TOTAL_PACE_LEVEL &&
	       target->last_scan_cost_ns >
		       wset_budget_allowance(&target->budget, since_ns);
}

static int scan_and_close(struct wset_target *target, struct wset_visit *visit)
{
	struct mm_struct *mm = wset_watch_mm(target->watch);
	struct wset_spending spent = {
		.ticks = visit->tick - target->windows.tick,
		.elapsed_ns = visit->time_ns - target->last_scan_ns,
		.reset_ns = READ_ONCE(reset_ns),
	};
	struct wset_cost before = target->cost;
	int err;

	/* The process has exited, and the release callback is on its way. */
	if (!mmget_not_zero(mm))
		return -ESRCH;
	err = wset_watch_tick(target->watch, &target->windows, visit,
			      &target->cost);
	mmput_async(mm);
	if (!err) {
		const u64 *waited_ns = &current_levels(target)->waited_ns;
		u64 start_ns = ktime_get_ns() - *waited_ns;

		close_levels(target, visit);
		target->cost.scan_ns += ktime_get_ns() - *waited_ns - start_ns;
	}

	spent.scan_ns = target->cost.scan_ns - before.scan_ns;
	spent.cleared = target->cost.cleared - before.cleared;
	if (!err && target->windows.snapshots)
		wset_budget_update(&target->budget, &target->windows, &spent);
	target->scans++;
	target->reset_ns += spent.cleared * spent.reset_ns;
	target->last_scan_ns = visit->time_ns;
	target->last_scan_cost_ns = spent.scan_ns;

	/* Whatever the target does, its scans get half of one CPU at most. */
	target->rest_until_ns =
		max(target->rest_until_ns + target->config.period_ns,
		    visit->time_ns) -
		target->config.period_ns + 2 * spent.scan_ns;
	return err;
}

/* Returns 1 if the process has not run since a scan that left nothing young. */
static int run_tick(struct wset_target *target, u64 tick, u64 now)
{
	struct wset_visit visit = { .tick = tick, .time_ns = now };
	unsigned int top = wset_windows_top(&target->windows, tick);
	bool idle = false;
	u64 stamp;
	int err;

	lockdep_assert_held(&target->lock);

	if (current_levels(target)) {
		stamp = wset_sleep_stamp(target->process.pid,
					 wset_watch_mm(target->watch));
		idle = stamp && stamp == target->settled_stamp;
	} else if (!target->awaits_exec) {
		wset_windows_flag(&target->windows, WSET_SAMPLE_INCOMPLETE,
				  WSET_SAMPLE_INCOMPLETE);
	}
	if (idle || !current_levels(target)) {
		wset_budget_rest(&target->budget, 1);
		visit.whole = true;
		close_levels(target, &visit);
		return idle;
	}
	if (total_can_wait(target, &visit, top)) {
		close_levels(target, &visit);
		return 0;
	}

	if (target->windows.snapshots)
		visit.shift = wset_budget_shift(&target->budget,
						target->config.step, top);
	visit.whole = !visit.shift || top >= WSET_TOTAL_PACE_LEVEL;
	err = scan_and_close(target, &visit);
	target->settled_stamp = err || visit.shift ? 0 : stamp;
	return err;
}

/* Runs the tick that the clock has reached, unless it has been run. */
void wset_tick_timed(struct wset_target *target)
{
	u64 now = ktime_get_ns();
	u64 tick = (now - target->beat.origin_ns) / target->config.period_ns;

	if (tick <= target->windows.tick || now < target->rest_until_ns)
		return;
	if (run_tick(target, tick, now) > 0)
		wset_clock_park(&target->beat, target->settled_stamp);
}

int wset_tick_manual(struct wset_target *target)
{
	int ret = run_tick(target, target->windows.tick + 1, ktime_get_ns());

	return min(ret, 0);
}
