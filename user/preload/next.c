// SPDX-License-Identifier: GPL-2.0
#include "preload/next.h"

#include "preload/events.h"

static struct next functions;
static atomic_bool found;

#define FIND(name) (functions.name = dlsym(RTLD_NEXT, #name))

/*
 * No thread can be made without an allocation, so there is but one the first
 * time. A dlsym() that succeeds allocates nothing.
 */
const struct next *next(void)
{
	if (!found) {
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
		FIND(dlclose);
		functions.allocator = extent_around(functions.malloc);
		found = true;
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
