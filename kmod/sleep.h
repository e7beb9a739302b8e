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

u64 wset_sleep_stamp(struct pid *pid, struct mm_struct *mm);
struct wset_sleep *wset_sleep_record(struct pid *pid, u64 stamp);
bool wset_sleep_lasts(const struct wset_sleep *sleep);
void wset_sleep_free(struct wset_sleep *sleep);

#endif /* _WSET_SLEEP_H */
