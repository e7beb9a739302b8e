/* SPDX-License-Identifier: GPL-2.0 */
/* The module's sample, apart from its headers, whose names clash with ours. */
#ifndef SELFTESTS_CURVE_WATCHED_H
#define SELFTESTS_CURVE_WATCHED_H

#include <stdint.h>

/* Leaves in the @bitmap of range number @index only the sample at @shift. */
void keep_watched(uint64_t *bitmap, uint64_t seed, uint64_t index,
		  unsigned int shift);

#endif /* SELFTESTS_CURVE_WATCHED_H */
