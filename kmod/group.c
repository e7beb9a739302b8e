// SPDX-License-Identifier: GPL-2.0
/* A group's life: its start, the upkeep of its members, and its end. */

#include <linux/cgroup.h>
#include <linux/slab.h>

#include "follow.h"
#include "kin.h"
#include "main.h"
#include "registry.h"
#include "round.h"
#include "tick.h"

/* Returns the flags that a missing process has just given the open windows. */
unsigned int wset_group_flag_lost(struct wset_group *group)
{
	unsigned int flags = atomic_read(&group->lost);

	wset_windows_flag(&group->target.windows, flags, flags);
	return flags;
}

/* Call it whenever the last member may have left. */
void wset_group_end_if_over(struct wset_group *group)
{
	struct wset_target *target = &group->target;

	lockdep_assert_held(&target->lock);

	if (!group->started || target->state != WSET_STATE_RUNNING ||
	    !wset_kin_close_if_over(group))
		return;
	wset_group_flag_lost(group);
	wset_follow_set_exited(target);
	wset_windows_finish(&target->windows, target->end_ns);
	wset_union_destroy(&group->all);
	queue_work(wset_workqueue, target->exited);
}

/* Updates what changes between ticks. It waits for no member's scan. */
void wset_group_refresh(struct wset_group *group)
{
	struct wset_member *member;

	lockdep_assert_held(&group->target.lock);

	wset_for_each_member(member, group, WSET_MEMBER_RUNNING) {
		if (!wset_member_is_enlisted(member) ||
		    !mutex_trylock(&member->target.lock))
			continue;
		wset_follow(&member->target);
		wset_follow_refresh(&member->target);
		if (member->target.state == WSET_STATE_RUNNING)
			wset_member_report_usage(member);
		mutex_unlock(&member->target.lock);
	}
	wset_group_end_if_over(group);
}

static void end_member(struct wset_member *member)
{
	wset_member_prepare(member, false);
	wset_target_lock(&member->target);
	member->target.ending = true;
	wset_follow(&member->target);
	wset_target_unlock(&member->target);
}

/* Takes in the processes that were moved into the cgroup, and ends those out. */
static void sweep(struct wset_group *group)
{
	struct wset_member *member;

	if (!group->cgroup)
		return;
	wset_for_each_member(member, group, WSET_MEMBER_RUNNING)
		if (wset_kin_has_left(member))
			end_member(member);
	if (atomic_xchg(&group->joined, 0))
		wset_kin_gather(group, true);
}

/* No lock may be held but round_lock: this waits for the member's work. */
static void remove_member(struct wset_member *member)
{
	struct wset_group *group = wset_member_group(member);

	lockdep_assert_held(&group->round_lock);

	wset_target_abandon(&member->target);
	mutex_lock(&group->target.lock);
	WRITE_ONCE(group->exited,
		   group->exited - wset_member_is_enlisted(member));
	mutex_unlock(&group->target.lock);
	xa_erase(&group->members, member->number);
	wset_target_put(&member->target);
}

/* Forgets the members that never started, and the oldest of too many exited. */
static void evict(struct wset_group *group)
{
	struct wset_member *member;

	if (!atomic_xchg(&group->departed, 0))
		return;
	wset_for_each_member(member, group, XA_PRESENT) {
		if (xa_get_mark(&group->members, member->number,
				WSET_MEMBER_RUNNING))
			continue;
		if (!wset_member_is_enlisted(member) ||
		    READ_ONCE(group->exited) > wset_registry_max_exited())
			remove_member(member);
	}
}

static void group_work(struct work_struct *work)
{
	struct wset_group *group =
		container_of(work, struct wset_group, target.work);

	mutex_lock(&group->round_lock);
	sweep(group);
	if (group->target.config.period_ns)
		wset_round_run(group);
	evict(group);
	mutex_unlock(&group->round_lock);
}

/* Members that are there from the start get the request's patience. */
static int prepare_members(struct wset_group *group)
{
	struct wset_member *member;
	u64 last = READ_ONCE(group->processes);
	int err = 0;

	wset_for_each_member(member, group, WSET_MEMBER_RUNNING) {
		int ret;

		if (member->number > last)
			continue;
		/* After a failure, the rest are about to be stopped. */
		ret = err ?: wset_member_prepare(member, true);
		if (ret && (wset_member_is_root(member) || ret == -ENOMEM ||
			    ret == -EAGAIN))
			err = ret;
		if (!err)
			wset_member_follow(member);
	}
	return err;
}

