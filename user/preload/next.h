/* SPDX-License-Identifier: GPL-2.0 */
/* The functions that the wrappers stand in front of: libc's, or jemalloc's. */
#ifndef WSET_PRELOAD_NEXT_H
#define WSET_PRELOAD_NEXT_H

#include <dlfcn.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "preload/inside.h"

#define NEXT_FUNCTIONS(X) \
	X(malloc)         \
	X(calloc)         \
	X(realloc)        \
	X(free)           \
	X(posix_memalign) \
	X(aligned_alloc)  \
	X(memalign)       \
	X(valloc)         \
	X(pvalloc)        \
	X(mmap)           \
	X(munmap)         \
	X(mremap)         \
	X(dlclose)

#define NEXT_MEMBER(name) typeof(name) *name;

struct next {
	NEXT_FUNCTIONS(NEXT_MEMBER)
	struct extent allocator; /* the object that has malloc */
};

const struct next *next(void);

/* Returns whether the request is the program's, not the allocator's own. */
static inline bool request_begin(enum allocator_call call, size_t size,
				 const void *caller)
{
	if (inside.allocator)
		return false;
	sizes_allocation(call, size, caller);
	inside.allocator = true;
	return true;
}

/* Takes what request_begin() returned, and returns @memory. */
void *request_end(bool own, void *memory, size_t size, const void *caller);

#endif /* WSET_PRELOAD_NEXT_H */
