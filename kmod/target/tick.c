// SPDX-License-Identifier: GPL-2.0
/* One tick: each member is read, and then all their windows close together. */

#include "mm/read.h"
#include "target/aging.h"
#include "target/collect.h"
#include "target/files.h"
#include "target/member.h"
#include "target/membership.h"
#include "target/space.h"
#include "target/thinning.h"
#include "target/tick.h"
#include "target/update.h"
#include "work.h"

/* Timed resident walks get one part in this many of a CPU. */
#define RESIDENT_SHARE 200
/* Likewise for scans between ticks, which wait this long between tries. */
#define TIDY_SHARE 4
#define TIDY_JIFFIES DIV_ROUND_UP(HZ, 50)

struct tick {
	struct wset_target *target;
	struct wset_plan plan;
	unsigned int top; /* the highest level that closes */
	bool reads; /* false if the total can wait */

	bool busy; /* some member was not idle */
	bool stalled; /* some member could not be read */
	bool lags; /* some member has more resident than is known */
	bool trimming; /* some nodes will go in time */
	bool joining; /* some member has yet to be watched */
	int err;
	u64 idle_stamp; /* of the last member, if it has nothing left to do */
	struct pid *idle_pid;
	struct wset_cost cost; /* what the target is charged */
	struct wset_cost price; /* the same, had it no source in common */
};

/* Opens the windows, and joins a clock unless the period is manual. */
int wset_tick_start(struct wset_target *target)
{
	u64 start_ns = ktime_get_ns();
	int err = 0;

	if (target->config.period_ns)
		err = wset_clock_join(&target->clock, &target->tick_work,
				      target->config.period_ns, &start_ns);
	wset_windows_start(&target->row.windows, start_ns);
	target->last_scan_ns = start_ns;
	return err;
}

/* When a timed target's tick @number is due; zero for a manual one. */
static u64 due_ns(const struct wset_target *target, u64 number)
{
	return target->clock.origin_ns + number * target->config.period_ns;
}

static unsigned int shift_at(const struct wset_target *target, u64 number)
{
	const struct wset_windows *windows = &target->row.windows;

	if (!windows->snapshots)
		return 0;
	return max(target->observer.least_shift,
		   wset_budget_shift(&target->budget, windows->step,
				     wset_windows_top(windows, number)));
}

/* With no windows to sample in, a budget can only space the scans out. */
static bool total_can_wait(const struct tick *tick)
{
	const struct wset_target *target = tick->target;
	u64 since_ns = tick->plan.time_ns - target->last_scan_ns;

	return !target->row.windows.snapshots && target->config.period_ns &&
	       target->budget.ppm && tick->top < WSET_TOTAL_SAMPLE_LEVEL &&
	       target->last_scan_cost_ns >
		       wset_budget_allowance(&target->budget, since_ns);
}

/* Returns false if the clock has no tick due. */
static bool plan_tick(struct tick *tick)
{
	struct wset_target *target = tick->target;
	u64 now = ktime_get_ns(), period_ns = target->config.period_ns;
	struct wset_windows *windows = &target->row.windows;
	struct wset_plan *plan = &tick->plan;

	plan->time_ns = now;
	plan->tick = period_ns ? (now - target->clock.origin_ns) / period_ns :
				 windows->tick + 1;
	if (period_ns &&
	    (plan->tick <= windows->tick || now < target->rest_until_ns))
		return false;
	wset_aging_note_visit(target);
	wset_thinning_adjust(target);
	tick->top = wset_windows_top(windows, plan->tick);
	tick->reads = !total_can_wait(tick);
	plan->shift = shift_at(target, plan->tick);
	plan->whole = !plan->shift || tick->top >= WSET_TOTAL_SAMPLE_LEVEL;
	/*
	 * Samples are drawn by address, and processes map a file where they like.
	 * Scaled up, their different samples would add up and not overlap.
	 */
	plan->files_whole = READ_ONCE(target->processes) > 1;
	target->shared.files_whole = plan->files_whole;
	return true;
}

/* For a scan at this very instant, and for no total. */
static struct wset_demand plain_demand(const struct wset_target *target,
				       unsigned int shift)
{
	return (struct wset_demand){
		.seed = target->config.seed,
		.shift = shift,
		.files_whole = target->shared.files_whole,
		.clear = target->row.windows.snapshots,
		.skip_idle = !(target->config.options & WSET_OPT_NO_IDLE_SKIP),
	};
}

