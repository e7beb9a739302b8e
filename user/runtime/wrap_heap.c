// SPDX-License-Identifier: GPL-2.0
/* What the allocator clears and copies on the program's behalf. */
#include <malloc.h>
#include <stdbool.h>
#include <stdlib.h>

#include "hint.h"

/*
 * From this size glibc may map a block afresh, and then it neither clears nor
 * copies. Such blocks get no hints: false ones would count when a page is used.
 */
#define MAPPED_SIZE (128UL << 10)

void *libc_realloc(void *block, size_t size) __asm__("__libc_realloc")
	__attribute__((weak));

void *wset_hinted_calloc(size_t count, size_t size)
{
	void *block = calloc(count, size);

	if (block && count * size < MAPPED_SIZE)
		hint(block, count * size);
	return block;
}

void *wset_hinted_realloc(void *block, size_t size)
{
	/* Another allocator need not have malloc_usable_size(). */
	bool is_glibc = realloc == libc_realloc;
	size_t held = is_glibc ? malloc_usable_size(block) : 0;
	volatile unsigned long old = (unsigned long)block;
	void *moved = realloc(block, size);

	if (moved && (unsigned long)moved != old && held < MAPPED_SIZE) {
		hint((void *)old, smaller(held, size));
		hint(moved, smaller(held, size));
	}
	return moved;
}
