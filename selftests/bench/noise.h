/* SPDX-License-Identifier: GPL-2.0 */
#ifndef BENCH_NOISE_H
#define BENCH_NOISE_H

/*
 * The percentage of time for which two spinning threads are kept from running.
 * In a guest on a busy host, each TLB flush waits for such a stalled CPU, and
 * the figures then measure the host.
 */
double noise_percent(void);

#endif /* BENCH_NOISE_H */