static int read_source(struct tick *tick, struct wset_space *space, u64 stamp)
{
	struct wset_demand demand =
		plain_demand(tick->target, tick->plan.shift);

	demand.since_ns = due_ns(tick->target, tick->plan.tick);
	demand.whole = tick->plan.whole;
	return wset_read_tick(&space->subscriber, demand, stamp);
}

/* Tells a recorder what is resident now and then, if the process has run. */
static void walk_resident(struct tick *tick, struct wset_space *space)
{
	struct wset_subscriber *subscriber = &space->subscriber;
	u64 before_ns = subscriber->cost.scan_ns;
	bool due = space->resident_stale &&
		   (!space->resident_due_ns ||
		    !tick->target->config.period_ns ||
		    (tick->plan.time_ns >= space->resident_due_ns &&
		     tick->top >= WSET_TOTAL_SAMPLE_LEVEL));

	if (!due)
		return;
	wset_read_resident(subscriber);
	space->resident_stale = false;
	space->resident_due_ns = tick->plan.time_ns +
				 RESIDENT_SHARE *
					 (subscriber->cost.scan_ns - before_ns);
}

/* Fills level 0. Returns whether the member was busy. */
static bool read_locked(struct tick *tick, struct wset_member *member,
			struct wset_cost *cost, int *err)
{
	struct wset_space *space = member->space;
	struct wset_subscriber *subscriber = &space->subscriber;
	struct wset_source *source = subscriber->source;
	u64 stamp = wset_idle_stamp(member->process.pid, source->mm);
	bool ran = !stamp || stamp != subscriber->idle_stamp ||
		   wset_read_is_due(source);
	bool busy = ran || subscriber->pending;

	if (ran && !tick->reads) {
		tick->plan.whole = false;
		return false;
	}
	if (ran)
		*err = read_source(tick, space, stamp);
	if (busy && source->pinned) {
		wset_cost_add(&tick->price, &source->last_cost);
		space->resident_stale = tick->target->config.options &
					WSET_OPT_RANGES;
	}
	if (*err)
		return true;
	if (source->pinned)
		subscriber->time_ns = tick->plan.time_ns;
	walk_resident(tick, space);
	/* A cost or a flag may be waiting, even if no page is. */
	tick->price.scan_ns -= subscriber->cost.scan_ns;
	wset_collect(space, cost);
	tick->trimming |= wset_collect_trim(space);
	member->row.windows.lags = source->may_recount;
	tick->price.scan_ns += cost->scan_ns;
	if (!busy && !space->resident_stale) {
		tick->idle_stamp = stamp;
		tick->idle_pid = member->process.pid;
	}
	return busy;
}

/* A busy member's descriptors are looked at early, and then now and again. */
static void look_for_reads(struct tick *tick, struct wset_member *member)
{
	if (is_power_of_2(member->row.cost.scans) ||
	    tick->top >= WSET_TOTAL_SAMPLE_LEVEL ||
	    !tick->target->config.period_ns)
		wset_files_look(member);
	else if (READ_ONCE(member->reads_tmpfs))
		wset_cache_lose(&tick->target->cache);
}

static void read_member(struct tick *tick, struct wset_member *member)
{
	struct wset_subscriber *subscriber = &member->space->subscriber;
	int err = wset_source_lock(subscriber, false);
	struct wset_cost cost = {};
	bool busy = err || read_locked(tick, member, &cost, &err);

	/* A group cannot wait, so this window's pages go to the next. */
	if (!wset_target_is_group(tick->target)) {
		tick->err = err;
	} else {
		if (err || member->space->behind)
			wset_windows_flag(&member->row.windows,
					  WSET_SAMPLE_INCOMPLETE, 0);
		member->space->behind = err;
		tick->stalled |= err;
	}
	tick->lags |= subscriber->source->may_recount;
	wset_source_unlock(subscriber->source);
	wset_cost_add(&tick->cost, &cost);
	cost.scans = busy;
	wset_cost_add(&member->row.cost, &cost);
	if (busy && wset_target_is_group(tick->target))
		wset_member_refresh(member);
	if (busy)
		look_for_reads(tick, member);
	tick->busy |= busy;
}

