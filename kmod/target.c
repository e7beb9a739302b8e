// SPDX-License-Identifier: GPL-2.0
/* A target's life: from its start, through each exec, to its exit. */

#include <linux/sched/mm.h>
#include <linux/slab.h>

#include "compat.h"
#include "main.h"
#include "tick.h"

static struct wset_target *watcher_target(struct wset_watcher *watcher)
{
	return container_of(watcher, struct wset_target, watcher);
}

static void free_target(struct kref *refs)
{
	struct wset_target *target =
		container_of(refs, struct wset_target, refs);

	wset_windows_destroy(&target->windows);
	wset_ticket_put(target->watcher.ticket);
	put_pid(target->process.pid);
	mutex_destroy(&target->lock);
	kfree(target);
}

/* May sleep. */
void wset_target_put(struct wset_target *target)
{
	kref_put(&target->refs, free_target);
}

/* Needs a reference to @mm's users. */
static int begin_watch(struct wset_target *target, struct mm_struct *mm)
{
	struct wset_watch *watch = wset_watch_create(mm, &target->watcher);

	if (IS_ERR(watch))
		return PTR_ERR(watch);
	kref_get(&target->refs);
	target->watch = watch;
	target->settled_stamp = 0;
	wset_process_watching(&target->process, mm);
	return 0;
}

static void drop_watch(struct wset_target *target)
{
	wset_process_watching(&target->process, NULL);
	wset_watch_destroy(target->watch);
	target->watch = NULL;
}

static void refresh_from_watch(struct wset_target *target)
{
	struct mm_struct *mm = wset_watch_mm(target->watch);

	target->resident = wset_mm_resident(mm);
	target->peak_resident = max3(target->peak_resident, target->resident,
				     READ_ONCE(mm->hiwater_rss));
	target->producer = target->watch->commit.hints.producer;
}

u64 wset_target_zero_pages(const struct wset_target *target)
{
	u64 pages = target->retired_zero_pages;

	if (target->watch && !target->awaits_exec)
		pages += READ_ONCE(target->watch->space.zero_pages);
	return pages;
}

/* The process has left the watched address space, whose tables are still there. */
static void end_watch(struct wset_target *target)
{
	if (!target->awaits_exec) {
		wset_watch_last(target->watch, &target->windows, &target->cost);
		refresh_from_watch(target);
		target->retired_zero_pages = wset_target_zero_pages(target);
	}
	drop_watch(target);
}

static void mark_incomplete(struct wset_target *target)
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

/* A new address space needs no baseline: all that is young in it is new. */
static void switch_to(struct wset_target *target, struct mm_struct *mm)
{
	if (target->watch) {
		if (wset_watch_mm(target->watch) == mm)
			return;
		end_watch(target);
		mark_exec(target);
	}
	/* From inside the exec, nothing is lost yet: its tracepoint will retry. */
	if (begin_watch(target, mm) &&
	    !(current->in_execve && current->mm == mm))
		mark_incomplete(target);
}

/* Afterwards nothing queues the work, though it may be queued already. */
static void set_exited(struct wset_target *target)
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
	else
		mark_incomplete(target);
	set_exited(target);
	wset_windows_finish(&target->windows, target->end_ns);
	queue_work(wset_workqueue, target->exited);
}

static void wake(struct wset_target *target)
{
	wset_clock_wake(&target->beat);
	wset_tick_catch_up(target);
}

/*
 * Brings the target up to date with its process's execs and exit. The watched
 * address space, if any, must be pinned or in its release callback.
 */
static void follow_pinned(struct wset_target *target)
{
	struct wset_exec exec;
	struct mm_struct *mm;

	wake(target);
	mm = wset_process_get_mm(&target->process, &exec);
	if (exec.mm) {
		bool late = !target->watch ||
			    wset_watch_mm(target->watch) != exec.mm;

		switch_to(target, exec.mm);
		if (exec.lost || (late && wset_exec_lost_memory(&exec)))
			mark_incomplete(target);
	}
	if (mm)
		switch_to(target, mm);
	else
		finish(target);

	if (exec.mm)
		mmput_async(exec.mm);
	if (mm)
		mmput_async(mm);
}

