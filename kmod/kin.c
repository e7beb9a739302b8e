// SPDX-License-Identifier: GPL-2.0
/* Which processes belong to which group: by descent, or by their cgroup. */

#include <linux/binfmts.h>
#include <linux/cgroup.h>
#include <linux/hashtable.h>
#include <linux/sched/signal.h>
#include <trace/events/cgroup.h>
#include <trace/events/sched.h>

#include "kin.h"
#include "main.h"
#include "probe.h"

/* A tree that still grows behind our back after this many looks is flagged. */
#define GATHER_PASSES 8

/* Guards both of these, and parts of each group and member. */
static DEFINE_SPINLOCK(kin_lock);
static DEFINE_HASHTABLE(running, 10);
static LIST_HEAD(cgroups);

#define wset_for_each_kin(member, tgid) \
	hash_for_each_possible(running, member, kin, (unsigned long)(tgid))

static bool is_member(struct wset_group *group, struct pid *pid)
{
	struct wset_member *member;

	wset_for_each_kin(member, pid)
		if (member->target.process.pid == pid &&
		    wset_member_group(member) == group)
			return true;
	return false;
}

/* Returns whether it did. With @queue, the member's work will prepare it. */
static bool add(struct wset_group *group, struct task_struct *task,
		enum wset_origin origin, bool queue)
{
	struct wset_member *member;
	struct pid *pid;

	lockdep_assert_held(&kin_lock);

	if (group->closed || is_member(group, task_tgid(task)))
		return false;
	member = wset_member_create(group, task, origin);
	if (!member)
		return false;
	pid = member->target.process.pid;
	hash_add(running, &member->kin, (unsigned long)pid);
	WRITE_ONCE(group->running, group->running + 1);
	if (queue)
		queue_work(member->target.process.queue, &member->target.work);
	return true;
}

/* These need RCU. The leader may have exited before the others. */
static struct task_struct *live_thread(struct task_struct *leader)
{
	struct task_struct *thread;

	if (!leader || leader->flags & PF_KTHREAD)
		return NULL;
	for_each_thread(leader, thread)
		if (READ_ONCE(thread->mm))
			return thread;
	return NULL;
}

static bool in_cgroup(struct wset_group *group, struct task_struct *task)
{
	return cgroup_is_descendant(task_dfl_cgroup(task), group->cgroup);
}

/* Parents come before their children in the list of processes. */
static bool in_tree(struct wset_group *group, struct task_struct *task)
{
	bool found;

	if (!pid_alive(task))
		return false;
	spin_lock(&kin_lock);
	found = is_member(group, task_tgid(rcu_dereference(task->real_parent)));
	spin_unlock(&kin_lock);
	return found;
}

static void add_to_cgroups(struct task_struct *task, enum wset_origin origin)
{
	struct wset_group *group;

	list_for_each_entry(group, &cgroups, link)
		if (in_cgroup(group, task))
			add(group, task, origin, true);
}

/* The child has not run yet. */
static void on_fork(void *data, struct task_struct *parent,
		    struct task_struct *child)
{
	struct pid *pid = task_tgid(parent);
	struct wset_member *member;
	struct wset_group *group;
	enum wset_origin origin;

	if (!child->mm || !thread_group_leader(child))
		return;
	origin = child->mm == parent->mm ? WSET_ORIGIN_VFORK : WSET_ORIGIN_NEW;

	rcu_read_lock();
	spin_lock(&kin_lock);
	wset_for_each_kin(member, pid) {
		if (member->target.process.pid != pid)
			continue;
		if (origin == WSET_ORIGIN_NEW)
			atomic_set(&member->target.forked, 1);
		group = wset_member_group(member);
		if (!group->cgroup)
			add(group, child, origin, true);
	}
	add_to_cgroups(child, origin);
	spin_unlock(&kin_lock);
	rcu_read_unlock();
}

/* A process often enters a cgroup and execs before its move is seen to. */
static void on_exec(void *data, struct task_struct *task, pid_t old_pid,
		    struct linux_binprm *bprm)
{
	rcu_read_lock();
	spin_lock(&kin_lock);
	add_to_cgroups(task, WSET_ORIGIN_NEW);
	spin_unlock(&kin_lock);
	rcu_read_unlock();
}

/* This runs under a lock that softirqs take, so it cannot have kin_lock. */
static void on_move(void *data, struct cgroup *to, const char *path,
		    struct task_struct *task, bool threadgroup)
{
	struct wset_group *group;

	rcu_read_lock();
	list_for_each_entry_rcu(group, &cgroups, link) {
		if (cgroup_is_descendant(to, group->cgroup))
			atomic_set(&group->joined, 1);
		/* Any of them may be the one that it has left. */
		queue_work(wset_workqueue, &group->target.work);
	}
	rcu_read_unlock();
}

static bool add_found(struct wset_group *group, struct task_struct *thread,
		      bool queue)
{
	bool added;

	spin_lock(&kin_lock);
	/* A task that has been released has no PID to take. */
	added = pid_alive(thread) &&
		add(group, thread, WSET_ORIGIN_FOUND, queue);
	spin_unlock(&kin_lock);
	return added;
}

