// SPDX-License-Identifier: GPL-2.0
/* A tracked process's life: from its start, through each exec, to its exit. */

#include <linux/sched/mm.h>

#include "compat.h"
#include "follow.h"
#include "main.h"
#include "member.h"
#include "tick.h"

static struct wset_target *watcher_target(struct wset_watcher *watcher)
{
	return container_of(watcher, struct wset_target, watcher);
}

/* Hands a node of a closing window to the group, and to a recorder. */
static void on_closing(struct wset_levels *levels, const struct wset_node *node,
		       unsigned int level, unsigned int shift)
{
	struct wset_watch *watch =
		container_of(levels, struct wset_watch, space.levels);
	struct wset_target *target = watcher_target(watch->watcher);
	struct wset_target *head = target->head;
	struct wset_label label = {
		.pid = target->process.pid,
		.time_ns = target->look_ns,
		.index = head->windows.series[level].taken,
		.execs = target->execs,
		.level = level,
	};
	struct wset_plane repeats = {};

	lockdep_assert_held(&head->lock);

	if (wset_target_is_member(target))
		wset_union_add(&wset_group_of(head)->all, levels, node, level,
			       shift, &repeats);
	if (target->config.options & WSET_OPT_RANGES &&
	    wset_plane_any(&node->levels[level]))
		wset_stream_add_window(&head->stream, &label, node, &repeats);
}

/* Needs a reference to @mm's users. */
static int begin_watch(struct wset_target *target, struct mm_struct *mm)
{
	struct wset_watch *watch = wset_watch_create(mm, &target->watcher);

	if (IS_ERR(watch))
		return PTR_ERR(watch);
	if (wset_target_is_member(target) ||
	    target->config.options & WSET_OPT_RANGES)
		watch->space.levels.closing = on_closing;
	kref_get(&target->refs);
	target->watch = watch;
	target->settled_stamp = 0;
	target->census_from_ns = 0;
	wset_process_watching(&target->process, mm);
	return 0;
}

static void drop_watch(struct wset_target *target)
{
	wset_process_watching(&target->process, NULL);
	wset_watch_destroy(target->watch);
	target->watch = NULL;
}

static bool is_counting(const struct wset_target *target)
{
	return target->watch && !target->awaits_exec;
}

void wset_follow_arm(struct wset_target *target)
{
	if (is_counting(target))
		wset_watch_arm(target->watch);
}

void wset_follow_refresh(struct wset_target *target)
{
	struct mm_struct *mm;

	if (!is_counting(target))
		return;
	mm = wset_watch_mm(target->watch);
	target->resident = wset_mm_resident(mm);
	target->peak_resident = max3(target->peak_resident, target->resident,
				     READ_ONCE(mm->hiwater_rss));
	target->producer = target->watch->commit.hints.producer;
	target->unseen |= target->watch->unseen;
}

u64 wset_follow_zero_pages(const struct wset_target *target)
{
	u64 pages = target->retired_zero_pages;

	if (is_counting(target))
		pages += READ_ONCE(target->watch->space.zero_pages);
	return pages;
}

/* The process has left the watched address space, whose tables are still there. */
static void end_watch(struct wset_target *target)
{
	struct wset_watch *watch = target->watch;

	if (!target->awaits_exec) {
		/* What the census costs here is no tick's. */
		struct wset_cost unused = {};

		target->look_ns = ktime_get_ns();
		wset_watch_last(watch, &target->windows, &target->cost);
		wset_tick_census(target, true, &unused);
		wset_windows_retire(&target->windows, &watch->space.levels);
		wset_follow_refresh(target);
		if (wset_target_is_member(target))
			wset_member_report(wset_member_of(target));
		target->retired_zero_pages = wset_follow_zero_pages(target);
	}
	drop_watch(target);
}

void wset_follow_mark_incomplete(struct wset_target *target)
{
	wset_windows_flag(&target->windows, WSET_SAMPLE_INCOMPLETE,
			  WSET_SAMPLE_INCOMPLETE);
}

static void mark_exec(struct wset_target *target)
{
	if (target->awaits_exec) {
		target->awaits_exec = false;
		return;
	}
	target->execs++;
	wset_windows_flag(&target->windows, WSET_SAMPLE_EXEC, WSET_SAMPLE_EXEC);
}

static bool may_borrow(struct wset_target *target, struct mm_struct *mm)
{
	return target->may_borrow && wset_process_borrows(&target->process, mm);
}

/* A member tries again by itself, later, without holding up its group. */
static void miss(struct wset_target *target, struct mm_struct *mm)
{
	wset_follow_mark_incomplete(target);
	if (wset_target_is_member(target))
		target->unwatched = mm;
}

/* A new address space needs no baseline: all that is young in it is new. */
static void switch_to(struct wset_target *target, struct mm_struct *mm)
{
	if (target->watch && wset_watch_mm(target->watch) == mm)
		return;
	if (target->unwatched == mm) {
		target->borrows = target->borrows && may_borrow(target, mm);
		return;
	}
	if (target->watch || target->unwatched) {
		if (target->watch)
			end_watch(target);
		mark_exec(target);
	}
	target->unwatched = NULL;
	target->borrows = false;
	/* From inside the exec, nothing is lost yet: its tracepoint will retry. */
	if (begin_watch(target, mm) &&
	    !(current->in_execve && current->mm == mm))
		miss(target, mm);
}

