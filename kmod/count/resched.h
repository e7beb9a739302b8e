/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_RESCHED_H
#define _WSET_RESCHED_H

#include <linux/types.h>

/* How long a scan keeps a CPU, or the mmap lock, at a time. */
#define WSET_SLICE_NS 500000
/* Reading the clock costs as much as a node does. */
#define WSET_NODES_PER_RESCHED 32

/* Zero it, or set since_ns, to begin. */
struct wset_slice {
	u64 since_ns; /* when the slice began */
	u64 waited_ns; /* time that others had, which is not the scan's cost */
};

void wset_cond_resched(struct wset_slice *slice);

#endif /* _WSET_RESCHED_H */
