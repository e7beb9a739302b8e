/* SPDX-License-Identifier: GPL-2.0 */
/* libunwind, made safe to call from inside any program's allocator. */
#ifndef WSET_PRELOAD_UNWINDER_H
#define WSET_PRELOAD_UNWINDER_H

#include <stdbool.h>

#include "lib/heap/ring.h"

/* Room for the library's own frames, and for one more to show a cut. */
#define SPARE_FRAMES 8

struct backtrace {
	void **frames; /* return addresses in @buffer, innermost first */
	unsigned int depth;
	bool cut; /* see also unwinder_is_root() */
	void *buffer[RING_STACK_DEPTH + SPARE_FRAMES];
};

/* Once, before the others. Returns false if there is no memory. */
bool unwinder_start(void);

/* The stack from @caller outwards; or @caller alone, if more is not safe. */
void unwinder_take(struct backtrace *trace, const void *caller);

/* Whether a stack that ends with this frame has lost none. */
bool unwinder_is_root(const void *frame);
bool unwinder_holds(const void *code);

/* Around a fork, which must not copy a lock that an unwinding thread holds. */
void unwinder_pause(void);
void unwinder_resume(void);

/* While there are more doubts than trusts, nothing cached is believed. */
void unwinder_doubt(void);
void unwinder_trust(void);

#endif /* WSET_PRELOAD_UNWINDER_H */
