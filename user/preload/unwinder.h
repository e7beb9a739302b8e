/* SPDX-License-Identifier: GPL-2.0 */
/* Walks the calling thread's stack. It takes no lock, so it is safe anywhere. */
#ifndef WSET_PRELOAD_UNWINDER_H
#define WSET_PRELOAD_UNWINDER_H

#include <stdbool.h>

#include "channel/ring.h"

/* Laid out as a RING_STACK, so that the program's stack holds no second copy. */
struct backtrace {
	uint64_t key;
	uint64_t cut;
	uint64_t frames[RING_STACK_DEPTH]; /* return addresses, innermost first */
};

/* Once, before the other. Returns false if there is no memory. */
bool unwinder_start(void);

/* The stack from @caller outwards. Returns its depth. */
unsigned int unwinder_take(struct backtrace *trace, const void *caller);

#endif /* WSET_PRELOAD_UNWINDER_H */
