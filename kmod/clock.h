/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_CLOCK_H
#define _WSET_CLOCK_H

#include "process.h"

struct wset_clock;

/* A target's place on a clock. Calls on one need its target's lock. */
struct wset_beat {
	struct wset_clock *clock; /* NULL if it is on none */
	struct wset_process *process; /* whose work each tick queues */
	u64 origin_ns; /* its tick N is N periods after this */
	u64 first_tick; /* the clock's number for its tick 0 */

	struct list_head link; /* see struct wset_clock */
	/* Written under the clock's parked_lock. */
	u64 parked_stamp; /* see wset_process_stamp(); zero while awake */
	u64 idle_tick; /* the process did not run up to this tick */
};

int wset_clock_join(struct wset_beat *beat, struct wset_process *process,
		    u64 period_ns, u64 *start_ns);
void wset_clock_leave(struct wset_beat *beat);
void wset_clock_park(struct wset_beat *beat, u64 stamp);
void wset_clock_wake(struct wset_beat *beat);
unsigned int wset_clock_count(void);

#endif /* _WSET_CLOCK_H */
