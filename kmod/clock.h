/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_CLOCK_H
#define _WSET_CLOCK_H

#include "process.h"
#include "sleep.h"

struct wset_clock;

/* A target's place on a clock. Calls on one need its target's lock. */
struct wset_beat {
	struct wset_clock *clock; /* NULL if it is on none */
	struct wset_process *process; /* whose work each tick queues */
	u64 origin_ns; /* its tick N is N periods after this */
	u64 first_tick; /* the clock's number for its tick 0 */

	struct list_head link; /* while awake; under the clock's awake_lock */
	/* Written under the clock's parked_lock. */
	struct wset_sleep *sleep; /* while parked */
	u64 idle_tick; /* its last sleep is known to have lasted to this tick */
};

int wset_clock_join(struct wset_beat *beat, struct wset_process *process,
		    u64 period_ns, u64 *start_ns);
void wset_clock_leave(struct wset_beat *beat);
void wset_clock_park(struct wset_beat *beat, u64 stamp);
void wset_clock_wake(struct wset_beat *beat);
u64 wset_clock_idle_tick(struct wset_beat *beat);
unsigned int wset_clock_count(void);

#endif /* _WSET_CLOCK_H */
