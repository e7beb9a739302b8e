// SPDX-License-Identifier: GPL-2.0
/* Has a process run? Its threads' counts of context switches say. */

#include <linux/sched/signal.h>
#include <linux/sched/task.h>
#include <linux/slab.h>

#include "quota.h"
#include "task/idle.h"

/* Past this many threads, finding out costs more than a scan. */
#define MAX_THREADS 1024

static u64 stamp_threads(struct task_struct *leader, struct mm_struct *mm)
{
	struct signal_struct *signal = leader->signal;
	unsigned int threads = 0, users = 1;
	struct task_struct *thread;
	u64 stamp = 1;

	for_each_thread(leader, thread) {
		u64 switches = wset_idle_switches(thread);

		if (!switches || ++threads > MAX_THREADS)
			return 0;
		stamp += switches - 1;
		users += READ_ONCE(thread->mm) == mm;
	}
	if (mm && atomic_read(&mm->mm_users) != users)
		return 0;
	/*
	 * Last, since a dying thread is added here before it leaves the list. Its
	 * final switch never is, so its run time has to show that it died.
	 */
	smp_rmb();
	return stamp + READ_ONCE(signal->nvcsw) + READ_ONCE(signal->nivcsw) +
	       READ_ONCE(signal->sum_sched_runtime);
}

/*
 * If two calls return the same number, no thread of @pid ran between them. It
 * is zero if one is running, or if anything uses @mm but they and the caller.
 * @mm may be NULL.
 */
u64 wset_idle_stamp(struct pid *pid, struct mm_struct *mm)
{
	struct task_struct *leader;
	u64 stamp = 0;

	rcu_read_lock();
	leader = pid_task(pid, PIDTYPE_TGID);
	if (leader)
		stamp = stamp_threads(leader, mm);
	rcu_read_unlock();
	return stamp;
}

static struct wset_idle *record_threads(struct task_struct *leader)
{
	unsigned int room = get_nr_threads(leader);
	struct task_struct *thread;
	struct wset_idle *idle;

	if (room > MAX_THREADS)
		return NULL;
	idle = kzalloc(struct_size(idle, threads, room), WSET_GFP_NOWAIT);
	if (!idle)
		return NULL;
	for_each_thread(leader, thread) {
		/* Then one has run, and the caller will see that. */
		if (idle->count == room)
			break;
		idle->threads[idle->count].task = get_task_struct(thread);
		idle->threads[idle->count++].switches =
			wset_idle_switches(thread);
	}
	return idle;
}

/* Returns NULL if @pid has run since @stamp, or if there is no memory. */
struct wset_idle *wset_idle_record(struct pid *pid, u64 stamp)
{
	struct wset_idle *idle = NULL;
	struct task_struct *leader;

	rcu_read_lock();
	leader = pid_task(pid, PIDTYPE_TGID);
	if (leader)
		idle = record_threads(leader);
	rcu_read_unlock();

	if (idle && wset_idle_stamp(pid, NULL) != stamp) {
		wset_idle_free(idle);
		return NULL;
	}
	return idle;
}

void wset_idle_free(struct wset_idle *idle)
{
	unsigned int i;

	for (i = 0; i < idle->count; i++)
		put_task_struct(idle->threads[i].task);
	kfree(idle);
}