static int group_start(struct wset_target *target)
{
	struct wset_group *group = wset_group_of(target);
	int err;

	mutex_lock(&group->round_lock);
	err = wset_kin_open(group) ?: prepare_members(group);
	mutex_lock(&target->lock);
	if (!err)
		err = wset_tick_start(target);
	group->started = !err;
	wset_group_end_if_over(group);
	mutex_unlock(&target->lock);
	mutex_unlock(&group->round_lock);
	return err;
}

static int group_tick(struct wset_target *target)
{
	struct wset_group *group = wset_group_of(target);
	int err;

	if (mutex_lock_killable(&group->round_lock))
		return -EINTR;
	sweep(group);
	err = wset_round_run(group);
	mutex_unlock(&group->round_lock);
	return err;
}

static int group_finish(struct wset_target *target)
{
	struct wset_group *group = wset_group_of(target);
	struct wset_member *member;

	if (mutex_lock_killable(&group->round_lock))
		return -EINTR;
	wset_kin_close(group);
	wset_for_each_member(member, group, WSET_MEMBER_RUNNING)
		end_member(member);
	mutex_lock(&target->lock);
	wset_group_end_if_over(group);
	mutex_unlock(&target->lock);
	mutex_unlock(&group->round_lock);
	return 0;
}

static void group_abandon(struct wset_target *target)
{
	struct wset_group *group = wset_group_of(target);
	struct wset_member *member;

	wset_kin_forget(group);
	/* First, so that a round that is under way ends soon. */
	wset_for_each_member(member, group, XA_PRESENT)
		WRITE_ONCE(member->target.watcher.stopping, true);

	mutex_lock(&group->round_lock);
	wset_for_each_member(member, group, XA_PRESENT)
		remove_member(member);
	mutex_lock(&target->lock);
	wset_follow_abandon(target);
	mutex_unlock(&target->lock);
	mutex_unlock(&group->round_lock);
}

static void group_free(struct wset_target *target)
{
	struct wset_group *group = wset_group_of(target);

	wset_union_destroy(&group->all);
	xa_destroy(&group->members);
	mutex_destroy(&group->round_lock);
	if (group->cgroup)
		cgroup_put(group->cgroup);
	kfree(group->path);
	kfree(group);
}

const struct wset_target_ops wset_group_ops = {
	.work = group_work,
	.start = group_start,
	.tick = group_tick,
	.finish = group_finish,
	.abandon = group_abandon,
	.free = group_free,
};

/* Returns NULL if there is no memory. */
struct wset_target *wset_group_create_tree(struct pid *root,
					   const struct wset_config *config)
{
	struct wset_group *group = kzalloc(sizeof(*group), WSET_GFP);
	struct wset_target *target;

	if (!group)
		return NULL;
	target = &group->target;
	wset_target_init(target, &wset_group_ops, root, config, target);
	wset_union_init(&group->all, &target->windows, &target->account);
	mutex_init(&group->round_lock);
	xa_init(&group->members);
	if (!wset_target_equip(target))
		return target;
	wset_target_put(target);
	return NULL;
}

/* @path is as the calling task sees it. Returns an ERR_PTR() on failure. */
struct wset_target *wset_group_create_cgroup(const char *path,
					     const struct wset_config *config)
{
	struct cgroup *cgroup = cgroup_get_from_path(path);
	struct wset_target *target;
	struct pid *init;

	if (IS_ERR(cgroup))
		return ERR_PTR(-ENOENT);
	init = find_get_pid(1);
	target = wset_group_create_tree(init, config);
	put_pid(init);
	if (!target) {
		cgroup_put(cgroup);
		return ERR_PTR(-ENOMEM);
	}
	wset_group_of(target)->cgroup = cgroup;
	wset_group_of(target)->path = kstrdup(path, WSET_GFP);
	if (wset_group_of(target)->path)
		return target;
	wset_target_put(target);
	return ERR_PTR(-ENOMEM);
}
