// SPDX-License-Identifier: GPL-2.0
/* A process in a group: how it joins, what it tells the group, how it leaves. */

#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "follow.h"
#include "kin.h"
#include "main.h"

#define REST_PER_RETRY 64
/* Each may keep a dead address space in memory until it is prepared. */
#define MAX_NEWBORNS 512

static struct lock_class_key member_lock_class;

/* The first member from number @first on that has @mark, with a reference. */
struct wset_member *wset_member_find(struct wset_group *group, u64 first,
				     xa_mark_t mark)
{
	unsigned long number = first;
	struct wset_member *member;

	xa_lock(&group->members);
	member = xa_find(&group->members, &number, ULONG_MAX, mark);
	if (member)
		kref_get(&member->target.refs);
	xa_unlock(&group->members);
	return member;
}

/* Trades @member for the next. Stopping at @last, it outruns any fork storm. */
struct wset_member *wset_member_next(struct wset_member *member, xa_mark_t mark,
				     u64 last)
{
	struct wset_member *next = NULL;

	if (member->number < last)
		next = wset_member_find(wset_member_group(member),
					member->number + 1, mark);
	wset_target_put(&member->target);
	cond_resched();
	return next;
}

static void drop_birth(struct wset_member *member)
{
	if (!member->birth.mm)
		return;
	mmput_async(member->birth.mm);
	member->birth.mm = NULL;
	atomic_dec(&wset_member_group(member)->newborns);
}

static int begin(struct wset_member *member, bool requested)
{
	struct wset_target *target = &member->target;
	int err = wset_target_equip(target);

	if (err)
		return err;
	if (member->origin == WSET_ORIGIN_NEW)
		wset_follow_newborn(target, &member->birth);
	if (member->origin != WSET_ORIGIN_FOUND)
		return 0;
	err = wset_follow_running(target, requested);
	member->start_ns = ktime_get_ns();
	member->baseline_ns = member->start_ns;
	/* Another target has it. Until that lets go, the figures say so. */
	return err == -EBUSY && !wset_member_is_root(member) ? 0 : err;
}

/*
 * Starts the watch, unless that has been done. It holds no lock of the group's,
 * so a long baseline delays nobody, and a newborn waits for nobody.
 */
int wset_member_prepare(struct wset_member *member, bool requested)
{
	struct wset_target *target = &member->target;
	int err;

	mutex_lock(&target->lock);
	if (!member->prepared && target->state == WSET_STATE_RUNNING)
		member->error = begin(member, requested);
	drop_birth(member);
	WRITE_ONCE(member->prepared, true);
	err = member->error;
	mutex_unlock(&target->lock);
	return err;
}

/* Tries again to watch an address space that another had, or that was stuck. */
static void retry(struct wset_member *member)
{
	struct wset_target *target = &member->target;
	u64 start_ns = ktime_get_ns();

	if (target->state != WSET_STATE_RUNNING || !target->unwatched ||
	    target->borrows ||
	    (target->config.period_ns && start_ns < member->retry_ns))
		return;
	if (!wset_follow_running(target, false))
		member->baseline_ns = ktime_get_ns();
	wset_follow_mark_incomplete(target);
	member->retry_ns = ktime_get_ns() +
			   REST_PER_RETRY * (ktime_get_ns() - start_ns);
}

/* Whoever first has both locks does this, be it the release callback. */
static void enlist(struct wset_target *target)
{
	struct wset_member *member = wset_member_of(target);
	struct wset_group *group = wset_member_group(member);

	if (!member->prepared || target->state != WSET_STATE_RUNNING ||
	    wset_member_is_enlisted(member))
		return;
	if (member->error) {
		if (member->error != -ESRCH)
			atomic_or(WSET_SAMPLE_INCOMPLETE, &group->lost);
		wset_follow_abandon(target);
		queue_work(wset_workqueue, target->exited);
		return;
	}
	wset_windows_join(&target->windows, &group->target.windows,
			  member->start_ns);
	target->last_scan_ns = member->start_ns;
	xa_set_mark(&group->members, member->number, WSET_MEMBER_ENLISTED);
}

/* Brings a member up to date with its birth, its execs and its exit. */
void wset_member_follow(struct wset_member *member)
{
	struct wset_target *target = &member->target;

	wset_member_prepare(member, false);
	wset_target_lock(target);
	wset_follow(target);
	/* The rest can wait for the mmap lock, and is no business of the group's. */
	mutex_unlock(&target->head->lock);
	retry(member);
	wset_follow_arm(target);
	mutex_unlock(&target->lock);
}

static void member_work(struct work_struct *work)
{
	wset_member_follow(container_of(work, struct wset_member, target.work));
}

