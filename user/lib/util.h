/* SPDX-License-Identifier: GPL-2.0 */
#ifndef WSET_LIB_UTIL_H
#define WSET_LIB_UTIL_H

#ifndef ARRAY_SIZE
#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#endif

/* What a function that sorts returns. */
#define WSET_ORDER(a, b) (((a) > (b)) - ((a) < (b)))

#define NSEC_PER_USEC 1000ULL
#define NSEC_PER_MSEC 1000000ULL
#define NSEC_PER_SEC 1000000000ULL
#define PPM_PER_PERCENT 10000.0

#endif /* WSET_LIB_UTIL_H */
