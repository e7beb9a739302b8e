// SPDX-License-Identifier: GPL-2.0
/* One tick: whether to scan and how thinly, and then which levels close. */

#include <linux/moduleparam.h>
#include <linux/sched/mm.h>

#include "follow.h"
#include "tick.h"

/* Timed censuses get one part in this many of a CPU. */
#define CENSUS_SHARE 200

static unsigned int reset_ns = 150;
module_param(reset_ns, uint, 0644);
MODULE_PARM_DESC(reset_ns, "What a target pays to set an accessed bit again");

static unsigned int flush_ns = 10000;
module_param(flush_ns, uint, 0644);
MODULE_PARM_DESC(flush_ns, "What a target pays for a TLB flush on one CPU");

static struct wset_levels *current_levels(struct wset_target *target)
{
	if (!target->watch || target->awaits_exec)
		return NULL;
	return &target->watch->space.levels;
}

/* Opens the windows, and joins a clock unless the period is manual. */
int wset_tick_start(struct wset_target *target)
{
	u64 start_ns = ktime_get_ns();
	int err = 0;

	if (target->config.period_ns)
		err = wset_clock_join(&target->beat, &target->process,
				      target->config.period_ns, &start_ns);
	wset_windows_start(&target->windows, start_ns);
	target->last_scan_ns = start_ns;
	return err;
}

/* Writes the samples of the ticks that a parked target slept through. */
void wset_tick_catch_up(struct wset_target *target)
{
	u64 tick = wset_clock_idle_tick(&target->beat);

	lockdep_assert_held(&target->lock);

	if (tick <= target->windows.tick)
		return;
	wset_budget_rest(&target->budget, tick - target->windows.tick);
	wset_windows_idle(&target->windows, current_levels(target), tick,
			  target->beat.origin_ns);
}

void wset_tick_wake(struct wset_target *target)
{
	wset_clock_wake(&target->beat);
	wset_tick_catch_up(target);
}

