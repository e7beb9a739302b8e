/* SPDX-License-Identifier: GPL-2.0 */
/* Work that is mostly forks, execs and exits, done in a cgroup of its own. */
#ifndef BENCH_JOB_H
#define BENCH_JOB_H

#include "bench.h"
#include "harden/support/cgroup.h"

enum job {
	JOB_FORKS,
	JOB_SHELL,
	JOB_MAKE,
	JOBS
};

/* The process that starts the jobs. It lasts until undo_all(). */
struct runner {
	struct puppet puppet;
	struct cgroup group;
};

void runner_start(struct runner *runner);

const char *job_name(enum job job);
/* How many children it makes, beside a shell or make itself. */
unsigned int job_children(enum job job);
/* Returns the milliseconds that it took. */
double job_run(struct runner *runner, enum job job);

#endif /* BENCH_JOB_H */
