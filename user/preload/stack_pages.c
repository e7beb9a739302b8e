// SPDX-License-Identifier: GPL-2.0
#include "preload/stack_pages.h"

#include <errno.h>
#include <linux/futex.h>
#include <stdatomic.h>
#include <sys/auxv.h>
#include <sys/syscall.h>

#include "preload/sandbox.h"

/* The kernel maps nothing else this near to the first stack. */
#define FIRST_STACK_BYTES (128UL << 20)
/* The usual size. A smaller one's neighbour is taken for a part of it. */
#define THREAD_STACK_BYTES (8UL << 20)
#define KNOWN_PAGES 4096

static void *first_thread;
static uintptr_t first_top;
/* Hashes of a page and of @generation. */
static _Atomic uint64_t *known;
static _Atomic uint64_t generation;

bool stack_pages_start(void)
{
	first_thread = __builtin_thread_pointer();
	first_top = getauxval(AT_RANDOM);
	known = area_map(KNOWN_PAGES * sizeof(*known), -1);
	return known;
}

/* glibc puts a thread's descriptor at the top of its stack. */
struct extent stack_pages_above(const void *frame)
{
	struct extent pages = page_around((uintptr_t)frame);
	void *thread = __builtin_thread_pointer();
	bool is_first = thread == first_thread;
	uintptr_t top = is_first ? first_top : (uintptr_t)thread;

	if (top - (uintptr_t)frame <
	    (is_first ? FIRST_STACK_BYTES : THREAD_STACK_BYTES))
		pages.end = page_around(top).end;
	return pages;
}

/* The kernel compares the word there, and then moves no waiter. */
bool page_is_readable(uintptr_t address)
{
	long word = (long)(address - address % sizeof(uint32_t));

	return !own_syscall(SYS_futex, word, FUTEX_CMP_REQUEUE_PRIVATE, 0, 0,
			    word, 0) ||
	       errno == EAGAIN;
}

bool stack_page_is_readable(uintptr_t address)
{
	uint64_t hash = mix(mix(1, generation), address / PAGE_BYTES);
	_Atomic uint64_t *slot = &known[hash % KNOWN_PAGES];

	if (*slot == hash)
		return true;
	if (!page_is_readable(address))
		return false;
	*slot = hash;
	return true;
}

void stack_pages_forget(void)
{
	generation++;
}
