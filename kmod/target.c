// SPDX-License-Identifier: GPL-2.0
/* What all targets have in common, and the requests to a lone process. */

#include <linux/sched/mm.h>
#include <linux/slab.h>

#include "follow.h"
#include "group.h"
#include "main.h"
#include "tick.h"

static void free_target(struct kref *refs)
{
	struct wset_target *target =
		container_of(refs, struct wset_target, refs);

	wset_stream_destroy(&target->stream);
	wset_windows_destroy(&target->windows);
	if (target->watcher.ticket)
		wset_ticket_put(target->watcher.ticket);
	put_pid(target->process.pid);
	mutex_destroy(&target->lock);
	if (target->ops->free)
		target->ops->free(target);
	else
		kfree(target);
}

/* May sleep. */
void wset_target_put(struct wset_target *target)
{
	kref_put(&target->refs, free_target);
}

/* For a zeroed @target. It cannot fail or sleep, so a probe can call it. */
void wset_target_init(struct wset_target *target,
		      const struct wset_target_ops *ops, struct pid *pid,
		      const struct wset_config *config,
		      struct wset_target *head)
{
	kref_init(&target->refs);
	mutex_init(&target->lock);
	INIT_WORK(&target->work, ops->work);
	wset_stream_init(&target->stream, &target->account);
	target->ops = ops;
	target->config = *config;
	target->head = head;
	target->watcher.account = &head->account;
	target->watcher.seed = config->seed;
	target->watcher.options = config->options;
	target->watcher.in_group = head != target;
	target->watcher.released = wset_follow_released;
	target->watcher.freed = wset_follow_freed;
	target->process.pid = get_pid(pid);
	target->process.work = &target->work;
	target->process.queue = wset_workqueue;
	target->awaits_exec = config->options & WSET_OPT_FROM_EXEC;
	target->budget.ppm = config->budget_ppm;
	target->budget.shift = config->shift;
	target->state = WSET_STATE_RUNNING;
}

/* Allocates the rest. After a failure the target is fit only to be put. */
int wset_target_equip(struct wset_target *target)
{
	const struct wset_config *config = &target->config;

	target->watcher.ticket = wset_ticket_create();
	if (!target->watcher.ticket)
		return -ENOMEM;
	return wset_windows_init(&target->windows, config->period_ns,
				 config->step,
				 !(config->options & WSET_OPT_NO_SNAPSHOTS),
				 target->watcher.account);
}

/*
 * Takes every lock that following the process needs. A member's scan can be
 * long, and the rest of its group is not kept waiting with us.
 */
void wset_target_lock(struct wset_target *target)
{
	mutex_lock(&target->head->lock);
	while (wset_target_is_member(target) && !mutex_trylock(&target->lock)) {
		mutex_unlock(&target->head->lock);
		mutex_lock(&target->lock);
		if (mutex_trylock(&target->head->lock))
			break;
		mutex_unlock(&target->lock);
		mutex_lock(&target->head->lock);
	}
	if (target->ops->locked)
		target->ops->locked(target);
}

void wset_target_unlock(struct wset_target *target)
{
	if (wset_target_is_member(target))
		mutex_unlock(&target->lock);
	mutex_unlock(&target->head->lock);
}

/* Locks the target and brings it up to date. -EINTR: the caller was killed. */
int wset_target_read_begin(struct wset_target *target)
{
	if (wset_target_is_member(target))
		wset_target_lock(target);
	else if (mutex_lock_killable(&target->lock))
		return -EINTR;
	if (wset_target_is_group(target))
		return 0;
	wset_follow(target);
	if (target->state == WSET_STATE_RUNNING)
		wset_tick_catch_up(target);
	wset_follow_refresh(target);
	return 0;
}

void wset_target_read_end(struct wset_target *target)
{
	wset_target_unlock(target);
}

/* A target's PID for the calling task, or zero if it has none there. */
pid_t wset_target_pid(const struct wset_target *target)
{
	return wset_target_is_cgroup(target) ? 0 : pid_vnr(target->process.pid);
}

void wset_target_comm(struct wset_target *target, char comm[TASK_COMM_LEN])
{
	if (wset_target_is_cgroup(target)) {
		const char *path = wset_group_of(target)->path;
		const char *name = kbasename(path);

		strscpy_pad(comm, *name ? name : path, TASK_COMM_LEN);
	} else {
		wset_process_comm(&target->process, comm);
	}
}

static void lone_work(struct work_struct *work)
{
	struct wset_target *target =
		container_of(work, struct wset_target, work);

	mutex_lock(&target->lock);
	wset_follow(target);
	wset_follow_arm(target);
	if (target->beat.clock)
		wset_tick_timed(target);
	mutex_unlock(&target->lock);
}

static int lone_start(struct wset_target *target)
{
	int err;

	mutex_lock(&target->lock);
	wset_process_hook(&target->process);
	err = wset_follow_running(target, true);
	if (!err)
		err = wset_tick_start(target);
	if (err)
		wset_follow_abandon(target);
	mutex_unlock(&target->lock);
	return err;
}

static int lone_tick(struct wset_target *target)
{
	int err = -ESRCH;

	if (mutex_lock_killable(&target->lock))
		return -EINTR;
	wset_follow(target);
	if (target->state == WSET_STATE_RUNNING)
		err = wset_tick_manual(target);
	mutex_unlock(&target->lock);
	return err;
}

static int lone_finish(struct wset_target *target)
{
	if (mutex_lock_killable(&target->lock))
		return -EINTR;
	target->ending = true;
	wset_follow(target);
	mutex_unlock(&target->lock);
	return 0;
}

static void lone_abandon(struct wset_target *target)
{
	mutex_lock(&target->lock);
	wset_follow_abandon(target);
	mutex_unlock(&target->lock);
}

static const struct wset_target_ops lone_ops = {
	.work = lone_work,
	.start = lone_start,
	.tick = lone_tick,
	.finish = lone_finish,
	.abandon = lone_abandon,
};

/* @pid is a thread group's. Returns NULL if there is no memory. */
struct wset_target *wset_target_create_lone(struct pid *pid,
					    const struct wset_config *config)
{
	struct wset_target *target = kzalloc(sizeof(*target), WSET_GFP);

	if (!target)
		return NULL;
	wset_target_init(target, &lone_ops, pid, config, target);
	if (!wset_target_equip(target))
		return target;
	wset_target_put(target);
	return NULL;
}
