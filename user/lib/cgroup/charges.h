/* SPDX-License-Identifier: GPL-2.0 */
/* What a cgroup was charged for, over all the readings of its counters. */
#ifndef WSET_LIB_CGROUP_CHARGES_H
#define WSET_LIB_CGROUP_CHARGES_H

#include "lib/cgroup/counters.h"
#include "lib/curve/curve.h"

struct wset_charges {
	size_t readings;
	/* In bytes, and each its own peak. */
	uint64_t held; /* anonymous and shared, in memory or in swap */
	uint64_t kept; /* the same, but for what was freed lazily */
	uint64_t tmpfs, page_cache, mapped_files, kernel, hugetlb;
	uint64_t locked, locked_files;
	uint64_t other; /* in memory.current, and in none of those */
	uint64_t current,
		spike; /* the latter is the part that no reading saw */
	/* From before the recording. */
	uint64_t earlier_peak, released;
	/* While recording. */
	uint64_t refaults, limit_hits, oom_kills;
};

/* All zeros if there is no reading. False if a block is malformed. */
bool wset_charges_load(struct wset_charges *charges,
		       const struct wset_recording *recording);

/*
 * From one reading of a cgroup's @directory and of its @pids, with the events of
 * all its life. False if it is gone, or has no memory controller.
 */
bool wset_charges_read(struct wset_charges *charges, const char *directory,
		       const GArray *pids);

struct wset_curve_basis wset_charges_basis(const struct wset_charges *charges);

#endif /* WSET_LIB_CGROUP_CHARGES_H */