/* Afterwards nothing queues the work, though it may be queued already. */
void wset_follow_set_exited(struct wset_target *target)
{
	wset_process_unhook(&target->process);
	wset_clock_leave(&target->beat);
	WRITE_ONCE(target->end_ns, ktime_get_ns());
	/* The registry reads end_ns once it has seen the state. */
	smp_store_release(&target->state, WSET_STATE_EXITED);
}

static void finish(struct wset_target *target)
{
	if (target->watch)
		end_watch(target);
	else if (!target->borrows)
		wset_follow_mark_incomplete(target);
	wset_follow_set_exited(target);
	if (wset_target_is_member(target))
		wset_member_leave(wset_member_of(target));
	wset_windows_finish(&target->windows, target->end_ns);
	queue_work(wset_workqueue, target->exited);
}

/*
 * Brings the target up to date with its process's execs and exit. The watched
 * address space, if any, must be pinned or in its release callback.
 */
static void follow_pinned(struct wset_target *target)
{
	struct wset_exec exec;
	struct mm_struct *mm;

	wset_tick_wake(target);
	mm = wset_process_get_mm(&target->process, &exec);
	if (exec.mm) {
		bool late = !target->watch ||
			    wset_watch_mm(target->watch) != exec.mm;

		switch_to(target, exec.mm);
		if (exec.lost || (late && wset_exec_lost_memory(&exec)))
			wset_follow_mark_incomplete(target);
	}
	if (mm && !target->ending)
		switch_to(target, mm);
	else
		finish(target);

	if (exec.mm)
		mmput_async(exec.mm);
	if (mm)
		mmput_async(mm);
}

/* Needed where no release callback comes: the old mm has other users. */
void wset_follow(struct wset_target *target)
{
	struct mm_struct *watched = NULL;

	lockdep_assert_held(&target->head->lock);
	lockdep_assert_held(&target->lock);

	if (target->state != WSET_STATE_RUNNING)
		return;
	if (target->watch) {
		watched = wset_watch_mm(target->watch);
		if (!target->ending &&
		    wset_process_uses(&target->process, watched))
			return;
		if (!mmget_not_zero(watched))
			return;
	}
	follow_pinned(target);
	if (watched)
		mmput_async(watched);
}

/*
 * As a rule this runs in the process itself, inside its exit or exec. So its
 * figures are final when wait() returns, and a new program is watched from
 * before its first instruction.
 */
void wset_follow_released(struct wset_watcher *watcher,
			  struct wset_watch *watch)
{
	struct wset_target *target = watcher_target(watcher);

	wset_target_lock(target);
	if (target->watch == watch)
		follow_pinned(target);
	wset_target_unlock(target);
}

void wset_follow_freed(struct wset_watcher *watcher)
{
	wset_target_put(watcher_target(watcher));
}

/* Keeps none of what the watch has found. Needs only the target's own lock. */
static void discard_watch(struct wset_target *target)
{
	struct mm_struct *mm = wset_watch_mm(target->watch);

	if (!target->awaits_exec && mmget_not_zero(mm)) {
		wset_watch_last(target->watch, NULL, &target->cost);
		mmput_async(mm);
	}
	drop_watch(target);
}

static int start_on(struct wset_target *target, struct mm_struct *mm)
{
	int err;

	target->unwatched = mm;
	target->borrows = may_borrow(target, mm);
	if (target->borrows)
		return 0;
	err = begin_watch(target, mm);
	if (!err && !target->awaits_exec) {
		err = wset_watch_baseline(target->watch, &target->cost);
		if (err)
			discard_watch(target);
	}
	if (!err)
		target->unwatched = NULL;
	return err;
}

/* Nothing is young yet in a forked or a new address space: it needs no baseline. */
void wset_follow_newborn(struct wset_target *target,
			 const struct wset_exec *birth)
{
	target->unwatched = NULL;
	if (begin_watch(target, birth->mm))
		miss(target, birth->mm);
	else if (wset_exec_lost_memory(birth))
		wset_follow_mark_incomplete(target);
}

/*
 * Begins to watch a hooked process, from nothing. @requested says that the
 * current task waits for it, and so can be more patient.
 */
int wset_follow_running(struct wset_target *target, bool requested)
{
	struct wset_exec exec;
	struct mm_struct *mm = wset_process_get_mm(&target->process, &exec);
	int err = 0;

	if (exec.mm && target->unwatched && target->unwatched != exec.mm)
		mark_exec(target);
	target->watcher.starting = requested;
	if (exec.mm && !requested)
		wset_follow_newborn(target, &exec);
	else
		err = mm ? start_on(target, mm) : -ESRCH;
	target->watcher.starting = false;
	if (exec.mm)
		mmput_async(exec.mm);
	if (mm)
		mmput_async(mm);
	return err;
}

/* Ends the watch and the ticks, and keeps none of what they would find. */
void wset_follow_abandon(struct wset_target *target)
{
	if (target->watch)
		discard_watch(target);
	if (target->state != WSET_STATE_RUNNING)
		return;
	wset_follow_set_exited(target);
	if (wset_target_is_member(target))
		wset_member_leave(wset_member_of(target));
}
