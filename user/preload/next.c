// SPDX-License-Identifier: GPL-2.0
#include "preload/next.h"

#include "preload/events.h"

static void *no_memory(size_t count, size_t size)
{
	(void)count;
	(void)size;
	return NULL;
}

/* The dlsym() of an old glibc asks for memory, and can do without. */
static struct next functions = { .calloc = no_memory };
static atomic_bool found;

#define FIND(name) (functions.name = dlsym(RTLD_NEXT, #name))

/*
 * No thread can be made without an allocation, so there is but one the first
 * time. A dlsym() that fails may allocate, so the allocator comes first.
 */
const struct next *next(void)
{
	if (!found) {
		found = true;
		FIND(malloc);
		FIND(calloc);
		FIND(realloc);
		FIND(free);
		FIND(posix_memalign);
		FIND(aligned_alloc);
		FIND(memalign);
		FIND(valloc);
		FIND(pvalloc);
		FIND(mmap);
		FIND(munmap);
		FIND(mremap);
		FIND(dlopen);
		FIND(dlmopen);
		FIND(dlclose);
		FIND(prctl);
		FIND(syscall);
		functions.allocator = extent_around(functions.malloc);
	}
	return &functions;
}

void *request_end(bool own, void *memory, size_t size, const void *caller)
{
	if (!own)
		return memory;
	inside.allocator = false;
	if (memory)
		event_take(RING_ALLOC, memory, size, caller);
	return memory;
}
