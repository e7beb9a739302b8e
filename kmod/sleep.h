/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_SLEEP_H
#define _WSET_SLEEP_H

#include <linux/sched.h>

struct wset_beat;

struct wset_sleeper {
	struct task_struct *task; /* holds a reference */
	u64 switches;
};

/*
 * A process's threads, all asleep. Hundreds are checked at every tick, so this
 * leads straight to the task structs, and for one thread is one cache line.
 */
struct wset_sleep {
	struct list_head link; /* these two are the clock's */
	struct wset_beat *beat;
	unsigned int count;
	struct wset_sleeper threads[];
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
static inline u64 wset_sleep_switches(struct task_struct *task)
{
	if (wset_task_on_cpu(task))
		return 0;
	return READ_ONCE(task->nvcsw) + READ_ONCE(task->nivcsw) + 1;
}

/* There can be no new thread unless one of these has run. */
static inline bool wset_sleep_lasts(const struct wset_sleep *sleep)
{
	unsigned int i;

	for (i = 0; i < sleep->count; i++)
		if (wset_sleep_switches(sleep->threads[i].task) !=
		    sleep->threads[i].switches)
			return false;
	return true;
}

u64 wset_sleep_stamp(struct pid *pid, struct mm_struct *mm);
struct wset_sleep *wset_sleep_record(struct pid *pid, u64 stamp);
void wset_sleep_free(struct wset_sleep *sleep);

#endif /* _WSET_SLEEP_H */
