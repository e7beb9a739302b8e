/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_IDLE_H
#define _WSET_IDLE_H

#include <linux/sched.h>

struct wset_idle_thread {
	struct task_struct *task; /* holds a reference */
	u64 switches;
};

/*
 * A process's threads, all asleep. Hundreds are checked at every tick, so this
 * leads straight to the task structs, and for one thread is one cache line.
 */
struct wset_idle {
	struct list_head link; /* these two are the clock's */
	void *entry;
	unsigned int count;
	struct wset_idle_thread threads[];
};

static inline bool wset_task_on_cpu(struct task_struct *task)
{
#ifdef CONFIG_SMP
	/* A switch is counted before finish_task() releases this. */
	return smp_load_acquire(&task->on_cpu);
#else
	return task == current;
#endif
}

/* One more than the times that @task has left a CPU, or zero if it is on one. */
static inline u64 wset_idle_switches(struct task_struct *task)
{
	if (wset_task_on_cpu(task))
		return 0;
	return READ_ONCE(task->nvcsw) + READ_ONCE(task->nivcsw) + 1;
}

/* There can be no new thread unless one of these has run. */
static inline bool wset_idle_lasts(const struct wset_idle *idle)
{
	unsigned int i;

	for (i = 0; i < idle->count; i++)
		if (wset_idle_switches(idle->threads[i].task) !=
		    idle->threads[i].switches)
			return false;
	return true;
}

u64 wset_idle_stamp(struct pid *pid, struct mm_struct *mm);
struct wset_idle *wset_idle_record(struct pid *pid, u64 stamp);
void wset_idle_free(struct wset_idle *idle);

#endif /* _WSET_IDLE_H */
