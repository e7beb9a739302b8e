/* SPDX-License-Identifier: GPL-2.0 */
#ifndef WSET_LIB_CLOCK_H
#define WSET_LIB_CLOCK_H

#include <stdint.h>
#include <time.h>

#include "lib/util.h"

static inline uint64_t wset_read_clock(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

#endif /* WSET_LIB_CLOCK_H */