static void close_row(struct tick *tick, struct wset_row *row,
		      struct wset_levels *levels, bool stalled)
{
	tick->plan.total_flags = stalled ? WSET_SAMPLE_INCOMPLETE : 0;
	row->missed_ticks += tick->plan.tick - row->windows.tick - 1;
	wset_windows_tick(&row->windows, levels, &tick->plan);
}

/* Returns the time that others had meanwhile. */
static u64 close_member(struct tick *tick, struct wset_member *member)
{
	struct wset_levels *levels;

	tick->joining |= member->state == WSET_MEMBER_JOINING;
	if (!member->listed)
		return 0;
	levels = wset_member_levels(member);
	if (levels)
		levels->waited_ns = 0;
	wset_windows_inherit(&tick->target->row.windows, &member->row.windows);
	close_row(tick, &member->row, levels, levels && member->space->behind);
	return levels ? levels->waited_ns : 0;
}

/* For both sides of a close: what is missing at a tick is so in two windows. */
static unsigned int flag_missing(struct tick *tick)
{
	if (tick->joining)
		wset_windows_flag(&tick->target->row.windows,
				  WSET_SAMPLE_INCOMPLETE, 0);
	return wset_update_flag_lost(tick->target);
}

static void close_windows(struct tick *tick)
{
	struct wset_target *target = tick->target;
	u64 start_ns = ktime_get_ns(), spent_ns;
	struct wset_member *member;

	/* A member is idle only if a scan has left none of its pages young. */
	if (!tick->busy && tick->reads) {
		tick->plan.shift = 0;
		tick->plan.whole = true;
	}
	wset_for_each_member(member, target, WSET_RUNNING)
		start_ns += close_member(tick, member);
	wset_files_collect(target);
	wset_update_close(target, tick->plan.tick, tick->plan.shift);
	target->row.windows.lags = tick->lags;
	flag_missing(tick);
	close_row(tick, &target->row, NULL, tick->stalled);
	wset_thinning_mark(target);
	wset_files_trim(target);
	if (tick->reads && !tick->stalled)
		tick->trimming |= wset_shared_set_trim(
			&target->shared, target->largest_peak, true);
	/* A tree cannot find a process again, but a cgroup looks now and then. */
	if (flag_missing(tick) && target->cgroup &&
	    (tick->top >= WSET_TOTAL_SAMPLE_LEVEL ||
	     !target->config.period_ns)) {
		atomic_set(&target->lost, 0);
		atomic_or(WSET_MOVED_IN, &target->moved);
	}
	spent_ns = tick->busy ? ktime_get_ns() - start_ns : 0;
	tick->cost.scan_ns += spent_ns;
	tick->price.scan_ns += spent_ns;
}

/* Books a tick that covered @ticks: none, if it failed. */
static void pay(struct tick *tick, u64 ticks)
{
	struct wset_target *target = tick->target;
	struct wset_spending spent = {
		.ticks = ticks,
		.elapsed_ns = tick->plan.time_ns - target->last_scan_ns,
		.scan_ns = tick->price.scan_ns,
		.cleared = tick->price.cleared,
		.reset_ns = wset_reset_ns(),
		.flush_ns = tick->price.flush_ns,
		.files_whole = tick->plan.files_whole,
	};
	u64 period_ns = target->config.period_ns, worked_ns = spent.scan_ns;

	tick->cost.scans = tick->busy;
	wset_cost_add(&target->row.cost, &tick->cost);
	if (tick->busy) {
		if (ticks && target->row.windows.snapshots)
			wset_budget_update(&target->budget,
					   &target->row.windows, &spent);
		target->last_scan_ns = tick->plan.time_ns;
		target->last_scan_cost_ns = spent.scan_ns + spent.flush_ns;
	} else {
		wset_budget_rest(&target->budget, 1);
		/* Only many members can make an idle tick long. */
		if (READ_ONCE(target->running) > 1)
			worked_ns = ktime_get_ns() - tick->plan.time_ns;
	}
	/* Whatever the target does, its ticks get half of one CPU at most. */
	target->rest_until_ns =
		max(target->rest_until_ns + period_ns, tick->plan.time_ns) -
		period_ns + 2 * worked_ns;
}

static void run_tick(struct tick *tick)
{
	struct wset_target *target = tick->target;
	u64 ticks = tick->plan.tick - target->row.windows.tick;
	struct wset_member *member;

	target->aging.shift = tick->plan.shift;
	wset_for_each_member(member, target, WSET_RUNNING) {
		if (member->listed && member->state == WSET_MEMBER_COUNTING) {
			wset_thinning_apply(member);
			read_member(tick, member);
		}
		cond_resched();
	}
	target->aging.shift = 0;
	if (!tick->err)
		close_windows(tick);
	pay(tick, tick->err ? 0 : ticks);
}