/* Needed where no release callback comes: the old mm has other users. */
static void follow(struct wset_target *target)
{
	struct mm_struct *watched = NULL;

	lockdep_assert_held(&target->lock);

	if (target->state != WSET_STATE_RUNNING)
		return;
	if (target->watch) {
		watched = wset_watch_mm(target->watch);
		if (wset_process_uses(&target->process, watched) ||
		    !mmget_not_zero(watched))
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
static void on_released(struct wset_watcher *watcher, struct wset_watch *watch)
{
	struct wset_target *target = watcher_target(watcher);

	mutex_lock(&target->lock);
	if (target->watch == watch)
		follow_pinned(target);
	mutex_unlock(&target->lock);
}

static void on_freed(struct wset_watcher *watcher)
{
	wset_target_put(watcher_target(watcher));
}

static void target_work(struct work_struct *work)
{
	struct wset_target *target =
		container_of(work, struct wset_target, work);

	mutex_lock(&target->lock);
	follow(target);
	if (target->watch && !target->awaits_exec)
		wset_watch_arm(target->watch);
	if (target->beat.clock) {
		wake(target);
		wset_tick_timed(target);
	}
	mutex_unlock(&target->lock);
}

/* @pid is a thread group's. Returns NULL if there is no memory. */
struct wset_target *wset_target_create(struct pid *pid,
				       const struct wset_config *config,
				       struct work_struct *exited)
{
	struct wset_target *target = kzalloc(sizeof(*target), WSET_GFP);

	if (!target)
		return NULL;
	target->watcher.ticket = wset_ticket_create();
	if (!target->watcher.ticket)
		goto err_free;
	if (wset_windows_init(&target->windows, config->period_ns, config->step,
			      !(config->options & WSET_OPT_NO_SNAPSHOTS),
			      &target->watcher.account))
		goto err_ticket;

	kref_init(&target->refs);
	mutex_init(&target->lock);
	INIT_WORK(&target->work, target_work);
	target->config = *config;
	target->exited = exited;
	target->watcher.seed = config->seed;
	target->watcher.options = config->options;
	target->watcher.released = on_released;
	target->watcher.freed = on_freed;
	target->process.pid = get_pid(pid);
	target->process.work = &target->work;
	target->awaits_exec = config->options & WSET_OPT_FROM_EXEC;
	target->budget.ppm = config->budget_ppm;
	target->budget.shift = config->shift;
	target->state = WSET_STATE_RUNNING;
	return target;

err_ticket:
	wset_ticket_put(target->watcher.ticket);
err_free:
	kfree(target);
	return NULL;
}

static int start_on(struct wset_target *target, struct mm_struct *mm)
{
	u64 start_ns;
	int err;

	target->watcher.starting = true;
	err = begin_watch(target, mm);
	if (!err && !target->awaits_exec)
		err = wset_watch_baseline(target->watch, &target->cost);
	target->watcher.starting = false;
	if (err)
		return err;

	start_ns = ktime_get_ns();
	if (target->config.period_ns)
		err = wset_clock_join(&target->beat, &target->process,
				      target->config.period_ns, &start_ns);
	wset_windows_start(&target->windows, start_ns);
	target->last_scan_ns = start_ns;
	return err;
}

/* Ends the watch and the ticks, and keeps none of what they would find. */
static void abandon(struct wset_target *target)
{
	if (target->watch) {
		struct mm_struct *mm = wset_watch_mm(target->watch);

		if (!target->awaits_exec && mmget_not_zero(mm)) {
			wset_watch_last(target->watch, NULL, &target->cost);
			mmput_async(mm);
		}
		drop_watch(target);
	}
	if (target->state == WSET_STATE_RUNNING)
		set_exited(target);
}

/* Whether or not this fails, wset_target_stop() must follow some day. */
int wset_target_start(struct wset_target *target)
{
	struct wset_exec exec;
	struct mm_struct *mm;
	int err = -ESRCH;

	mutex_lock(&target->lock);
	wset_process_hook(&target->process);
	mm = wset_process_get_mm(&target->process, &exec);
	if (exec.mm)
		mmput_async(exec.mm);
	if (mm)
		err = start_on(target, mm);
	if (err)
		abandon(target);
	if (mm)
		mmput_async(mm);
	mutex_unlock(&target->lock);
	return err;
}

void wset_target_stop(struct wset_target *target)
{
	WRITE_ONCE(target->watcher.stopping, true);
	mutex_lock(&target->lock);
	abandon(target);
	mutex_unlock(&target->lock);
	cancel_work_sync(&target->work);
}

/* Locks the target and brings it up to date. -EINTR: the caller was killed. */
int wset_target_read_begin(struct wset_target *target)
{
	if (mutex_lock_killable(&target->lock))
		return -EINTR;
	follow(target);
	if (target->state == WSET_STATE_RUNNING)
		wset_tick_catch_up(target);
	if (target->watch && !target->awaits_exec)
		refresh_from_watch(target);
	return 0;
}

void wset_target_read_end(struct wset_target *target)
{
	mutex_unlock(&target->lock);
}

/* A manual tick. -ESRCH: the process has exited. */
int wset_target_tick(struct wset_target *target)
{
	int err;

	if (mutex_lock_killable(&target->lock))
		return -EINTR;
	follow(target);
	if (target->state == WSET_STATE_RUNNING)
		err = wset_tick_manual(target);
	else
		err = -ESRCH;
	mutex_unlock(&target->lock);
	return err;
}
