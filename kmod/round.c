// SPDX-License-Identifier: GPL-2.0
/*
 * A round is one tick of a group. Each member is scanned under its own lock, so
 * the others can exec and exit meanwhile, and readers do not wait. Then all the
 * windows close together, under the group's.
 */

#include "follow.h"
#include "member.h"
#include "round.h"
#include "tick.h"

struct round {
	struct wset_group *group;
	struct wset_visit visit;
	bool scans; /* false if the total can wait */
	bool scanned; /* some member was not idle */
	bool behind; /* some member could not be scanned */
	bool joining; /* some member's baseline was not over at the tick */
	struct wset_cost cost;
};

static void scan_member(struct round *round, struct wset_target *target)
{
	struct wset_cost cost = {};
	u64 stamp;
	int err;

	if (!wset_tick_is_idle(target, &round->visit, &stamp, &cost)) {
		err = wset_tick_scan(target, &round->visit, stamp, &cost);
		/* The others cannot wait, so this window's pages go to the next. */
		if (err == -EAGAIN) {
			wset_windows_flag(&target->windows,
					  WSET_SAMPLE_INCOMPLETE, 0);
			atomic_or(WSET_SAMPLE_INCOMPLETE,
				  &target->watch->space.window_flags);
			round->behind = true;
		}
		wset_tick_pay(target, &round->visit, 0, &cost);
		wset_follow_refresh(target);
		round->scanned = true;
	}
	wset_cost_add(&round->cost, &cost);
}

static void visit_member(struct round *round, struct wset_member *member)
{
	struct wset_target *target = &member->target;

	/* A baseline may be under way, which only a request waits for. */
	if (target->config.period_ns && member->origin == WSET_ORIGIN_FOUND &&
	    !READ_ONCE(member->prepared))
		return;
	if (!wset_member_is_enlisted(member) ||
	    !wset_process_is_settled(&target->process))
		wset_member_follow(member);
	if (!round->scans)
		return;
	mutex_lock(&target->lock);
	if (target->state == WSET_STATE_RUNNING)
		scan_member(round, target);
	mutex_unlock(&target->lock);
}

static void close_member(struct round *round, struct wset_member *member)
{
	struct wset_target *target = &member->target;
	u64 start_ns;

	if (!wset_member_is_enlisted(member)) {
		round->joining |= member->origin == WSET_ORIGIN_FOUND;
		return;
	}
	mutex_lock(&target->lock);
	start_ns = ktime_get_ns();
	wset_member_report(member);
	round->cost.scan_ns += ktime_get_ns() - start_ns;
	wset_tick_close(target, &round->visit, &round->cost);
	target->budget.shift = target->head->budget.shift;
	mutex_unlock(&target->lock);
}

/* A tree cannot find a process again, but a cgroup looks now and then. */
static void retry_lost(struct wset_group *group, unsigned int top)
{
	if (group->cgroup &&
	    (top >= WSET_TOTAL_PACE_LEVEL || !group->target.config.period_ns) &&
	    atomic_xchg(&group->lost, 0))
		atomic_set(&group->joined, 1);
}

/* For both sides of a close: what is missing at a tick is so in two windows. */
static unsigned int flag_missing(struct round *round)
{
	if (round->joining)
		wset_windows_flag(&round->group->target.windows,
				  WSET_SAMPLE_INCOMPLETE, 0);
	return wset_group_flag_lost(round->group);
}

static void close_group(struct round *round)
{
	struct wset_group *group = round->group;
	struct wset_target *target = &group->target;
	u64 ticks = round->visit.tick - target->windows.tick;
	unsigned int top =
		wset_windows_top(&target->windows, round->visit.tick);
	struct wset_member *member;

	round->visit.whole &= !round->behind;
	wset_for_each_member(member, group, WSET_MEMBER_RUNNING)
		close_member(round, member);
	/* A manual tick waits for baselines, so none reaches the next window. */
	round->joining |= target->config.period_ns &&
			  group->baseline_ns > round->visit.time_ns;
	flag_missing(round);
	wset_tick_close(target, &round->visit, &round->cost);
	if (flag_missing(round))
		retry_lost(group, top);

	if (round->scanned) {
		wset_tick_pay(target, &round->visit, ticks, &round->cost);
	} else {
		wset_budget_rest(&target->budget, 1);
		wset_cost_add(&target->cost, &round->cost);
		wset_tick_rest(target, &round->visit,
			       ktime_get_ns() - round->visit.time_ns);
	}
}

static bool begin(struct round *round)
{
	struct wset_group *group = round->group;
	struct wset_target *target = &group->target;

	wset_group_end_if_over(group);
	if (!group->started || target->state != WSET_STATE_RUNNING ||
	    !wset_tick_next(target, &round->visit))
		return false;
	round->scans = wset_tick_plan(target, &round->visit);
	/*
	 * Samples are drawn by address, and processes map a file where they like.
	 * Scaled up, their different samples would add up and not overlap.
	 */
	group->all.files_whole = READ_ONCE(group->processes) > 1;
	round->visit.files_whole = group->all.files_whole;
	return true;
}

/* Runs the next tick. -ESRCH: the group has ended, or no tick is due. */
int wset_round_run(struct wset_group *group)
{
	struct wset_target *target = &group->target;
	struct round round = { .group = group };
	struct wset_member *member;
	bool runs;

	lockdep_assert_held(&group->round_lock);

	mutex_lock(&target->lock);
	runs = begin(&round);
	mutex_unlock(&target->lock);
	if (!runs)
		return -ESRCH;

	wset_for_each_member(member, group, WSET_MEMBER_RUNNING)
		visit_member(&round, member);

	mutex_lock(&target->lock);
	runs = target->state == WSET_STATE_RUNNING;
	if (runs)
		close_group(&round);
	mutex_unlock(&target->lock);
	return runs ? 0 : -ESRCH;
}
