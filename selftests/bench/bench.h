/* SPDX-License-Identifier: GPL-2.0 */
/* The benchmark's settings, and its sections. */
#ifndef BENCH_H
#define BENCH_H

#include "common/common.h"
#include "lib/util.h"

#define MAX_REPEATS 64

extern struct settings {
	unsigned int repeats;
	unsigned int stretch; /* multiplies every timed phase */
	unsigned int shrink; /* divides the large sizes, for a quick try */
	const char *workload; /* the only one to compare on, or NULL */
} settings;

/* Sleeps, and ends the benchmark in good order after Ctrl-C. */
void bench_sleep(uint64_t ns);

void section_sparse(void);
void section_damon(void);
void section_delay(void);
void section_dense(void);
void section_sampling(void);
void section_idle(void);
void section_forks(void);
void section_outside(void);
void section_spawns(void);
void section_exits(void);
void section_nested(void);
void section_compare(void);
void section_reads(void);

#endif /* BENCH_H */
