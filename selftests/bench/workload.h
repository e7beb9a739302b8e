/* SPDX-License-Identifier: GPL-2.0 */
/* A running process, as a trial sees it. */
#ifndef BENCH_WORKLOAD_H
#define BENCH_WORKLOAD_H

#include <stdint.h>
#include <sys/types.h>

struct workload {
	pid_t pid;
	uint64_t hot_pages; /* the truth, or 0 if nobody knows it */
	/* Units of work done so far. */
	uint64_t (*progress)(struct workload *workload);
	/* Probes for @ns, and returns the worst delay in nanoseconds. */
	uint64_t (*worst_delay)(struct workload *workload, uint64_t ns);
};

#endif /* BENCH_WORKLOAD_H */
