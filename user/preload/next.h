/* SPDX-License-Identifier: GPL-2.0 */
/* The functions that the wrappers stand in front of: libc's, or jemalloc's. */
#ifndef WSET_PRELOAD_NEXT_H
#define WSET_PRELOAD_NEXT_H

#include <dlfcn.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "preload/inside.h"

struct next {
	typeof(&malloc) malloc;
	typeof(&calloc) calloc;
	typeof(&realloc) realloc;
	typeof(&free) free;
	typeof(&posix_memalign) posix_memalign;
	typeof(&aligned_alloc) aligned_alloc;
	typeof(&memalign) memalign;
	typeof(&valloc) valloc;
	typeof(&pvalloc) pvalloc;
	typeof(&mmap) mmap;
	typeof(&munmap) munmap;
	typeof(&mremap) mremap;
	typeof(&dlopen) dlopen;
	typeof(&dlmopen) dlmopen;
	typeof(&dlclose) dlclose;
	typeof(&prctl) prctl;
	typeof(&syscall) syscall;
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