/* Adds the processes that belong to @group. Returns whether any was new. */
bool wset_kin_gather(struct wset_group *group, bool queue)
{
	struct task_struct *leader;
	bool added = false;

	rcu_read_lock();
	for_each_process(leader) {
		struct task_struct *thread = live_thread(leader);

		if (thread && (group->cgroup ? in_cgroup(group, thread) :
					       in_tree(group, thread)))
			added |= add_found(group, thread, queue);
	}
	rcu_read_unlock();
	return added;
}

static int open_tree(struct wset_group *group)
{
	struct task_struct *root;
	unsigned int pass;
	int err = 0;

	rcu_read_lock();
	root = live_thread(pid_task(group->target.process.pid, PIDTYPE_TGID));
	if (!root || !add_found(group, root, false))
		err = atomic_read(&group->lost) ? -ENOMEM : -ESRCH;
	rcu_read_unlock();
	if (err)
		return err;

	/* A process can fork after a pass has gone by, and before it is added. */
	for (pass = 0; pass < GATHER_PASSES; pass++)
		if (!wset_kin_gather(group, false))
			return 0;
	atomic_or(WSET_SAMPLE_INCOMPLETE, &group->lost);
	return 0;
}

static int overlap(const struct wset_group *group)
{
	struct wset_group *other;

	list_for_each_entry(other, &cgroups, link) {
		if (other->closed)
			continue;
		if (other->cgroup == group->cgroup)
			return -EEXIST;
		if (cgroup_is_descendant(other->cgroup, group->cgroup) ||
		    cgroup_is_descendant(group->cgroup, other->cgroup))
			return -EBUSY;
	}
	return 0;
}

static int open_cgroup(struct wset_group *group)
{
	int err;

	spin_lock(&kin_lock);
	err = overlap(group);
	if (!err) {
		list_add_rcu(&group->link, &cgroups);
		group->listed = true;
	}
	spin_unlock(&kin_lock);
	if (err)
		return err;
	/* Pairs with the locks of a move: either it sees us, or we see it. */
	smp_mb();
	wset_kin_gather(group, false);
	return 0;
}

/* Adds the processes that are there, for the caller to prepare, and all later. */
int wset_kin_open(struct wset_group *group)
{
	return group->cgroup ? open_cgroup(group) : open_tree(group);
}

/* Is the process alive, and no longer in its group's cgroup? */
bool wset_kin_has_left(struct wset_member *member)
{
	struct task_struct *thread;
	bool left;

	rcu_read_lock();
	thread =
		live_thread(pid_task(member->target.process.pid, PIDTYPE_TGID));
	left = thread && !in_cgroup(wset_member_group(member), thread);
	rcu_read_unlock();
	return left;
}

static bool is_over(const struct wset_group *group)
{
	lockdep_assert_held(&kin_lock);

	if (group->running)
		return false;
	return group->closed || !group->cgroup ||
	       !(READ_ONCE(group->cgroup->self.flags) & CSS_ONLINE);
}

/* Returns whether the group goes on without @member. */
bool wset_kin_remove(struct wset_member *member)
{
	struct wset_group *group = wset_member_group(member);
	bool goes_on;

	spin_lock(&kin_lock);
	hash_del(&member->kin);
	xa_clear_mark(&group->members, member->number, WSET_MEMBER_RUNNING);
	WRITE_ONCE(group->running, group->running - 1);
	goes_on = !group->closed && !is_over(group);
	spin_unlock(&kin_lock);
	return goes_on;
}

/* Afterwards, the group gets no new member. */
void wset_kin_close(struct wset_group *group)
{
	spin_lock(&kin_lock);
	group->closed = true;
	spin_unlock(&kin_lock);
}

/* The same, if it has none and can get none. */
bool wset_kin_close_if_over(struct wset_group *group)
{
	bool over;

	spin_lock(&kin_lock);
	over = is_over(group);
	group->closed |= over;
	spin_unlock(&kin_lock);
	return over;
}

/* Closes it, and waits until no probe can queue its work. May be repeated. */
void wset_kin_forget(struct wset_group *group)
{
	spin_lock(&kin_lock);
	group->closed = true;
	if (group->listed)
		list_del_rcu(&group->link);
	group->listed = false;
	spin_unlock(&kin_lock);
	if (group->cgroup)
		synchronize_rcu();
}

static struct wset_probe probes[] = {
	WSET_PROBE(sched_process_fork, on_fork),
	WSET_PROBE(sched_process_exec, on_exec),
	WSET_PROBE(cgroup_attach_task, on_move),
};

static void detach(unsigned int count)
{
	while (count--)
		wset_probe_detach(&probes[count]);
}

/* After wset_process_init(), whose probe must see an exec before ours adds it. */
int __init wset_kin_init(void)
{
	unsigned int i;
	int err;

	for (i = 0; i < ARRAY_SIZE(probes); i++) {
		err = wset_probe_attach(&probes[i]);
		if (err) {
			detach(i);
			return err;
		}
	}
	return 0;
}

void wset_kin_exit(void)
{
	detach(ARRAY_SIZE(probes));
}
