/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The CPU time of any monitor, by the scheduler's account: that of all kernel
 * threads, and of this process. Callers subtract a run without a monitor.
 * Interrupts are charged to whatever they interrupt, so those that hit the
 * target show in its slowdown, and those on an idle CPU show nowhere.
 */
#ifndef BENCH_CPU_H
#define BENCH_CPU_H

#include <stdint.h>

/* Sleeps for @ns, and returns the milliseconds of CPU time per second. */
double cpu_watch(uint64_t ns);

#endif /* BENCH_CPU_H */
