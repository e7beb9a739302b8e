// SPDX-License-Identifier: GPL-2.0
/*
 * The scheduler would let a long scan keep its CPU for milliseconds, perhaps
 * from a thread of the target itself. So it steps aside sooner.
 */

#include <linux/delay.h>
#include <linux/ktime.h>
#include <linux/sched.h>
#include <linux/sched/stat.h>

#include "count/resched.h"

#define SLICE_US (WSET_SLICE_NS / NSEC_PER_USEC)

/* Call it often, with no mm lock held. After a slice, it lets others run. */
void wset_cond_resched(struct wset_slice *slice)
{
	u64 now = ktime_get_ns();

	if (!slice->since_ns)
		slice->since_ns = now;
	if (now - slice->since_ns >= WSET_SLICE_NS && !single_task_running())
		usleep_range(SLICE_US / 2, SLICE_US);
	else if (!cond_resched())
		return;
	slice->since_ns = ktime_get_ns();
	slice->waited_ns += slice->since_ns - now;
}