/* So that whoever reads one of its sources first can read it for this one too. */
static void announce_next(struct tick *tick)
{
	struct wset_target *target = tick->target;
	struct wset_observer *observer = &target->observer;
	u64 next = tick->plan.tick + 1;

	WRITE_ONCE(observer->due_shift, shift_at(target, next));
	WRITE_ONCE(observer->due_files_whole, tick->plan.files_whole);
	WRITE_ONCE(observer->due_ns, due_ns(target, next));
}

/* Runs the tick that the clock has reached, unless it has been run. */
void wset_tick_timed(struct wset_target *target)
{
	struct tick tick = { .target = target };

	wset_update_wake(target);
	wset_update(target, true);
	if (!target->started || target->row.end_ns || !plan_tick(&tick))
		return;
	run_tick(&tick);
	if (target->row.windows.snapshots)
		announce_next(&tick);
	if (tick.idle_stamp && !tick.trimming &&
	    READ_ONCE(target->running) == 1 && !atomic_read(&target->lost) &&
	    !atomic_read(&target->moved))
		wset_clock_park(&target->clock, tick.idle_pid, tick.idle_stamp);
}

/* -ESRCH: the target has ended. -EAGAIN: no tick happened, and nothing is lost. */
int wset_tick_manual(struct wset_target *target)
{
	struct tick tick = { .target = target };
	struct wset_member *member;

	wset_update(target, true);
	wset_for_each_member(member, target, WSET_RUNNING)
		wset_member_join(member, false);
	wset_update(target, false);
	if (target->row.end_ns)
		return -ESRCH;
	plan_tick(&tick);
	run_tick(&tick);
	return tick.err;
}

/* Returns false if it is to be tried again. */
static bool tidy_member(struct wset_member *member)
{
	struct wset_target *target = member->target;
	struct wset_space *space = member->space;
	struct wset_subscriber *subscriber = &space->subscriber;
	struct wset_demand demand = plain_demand(
		target, shift_at(target, target->row.windows.tick + 1));
	struct wset_cost cost = {};
	int err = wset_source_lock(subscriber, false) ?:
			  wset_read_tick(subscriber, demand, 0);

	if (!err && subscriber->source->pinned) {
		subscriber->time_ns = ktime_get_ns();
		wset_collect(space, &cost);
		wset_collect_trim(space);
	}
	wset_source_unlock(subscriber->source);
	wset_cost_add(&member->row.cost, &cost);
	wset_cost_add(&target->row.cost, &cost);
	return err != -EAGAIN;
}

/* Returns false if any is left for later. */
static bool tidy_members(struct wset_target *target)
{
	u64 start_ns = ktime_get_ns();
	struct wset_member *member;
	bool done = true;

	if (start_ns < target->tidy_due_ns)
		return false;
	wset_for_each_member(member, target, WSET_RUNNING)
		if (member->listed && member->state == WSET_MEMBER_COUNTING &&
		    READ_ONCE(member->space->subscriber.crowded))
			done &= tidy_member(member);
	target->tidy_due_ns = start_ns +
			      TIDY_SHARE * (ktime_get_ns() - start_ns);
	return done;
}

/* Frees what a long period would let pile up. It closes no window. */
void wset_tick_tidy(struct wset_target *target)
{
	if (!target->started || target->row.end_ns)
		return;
	if (READ_ONCE(target->cache.crowded)) {
		u64 start_ns = ktime_get_ns();

		wset_files_collect(target);
		wset_files_trim(target);
		target->row.cost.scan_ns += ktime_get_ns() - start_ns;
	}
	/* Pairs with wset_subscriber_crowd(). */
	if (xchg(&target->observer.crowded, false) && !tidy_members(target)) {
		WRITE_ONCE(target->observer.crowded, true);
		queue_delayed_work(wset_workqueue, &target->update_work,
				   TIDY_JIFFIES);
	}
	/* It keeps more than a tick would: parents have yet to say what they share. */
	wset_shared_set_trim(&target->shared,
			     target->largest_peak +
				     WSET_CROWD_NODES * WSET_NODE_PAGES,
			     false);
}
