/* SPDX-License-Identifier: GPL-2.0 */
/* Which values share a count in a profile of sizes. */
#ifndef WSET_CHANNEL_SIZE_RANGES_H
#define WSET_CHANNEL_SIZE_RANGES_H

#include <stdint.h>

/* No valid @large is this low. */
#define SIZE_NO_LARGE INT64_MIN

struct size_ranges {
	int64_t first, last; /* the precise range, inclusive */
	int64_t large;
};

/* These numbers are in files, and never change. */
enum size_call {
	SIZE_VALUE,
	SIZE_MEMCPY,
	SIZE_MEMMOVE,
	SIZE_MEMSET,
	SIZE_MALLOC,
	SIZE_CALLOC,
	SIZE_REALLOC,
	SIZE_MEMALIGN,
	SIZE_NEW,
	SIZE_CALLS
};

/* The key that @value is counted under. */
static inline int64_t size_key(const struct size_ranges *ranges, int64_t value)
{
	if (value >= ranges->first && value <= ranges->last)
		return value;
	if (ranges->large != SIZE_NO_LARGE && value >= ranges->large)
		return ranges->large;
	return ranges->last + 1;
}

#endif /* WSET_CHANNEL_SIZE_RANGES_H */
