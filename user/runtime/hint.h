/* SPDX-License-Identifier: GPL-2.0 */
/* Hinting ranges, for wset_touch() and the wrappers of the C library. */
#ifndef WSET_RUNTIME_HINT_H
#define WSET_RUNTIME_HINT_H

#include <stddef.h>
#include <string.h>

#include "shadow.h"

/*
 * In the code that it compiles, the plugin makes NAME mean wset_hinted_NAME. Its
 * Makefile collects those names from wrap_*.c. This gives a wrapper a second
 * name, where the C library has two for one function.
 */
#define SAME_AS(name) __attribute__((alias("wset_hinted_" #name)))

static inline size_t smaller(size_t a, size_t b)
{
	return a < b ? a : b;
}

/* Not by memset, whose calls `record --sizes` would take for the program's. */
static inline void hint_fill(unsigned char *at, unsigned char *end)
{
	typedef char chunk_t
		__attribute__((vector_size(16), aligned(1), may_alias));
	const chunk_t ones = (chunk_t){ 0 } + 1;

	for (; at + sizeof(ones) <= end; at += sizeof(ones))
		*(chunk_t *)at = ones;
	while (at < end)
		*at++ = 1;
}

/* Hint a range that is about to be accessed. */
static inline void hint(const void *address, size_t size)
{
	unsigned char *shadow = (unsigned char *)WSET_HINTS_SHADOW;
	unsigned long first = (unsigned long)address >> WSET_HINTS_LINE_SHIFT;
	unsigned long last = ((unsigned long)address + size - 1) >>
			     WSET_HINTS_LINE_SHIFT;

	if (!size)
		return;
	shadow[first] = 1;
	shadow[last] = 1;
	if (last - first > 1)
		hint_fill(shadow + first, shadow + last);
}

/* Hint a range whose size was known only once it had been accessed. */
static inline void hint_late(const void *address, size_t size)
{
	hint(address, size);
	if (size > SHADOW_PAGE_SIZE)
		shadow_revisit((unsigned long)address, size);
}

/* Hint a string with its terminator, and return its length. */
static inline size_t hint_string(const char *string)
{
	size_t length = strlen(string);

	hint_late(string, length + 1);
	return length;
}

/* Hint a search from @start that stopped at the byte @found. */
static inline void hint_through(const void *start, const void *found)
{
	hint_late(start, (const char *)found - (const char *)start + 1);
}

#endif /* WSET_RUNTIME_HINT_H */
