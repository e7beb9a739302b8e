// SPDX-License-Identifier: GPL-2.0
/* Which processes belong to which target: by descent, or by their cgroup. */

#include <linux/cgroup.h>
#include <linux/hashtable.h>
#include <linux/sched/signal.h>

#include "target/member.h"
#include "target/membership.h"
#include "work.h"

/* A tree that still grows behind our back after this many looks is flagged. */
#define GATHER_PASSES 8

/* The targets that are cgroups. Written under wset_process_lock, read by RCU. */
static DEFINE_HASHTABLE(cgroups, 8);

static bool is_member(struct wset_target *target, struct pid *pid)
{
	struct wset_process *process;

	wset_for_each_hook(process, pid)
		if (wset_member_of(process)->target == target)
			return true;
	return false;
}

/* Returns whether it did. */
static bool add(struct wset_target *target, struct task_struct *task,
		enum wset_origin origin)
{
	return !target->closed && !is_member(target, task_tgid(task)) &&
	       wset_member_create(target, task, origin);
}

static void on_forked(struct wset_process *parent, struct task_struct *child)
{
	struct wset_member *member = wset_member_of(parent);

	if (child->mm != current->mm)
		wset_member_forked(member);
	if (member->target->config.options & WSET_OPT_CHILDREN)
		add(member->target, child, WSET_ORIGIN_FORK);
}

/*
 * Not only after a fork: a process often enters a cgroup and execs before its move
 * is seen to. One that is in no target pays a look-up for each level above it.
 */
static void on_started(struct task_struct *task)
{
	struct wset_target *target;
	struct cgroup *cgroup;

	for (cgroup = task_dfl_cgroup(task); cgroup;
	     cgroup = cgroup_parent(cgroup))
		hash_for_each_possible(cgroups, target, cgroup_link,
				       (unsigned long)cgroup)
			if (target->cgroup == cgroup)
				add(target, task,
				    task == current ? WSET_ORIGIN_EXEC :
						      WSET_ORIGIN_FORK);
}

static void on_moved(struct cgroup *to)
{
	struct wset_target *target;
	unsigned int bucket;

	hash_for_each_rcu(cgroups, bucket, target, cgroup_link) {
		/* Any other with a member may be the one that it has left. */
		if (cgroup_is_descendant(to, target->cgroup))
			atomic_or(WSET_MOVED_IN, &target->moved);
		else if (READ_ONCE(target->running))
			atomic_or(WSET_MOVED_OUT, &target->moved);
		else
			continue;
		mod_delayed_work(wset_workqueue, &target->update_work, 0);
	}
}

static bool in_cgroup(struct wset_target *target, struct task_struct *task)
{
	return cgroup_is_descendant(task_dfl_cgroup(task), target->cgroup);
}

/* Needs RCU. Adds the process of @thread if it belongs; says whether it did. */
static bool add_found(struct wset_target *target, struct task_struct *thread)
{
	bool added = false;

	if (!thread || (target->cgroup && !in_cgroup(target, thread)))
		return false;
	spin_lock(&wset_process_lock);
	/* A task that has been released has no PID to take. */
	if (pid_alive(thread) &&
	    (target->cgroup ||
	     (target->processes ?
		      is_member(target, task_tgid(rcu_dereference(
						thread->real_parent))) :
		      task_tgid(thread) == target->pid)))
		added = add(target, thread, WSET_ORIGIN_FOUND);
	spin_unlock(&wset_process_lock);
	return added;
}

/* Parents come before their children in the list of processes. */
static bool gather(struct wset_target *target)
{
	struct task_struct *leader;
	bool added = false;

	rcu_read_lock();
	for_each_process(leader)
		added |= add_found(target, wset_live_thread(leader));
	rcu_read_unlock();
	return added;
}

/* Adds the processes that are in a cgroup, and not yet members. */
void wset_membership_gather(struct wset_target *target)
{
	gather(target);
	/* on_moved() may have found it empty just before we added one that left. */
	smp_mb();
	atomic_or(WSET_MOVED_OUT, &target->moved);
}

/* Adds the processes that are there, and from now on all that come. */
int wset_membership_open(struct wset_target *target)
{
	unsigned int pass;
	bool found;

	if (target->cgroup) {
		spin_lock(&wset_process_lock);
		hash_add_rcu(cgroups, &target->cgroup_link,
			     (unsigned long)target->cgroup);
		spin_unlock(&wset_process_lock);
		/* Pairs with the locks of a move: it sees us, or we see it. */
		smp_mb();
		wset_membership_gather(target);
		return 0;
	}

	rcu_read_lock();
	found = add_found(target, wset_live_thread(
					  pid_task(target->pid, PIDTYPE_TGID)));
	rcu_read_unlock();
	if (!found)
		return atomic_read(&target->lost) ? -ENOMEM : -ESRCH;
	/* A process can fork after a pass has gone by, and before it is added. */
	for (pass = 0; pass < GATHER_PASSES; pass++)
		if (!wset_target_is_group(target) || !gather(target))
			return 0;
	atomic_or(WSET_SAMPLE_INCOMPLETE, &target->lost);
	return 0;
}

/* Is the process alive, and no longer in its target's cgroup? */
bool wset_membership_has_left(struct wset_member *member)
{
	struct task_struct *thread;
	bool left;

	rcu_read_lock();
	thread = wset_live_thread(pid_task(member->process.pid, PIDTYPE_TGID));
	left = thread && !in_cgroup(member->target, thread);
	rcu_read_unlock();
	return left;
}

/* Keeps out new members; with @if_over, only if it has none and can get none. */
bool wset_membership_close(struct wset_target *target, bool if_over)
{
	bool over;

	if (if_over && READ_ONCE(target->running))
		return false;
	spin_lock(&wset_process_lock);
	over = !target->running &&
	       (target->closed || !target->cgroup ||
		!(READ_ONCE(target->cgroup->self.flags) & CSS_ONLINE));
	target->closed |= over || !if_over;
	spin_unlock(&wset_process_lock);
	return over;
}

/* Waits until no move can queue its work. May be repeated. */
void wset_membership_forget(struct wset_target *target)
{
	if (!target->cgroup)
		return;
	spin_lock(&wset_process_lock);
	hash_del_rcu(&target->cgroup_link);
	spin_unlock(&wset_process_lock);
	synchronize_rcu();
}

static const struct wset_process_ops process_ops = {
	.forked = on_forked,
	.execing = wset_member_execing,
	.execed = wset_member_execed,
	.started = on_started,
	.moved = on_moved,
};

int __init wset_membership_init(void)
{
	return wset_process_init(&process_ops);
}
