// SPDX-License-Identifier: GPL-2.0
/*
 * The scheduler would let a long scan keep its CPU for milliseconds, perhaps
 * from a thread of the target itself. So it steps aside sooner.
 */

#include <linux/delay.h>
#include <linux/ktime.h>
#include <linux/sched.h>
#include <linux/sched/stat.h>

#include "pace.h"

#define SLICE_US (WSET_SLICE_NS / NSEC_PER_USEC)

/* Call it often, with no mm lock held. After a slice, it lets others run. */
void wset_pace_breathe(struct wset_pace *pace)
{
	u64 now = ktime_get_ns();

	if (!pace->since_ns)
		pace->since_ns = now;
	if (now - pace->since_ns >= WSET_SLICE_NS && !single_task_running())
		usleep_range(SLICE_US / 2, SLICE_US);
	else if (!cond_resched())
		return;
	pace->since_ns = ktime_get_ns();
	pace->waited_ns += pace->since_ns - now;
}
