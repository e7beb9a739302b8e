// SPDX-License-Identifier: GPL-2.0
/* A target's life, and the requests that change it. */

#include <linux/cgroup.h>
#include <linux/slab.h>
#include <net/sock.h>

#include "target/aging.h"
#include "target/files.h"
#include "target/member.h"
#include "target/membership.h"
#include "target/target.h"
#include "target/thinning.h"
#include "target/tick.h"
#include "target/update.h"
#include "work.h"

/* A probe of the page cache may have had it until now, and queued its work. */
static void free_target(struct work_struct *work)
{
	struct wset_target *target =
		container_of(to_rcu_work(work), struct wset_target, free_work);

	cancel_delayed_work_sync(&target->update_work);
	wset_files_destroy(target);
	mutex_destroy(&target->lock);
	kfree(target);
}

static void release_target(struct kref *refs)
{
	struct wset_target *target =
		container_of(refs, struct wset_target, refs);

	wset_stream_destroy(&target->stream);
	wset_windows_destroy(&target->row.windows);
	xa_destroy(&target->members);
	put_pid(target->pid);
	if (target->cgroup)
		cgroup_put(target->cgroup);
	if (target->owner)
		sock_put(target->owner);
	kfree(target->path);
	INIT_RCU_WORK(&target->free_work, free_target);
	queue_rcu_work(wset_workqueue, &target->free_work);
}

/* May sleep. */
void wset_target_put(struct wset_target *target)
{
	kref_put(&target->refs, release_target);
}

static void tick_work(struct work_struct *work)
{
	struct wset_target *target =
		container_of(work, struct wset_target, tick_work);

	mutex_lock(&target->lock);
	wset_tick_timed(target);
	mutex_unlock(&target->lock);
}

static void update_work(struct work_struct *work)
{
	struct wset_target *target =
		container_of(work, struct wset_target, update_work.work);

	mutex_lock(&target->lock);
	wset_update(target, false);
	wset_tick_tidy(target);
	mutex_unlock(&target->lock);
}

/* @pid is a thread group's. Returns an ERR_PTR() on failure. */
struct wset_target *wset_target_create(struct pid *pid,
				       const struct wset_config *config)
{
	struct wset_target *target = kzalloc(sizeof(*target), WSET_GFP);
	struct wset_account *account;
	bool extended;

	if (!target)
		return ERR_PTR(-ENOMEM);
	account = &target->observer.account;
	kref_init(&target->refs);
	mutex_init(&target->lock);
	xa_init(&target->members);
	INIT_WORK(&target->tick_work, tick_work);
	INIT_DELAYED_WORK(&target->update_work, update_work);
	wset_stream_init(&target->stream, account);
	wset_shared_set_init(&target->shared, &target->row.windows, account,
			     &target->lock);
	target->config = *config;
	target->pid = get_pid(pid);
	target->budget.ppm = config->budget_ppm;
	target->budget.shift = config->shift;
	wset_files_init(target);
	extended = target->sees_cache || config->options & WSET_OPT_SPLIT_HUGE;
	if (!wset_windows_init(&target->row.windows, config->period_ns,
			       config->step,
			       !(config->options & WSET_OPT_NO_SNAPSHOTS),
			       extended ? &target->ext : NULL, account))
		return target;
	wset_target_put(target);
	return ERR_PTR(-ENOMEM);
}

/* Likewise. @path is as the calling task sees it. */
struct wset_target *wset_target_create_cgroup(const char *path,
					      const struct wset_config *config)
{
	struct cgroup *cgroup = cgroup_get_from_path(path);
	struct wset_target *target;
	struct pid *init;

	if (IS_ERR(cgroup))
		return ERR_PTR(-ENOENT);
	init = find_get_pid(1);
	target = wset_target_create(init, config);
	put_pid(init);
	if (IS_ERR(target)) {
		cgroup_put(cgroup);
		return target;
	}
	target->cgroup = cgroup;
	strscpy_pad(target->comm, *kbasename(path) ? kbasename(path) : path,
		    TASK_COMM_LEN);
	target->path = kstrdup(path, WSET_GFP);
	if (target->path)
		return target;
	wset_target_put(target);
	return ERR_PTR(-ENOMEM);
}

/* A root gets the request's patience. Any other that is stuck is tried again. */
static int join_members(struct wset_target *target)
{
	struct wset_member *member;

	wset_for_each_member(member, target, WSET_RUNNING) {
		bool root = wset_member_is_root(member);
		int err = wset_member_join(member, root);

		if (err == -ENOMEM || (err == -EAGAIN && root))
			return err;
		if (fatal_signal_pending(current))
			return -EINTR;
		if (root && member->state == WSET_MEMBER_JOINING &&
		    (err || !member->space) &&
		    !wset_process_mm(&member->process))
			return -ESRCH;
	}
	return 0;
}

/* Whether or not this fails, wset_target_abandon() must follow some day. */
int wset_target_start(struct wset_target *target)
{
	struct wset_observer *observer = &target->observer;
	int err;

	observer->ops = &wset_member_observer_ops;
	observer->seed = target->config.seed;
	observer->options = target->config.options;
	observer->shares_pages = wset_target_is_group(target);
	observer->wants_extents = observer->shares_pages || target->sees_cache;

	mutex_lock(&target->lock);
	wset_aging_start(&target->aging);
	err = wset_membership_open(target);
	if (!err) {
		wset_thinning_start(target);
		err = join_members(target);
	}
	if (!err)
		err = wset_tick_start(target);
	target->started = !err;
	wset_update(target, false);
	mutex_unlock(&target->lock);
	return err;
}

/* A manual tick. */
int wset_target_tick(struct wset_target *target)
{
	int err;

	if (mutex_lock_killable(&target->lock))
		return -EINTR;
	err = wset_tick_manual(target);
	mutex_unlock(&target->lock);
	return err;
}

/* Ends the tracking, and keeps the figures. */
int wset_target_finish(struct wset_target *target)
{
	if (mutex_lock_killable(&target->lock))
		return -EINTR;
	wset_update(target, true);
	wset_update_end(target);
	mutex_unlock(&target->lock);
	return 0;
}

/* Ends it for good: afterwards only references are left. It may be repeated. */
void wset_target_abandon(struct wset_target *target)
{
	struct wset_member *member;

	/* First, so that a tick that is under way ends soon. */
	WRITE_ONCE(target->observer.stopping, true);
	mutex_lock(&target->lock);
	wset_update_end(target);
	wset_for_each_member(member, target, WSET_EXITED)
		wset_member_free(member);
	mutex_unlock(&target->lock);
	wset_membership_forget(target);
	cancel_delayed_work_sync(&target->update_work);
	cancel_work_sync(&target->tick_work);
}
