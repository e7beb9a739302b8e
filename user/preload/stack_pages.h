/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which pages a stack may be read in. No unwind table says where a stack ends that
 * was switched to by hand.
 */
#ifndef WSET_PRELOAD_STACK_PAGES_H
#define WSET_PRELOAD_STACK_PAGES_H

#include "preload/inside.h"

/* On the program's first thread. */
bool stack_pages_start(void);

/* From @frame, which is in use, as far up as is known to be readable. */
struct extent stack_pages_above(const void *frame);

/* Asks the kernel, and so says no under a seccomp filter. */
bool page_is_readable(uintptr_t address);
/* The same, but it remembers a yes. Not for an address that may be wild. */
bool stack_page_is_readable(uintptr_t address);
/* Some may have been unmapped. */
void stack_pages_forget(void);

static inline struct extent page_around(uintptr_t address)
{
	uintptr_t start = address - address % PAGE_BYTES;

	return (struct extent){ start, start + PAGE_BYTES };
}

#endif /* WSET_PRELOAD_STACK_PAGES_H */