void wset_member_report_usage(struct wset_member *member)
{
	struct wset_target *target = &member->target, *head = target->head;
	u64 zero_pages = wset_follow_zero_pages(target);

	lockdep_assert_held(&head->lock);

	head->resident += target->resident - member->resident;
	head->retired_zero_pages += zero_pages - member->zero_pages;
	head->execs += target->execs - member->execs;
	member->resident = target->resident;
	member->zero_pages = zero_pages;
	member->execs = target->execs;
	head->peak_resident = max3(head->peak_resident, head->resident,
				   target->peak_resident);
	head->producer = target->producer ?: head->producer;
	head->unseen |= target->unseen;
	head->cost.lock_max_ns =
		max(head->cost.lock_max_ns, target->cost.lock_max_ns);
}

/* Tells the group all that its windows have not told it by closing. */
void wset_member_report(struct wset_member *member)
{
	struct wset_group *group = wset_member_group(member);
	struct wset_target *target = &member->target;

	if (target->watch)
		wset_union_settle(&group->all, &target->watch->space);
	wset_windows_inherit(&group->target.windows, &target->windows);
	group->baseline_ns = max(group->baseline_ns, member->baseline_ns);
	wset_member_report_usage(member);
}

/* The member has just become exited. Its last windows are still open. */
void wset_member_leave(struct wset_member *member)
{
	struct wset_group *group = wset_member_group(member);
	struct wset_target *head = &group->target;

	drop_birth(member);
	if (wset_member_is_enlisted(member)) {
		wset_member_report(member);
		WRITE_ONCE(group->exited, group->exited + 1);
	}
	if (wset_member_is_root(member))
		wset_process_comm(&member->target.process, head->process.comm);
	/* A group that ends keeps its size at the end, as a process does. */
	if (wset_kin_remove(member))
		head->resident -= member->resident;
	atomic_set(&group->departed, 1);
	wset_group_end_if_over(group);
}

static void member_abandon(struct wset_target *target)
{
	wset_target_lock(target);
	wset_follow_abandon(target);
	wset_target_unlock(target);
}

static void member_free(struct wset_target *target)
{
	struct wset_target *head = target->head;

	wset_memory_uncharge(&head->account, WSET_USE_NODES,
			     sizeof(struct wset_member));
	kfree(wset_member_of(target));
	wset_target_put(head);
}

static const struct wset_target_ops member_ops = {
	.abandon = member_abandon,
	.locked = enlist,
	.free = member_free,
};

/* Its place comes first, so that nothing can fail once it holds references. */
static struct wset_member *allocate(struct wset_group *group, u64 number)
{
	struct wset_account *account = &group->target.account;
	struct wset_member *member;

	if (atomic_read(&group->newborns) >= MAX_NEWBORNS ||
	    !wset_memory_charge(account, WSET_USE_NODES, sizeof(*member))) {
		atomic_or(WSET_SAMPLE_LIMITED, &group->lost);
		return NULL;
	}
	member = kzalloc(sizeof(*member), WSET_GFP_NOWAIT);
	if (member && !xa_reserve(&group->members, number, WSET_GFP_NOWAIT))
		return member;
	kfree(member);
	wset_memory_uncharge(account, WSET_USE_NODES, sizeof(*member));
	atomic_or(WSET_SAMPLE_INCOMPLETE, &group->lost);
	return NULL;
}

/*
 * Adds the process of @task to @group, whose figures say so if that fails.
 * Needs kin_lock. A newborn @task must not have run yet.
 */
struct wset_member *wset_member_create(struct wset_group *group,
				       struct task_struct *task,
				       enum wset_origin origin)
{
	struct wset_target *target, *head = &group->target;
	struct wset_config config = head->config;
	u64 number = group->processes + 1;
	struct wset_member *member = allocate(group, number);
	bool root = number == 1 && !group->cgroup;

	if (!member)
		return NULL;
	target = &member->target;
	if (!root)
		config.options &= ~WSET_OPT_FROM_EXEC;
	kref_get(&head->refs);
	wset_target_init(target, &member_ops, task_tgid(task), &config, head);
	/* To lockdep these must differ from the group's, which wait for them. */
	lockdep_set_class(&target->lock, &member_lock_class);
	INIT_WORK(&target->work, member_work);
	target->id = head->id;
	target->exited = &head->work;
	target->may_borrow = !root;
	target->borrows = origin == WSET_ORIGIN_VFORK;
	target->unwatched = target->borrows ? task->mm : NULL;
	/* A baseline is long, and nothing is lost by its being late. */
	if (origin != WSET_ORIGIN_FOUND)
		target->process.queue = wset_urgent_workqueue;
	get_task_comm(target->process.comm, task);
	member->number = number;
	member->origin = origin;
	member->start_ns = ktime_get_ns();
	if (origin == WSET_ORIGIN_NEW) {
		wset_exec_pin(&member->birth, task->mm);
		atomic_inc(&group->newborns);
	}
	wset_process_hook(&target->process);

	WRITE_ONCE(group->processes, number);
	xa_lock(&group->members);
	__xa_store(&group->members, number, member, WSET_GFP_NOWAIT);
	__xa_set_mark(&group->members, number, WSET_MEMBER_RUNNING);
	xa_unlock(&group->members);
	return member;
}
