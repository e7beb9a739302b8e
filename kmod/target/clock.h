/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_CLOCK_H
#define _WSET_CLOCK_H

#include <linux/workqueue.h>

#include "task/idle.h"

struct wset_clock;

/* A target's place on a clock. Calls on one need its target's lock. */
struct wset_clock_entry {
	struct wset_clock *clock; /* NULL if it is on none */
	struct work_struct *work; /* each tick queues it */
	u64 origin_ns; /* its tick N is N periods after this */
	u64 first_tick; /* the clock's number for its tick 0 */

	struct list_head link; /* while awake; under the clock's awake_lock */
	/* Written under the clock's parked_lock. */
	struct wset_idle *idle; /* while parked */
	u64 idle_tick; /* its last sleep is known to have lasted to this tick */
};

/* Needs no lock, and may be out of date. */
static inline bool wset_clock_is_parked(const struct wset_clock_entry *entry)
{
	return READ_ONCE(entry->idle);
}

int wset_clock_join(struct wset_clock_entry *entry, struct work_struct *work,
		    u64 period_ns, u64 *start_ns);
void wset_clock_leave(struct wset_clock_entry *entry);
void wset_clock_park(struct wset_clock_entry *entry, struct pid *pid,
		     u64 stamp);
void wset_clock_wake(struct wset_clock_entry *entry);
u64 wset_clock_idle_tick(struct wset_clock_entry *entry);
unsigned int wset_clock_count(void);

#endif /* _WSET_CLOCK_H */
