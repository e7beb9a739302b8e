/* SPDX-License-Identifier: GPL-2.0 */
/* Repeated measurements of one quantity. */
#ifndef BENCH_SPREAD_H
#define BENCH_SPREAD_H

#include <stddef.h>

#define SPREAD_MAX 256

/* Kept sorted. Values past SPREAD_MAX are left out. */
struct spread {
	double values[SPREAD_MAX];
	size_t count;
};

struct spread_text {
	char text[64];
};

void spread_add(struct spread *spread, double value);

/* Each is NAN if there is no value. */
double spread_median(const struct spread *spread);
double spread_least(const struct spread *spread);
double spread_most(const struct spread *spread);

/* "median (least..most)", or "-". */
struct spread_text spread_format(const struct spread *spread, int decimals);

#endif /* BENCH_SPREAD_H */
