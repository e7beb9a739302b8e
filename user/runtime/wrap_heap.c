// SPDX-License-Identifier: GPL-2.0
/*
 * What glibc's allocator clears and copies on the program's behalf. What another
 * allocator does is unknown, and false hints would count once a page is used.
 */
#include <malloc.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

#include "hint.h"

/* In the word before a block: it is a mapping of its own. */
#define CHUNK_IS_MAPPED 2

void *libc_calloc(size_t count, size_t size) __asm__("__libc_calloc")
	__attribute__((weak));
void *libc_realloc(void *block, size_t size) __asm__("__libc_realloc")
	__attribute__((weak));

/* Such a block is never cleared, and the kernel moves it without a copy. */
static __attribute__((noipa)) bool is_mapped(const size_t *block)
{
	return block[-1] & CHUNK_IS_MAPPED;
}

void *wset_hinted_calloc(size_t count, size_t size)
{
	char *old_break, *block;
	size_t cleared = count * size;

	if (calloc != libc_calloc)
		return calloc(count, size);
	old_break = sbrk(0);
	block = calloc(count, size);
	if (!block || is_mapped((size_t *)block))
		return block;
	/* Nor is memory cleared that the heap has only now gained. */
	if (block + cleared > old_break && block < (char *)sbrk(0))
		cleared = block < old_break ? old_break - block : 0;
	hint_late(block, cleared);
	return block;
}

void *wset_hinted_realloc(void *block, size_t size)
{
	/* Volatile, as the compiler objects to any use of a freed pointer. */
	void *volatile old = block;
	size_t copied;

	if (realloc != libc_realloc || !block || is_mapped(block))
		return realloc(block, size);
	copied = smaller(malloc_usable_size(block), size);
	block = realloc(block, size);
	if (block && block != old) {
		hint(old, copied);
		hint_late(block, copied);
	}
	return block;
}
