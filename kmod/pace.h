/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_PACE_H
#define _WSET_PACE_H

#include <linux/types.h>

/* How long a scan keeps a CPU, or the mmap lock, at a time. */
#define WSET_SLICE_NS 500000

/* Zero it, or set since_ns, to begin. */
struct wset_pace {
	u64 since_ns; /* when the slice began */
	u64 waited_ns; /* time that others had, which is not the scan's cost */
};

void wset_pace_breathe(struct wset_pace *pace);

#endif /* _WSET_PACE_H */
