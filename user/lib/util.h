/* SPDX-License-Identifier: GPL-2.0 */
#ifndef WSET_LIB_UTIL_H
#define WSET_LIB_UTIL_H

#include <stdint.h>

#ifndef ARRAY_SIZE
#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#endif

/* What a function that sorts returns. */
#define WSET_ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static inline uint64_t wset_excess(uint64_t value, uint64_t over)
{
	return value > over ? value - over : 0;
}

#define NSEC_PER_USEC 1000ULL
#define NSEC_PER_MSEC 1000000ULL
#define NSEC_PER_SEC 1000000000ULL
#define PPM_PER_PERCENT 10000.0

#endif /* WSET_LIB_UTIL_H */