/* Begins @visit for the next tick. Returns false if the clock has none due. */
bool wset_tick_next(const struct wset_target *target, struct wset_visit *visit)
{
	u64 now = ktime_get_ns(), period_ns = target->config.period_ns;

	*visit = (struct wset_visit){
		.tick = period_ns ? (now - target->beat.origin_ns) / period_ns :
				    target->windows.tick + 1,
		.time_ns = now,
	};
	return !period_ns || (visit->tick > target->windows.tick &&
			      now >= target->rest_until_ns);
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

/* Says how thinly to scan for @visit. Returns false for not at all. */
bool wset_tick_plan(const struct wset_target *target, struct wset_visit *visit)
{
	unsigned int top = wset_windows_top(&target->windows, visit->tick);

	if (total_can_wait(target, visit, top))
		return false;
	if (target->windows.snapshots)
		visit->shift = wset_budget_shift(&target->budget,
						 target->config.step, top);
	visit->whole = !visit->shift || top >= WSET_TOTAL_PACE_LEVEL;
	return true;
}

/*
 * Takes a census if the process has forked, or if a recorder is to be told what
 * is @resident. The address space must be pinned or in its release callback.
 */
void wset_tick_census(struct wset_target *target, bool resident,
		      struct wset_cost *cost)
{
	struct wset_census census = {
		.label.pid = target->process.pid,
		.label.time_ns = target->look_ns,
		.label.execs = target->execs,
		.label.flags = WSET_RANGE_RESIDENT,
		.forked = atomic_xchg(&target->forked, 0),
	};
	u64 before_ns = cost->scan_ns;
	int err;

	if (resident && target->config.options & WSET_OPT_RANGES)
		census.stream = &target->head->stream;
	if (!census.stream && !census.forked)
		return;
	err = wset_watch_census(target->watch, &census, cost);
	if (err && census.forked)
		atomic_set(&target->forked, 1);
	if (!census.stream)
		return;
	if (err)
		wset_stream_lose(census.stream);
	target->census_stale = false;
	target->census_from_ns = census.label.time_ns +
				 CENSUS_SHARE * (cost->scan_ns - before_ns);
}

static bool census_is_due(const struct wset_target *target,
			  const struct wset_visit *visit)
{
	if (!target->census_stale)
		return false;
	if (!target->census_from_ns || !target->config.period_ns)
		return true;
	return visit->time_ns >= target->census_from_ns &&
	       wset_windows_top(&target->windows, visit->tick) >=
		       WSET_TOTAL_PACE_LEVEL;
}

/*
 * Is there nothing to scan? Either the process has not run since a scan that left
 * nothing young, or it has no address space that counts. @stamp is for the scan.
 */
bool wset_tick_is_idle(struct wset_target *target,
		       const struct wset_visit *visit, u64 *stamp,
		       struct wset_cost *cost)
{
	struct mm_struct *mm;

	lockdep_assert_held(&target->lock);

	*stamp = 0;
	target->look_ns = visit->time_ns;
	if (!current_levels(target)) {
		if (!target->awaits_exec && !target->borrows)
			wset_follow_mark_incomplete(target);
		return true;
	}
	mm = wset_watch_mm(target->watch);
	*stamp = wset_sleep_stamp(target->process.pid, mm);
	if (!*stamp || *stamp != target->settled_stamp)
		return false;
	if (census_is_due(target, visit) && mmget_not_zero(mm)) {
		wset_tick_census(target, true, cost);
		mmput_async(mm);
	}
	return true;
}

/* Fills level 0. -ESRCH: the release callback is on its way, and will do it. */
int wset_tick_scan(struct wset_target *target, const struct wset_visit *visit,
		   u64 stamp, struct wset_cost *cost)
{
	struct mm_struct *mm = wset_watch_mm(target->watch);
	int err;

	target->settled_stamp = 0;
	if (!mmget_not_zero(mm))
		return -ESRCH;
	err = wset_watch_tick(target->watch, &target->windows, visit, cost);
	target->census_stale = target->config.options & WSET_OPT_RANGES;
	if (!err)
		wset_tick_census(target, census_is_due(target, visit), cost);
	mmput_async(mm);
	if (!err && !visit->shift)
		target->settled_stamp = stamp;
	return err;
}

void wset_tick_close(struct wset_target *target, const struct wset_visit *visit,
		     struct wset_cost *cost)
{
	struct wset_levels *levels = current_levels(target);
	u64 start_ns = ktime_get_ns() - (levels ? levels->waited_ns : 0);

	target->missed_ticks += visit->tick - target->windows.tick - 1;
	wset_windows_tick(&target->windows, levels, visit);
	if (levels)
		cost->scan_ns += ktime_get_ns() - levels->waited_ns - start_ns;
}

/* Whatever the target does, its ticks get half of one CPU at most. */
void wset_tick_rest(struct wset_target *target, const struct wset_visit *visit,
		    u64 worked_ns)
{
	u64 period_ns = target->config.period_ns;

	target->rest_until_ns =
		max(target->rest_until_ns + period_ns, visit->time_ns) -
		period_ns + 2 * worked_ns;
}

/* Books a scan that covered @ticks ticks: none, if it failed. */
void wset_tick_pay(struct wset_target *target, const struct wset_visit *visit,
		   u64 ticks, const struct wset_cost *cost)
{
	struct wset_spending spent = {
		.ticks = ticks,
		.elapsed_ns = visit->time_ns - target->last_scan_ns,
		.scan_ns = cost->scan_ns,
		.cleared = cost->cleared,
		.reset_ns = READ_ONCE(reset_ns),
		.flush_ns = cost->flushed_cpus * READ_ONCE(flush_ns),
		.files_whole = visit->files_whole,
	};

	if (ticks && target->windows.snapshots)
		wset_budget_update(&target->budget, &target->windows, &spent);
	wset_cost_add(&target->cost, cost);
	target->scans++;
	target->reset_ns += spent.cleared * spent.reset_ns;
	target->flush_ns += spent.flush_ns;
	target->last_scan_ns = visit->time_ns;
	target->last_scan_cost_ns = spent.scan_ns + spent.flush_ns;
	wset_tick_rest(target, visit, spent.scan_ns);
}

/* Returns 1 if later ticks can be left out until the process runs. */
static int run_tick(struct wset_target *target, struct wset_visit *visit)
{
	u64 stamp, ticks = visit->tick - target->windows.tick;
	struct wset_cost cost = {}, trifle = {};
	int err;

	if (wset_tick_is_idle(target, visit, &stamp, &target->cost)) {
		wset_budget_rest(&target->budget, 1);
		visit->whole = true;
		wset_tick_close(target, visit, &trifle);
		return stamp && !target->census_stale;
	}
	if (!wset_tick_plan(target, visit)) {
		wset_tick_close(target, visit, &trifle);
		return 0;
	}
	err = wset_tick_scan(target, visit, stamp, &cost);
	if (!err)
		wset_tick_close(target, visit, &cost);
	if (err != -ESRCH)
		wset_tick_pay(target, visit, err ? 0 : ticks, &cost);
	return err;
}

/* Runs the tick that the clock has reached, unless it has been run. */
void wset_tick_timed(struct wset_target *target)
{
	struct wset_visit visit;

	wset_tick_wake(target);
	if (wset_tick_next(target, &visit) && run_tick(target, &visit) > 0)
		wset_clock_park(&target->beat, target->settled_stamp);
}

int wset_tick_manual(struct wset_target *target)
{
	struct wset_visit visit;
	int ret;

	wset_tick_next(target, &visit);
	ret = run_tick(target, &visit);
	return min(ret, 0);
}
