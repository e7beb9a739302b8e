/* SPDX-License-Identifier: GPL-2.0 */
/* The ways to measure a working set. One runs at a time. */
#ifndef BENCH_MONITOR_H
#define BENCH_MONITOR_H

#include "bench.h"

struct monitor {
	const char *name;
	uint64_t warm_up_ns; /* until its answers have settled */
	void (*start)(pid_t pid);
	/* The pages that it finds hot: the median of its windows since then. */
	double (*hot_pages)(uint64_t since_ns);
	void (*stop)(void);
};

extern const struct monitor monitor_wset, monitor_wset_exact;
extern const struct monitor monitor_refs;
extern const struct monitor monitor_damon, monitor_damon_raised;

/* One scan by smaps_rollup and clear_refs. Returns the referenced pages. */
uint64_t refs_scan(pid_t pid);

#endif /* BENCH_MONITOR_H */
