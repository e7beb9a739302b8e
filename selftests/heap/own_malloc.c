// SPDX-License-Identifier: GPL-2.0
/* Linked into a program, whose calls then pass any preloaded library by. */
#include <stddef.h>

void *__libc_malloc(size_t size);

void *malloc(size_t size)
{
	return __libc_malloc(size);
}
