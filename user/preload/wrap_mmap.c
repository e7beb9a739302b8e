// SPDX-License-Identifier: GPL-2.0
/* mmap and its kin. What the allocator maps is seen as it is handed out. */
#include <stdarg.h>

#include "preload/events.h"
#include "preload/next.h"
#include "preload/stack_pages.h"

static bool is_programs(const void *memory, const void *caller)
{
	return !extent_holds(&next()->allocator, caller) && !area_holds(memory);
}

EXPORT void *mmap(void *address, size_t size, int protection, int flags, int fd,
		  off_t offset)
{
	void *memory =
		next()->mmap(address, size, protection, flags, fd, offset);

	if (memory != MAP_FAILED && is_programs(memory, CALLER))
		event_take(RING_MAP, memory, whole_pages(size), CALLER);
	return memory;
}

EXPORT void *mmap64(void *address, size_t size, int protection, int flags,
		    int fd, off64_t offset) __attribute__((alias("mmap")));

EXPORT int munmap(void *memory, size_t size)
{
	struct release release = { 0 };
	int result;

	if (is_programs(memory, CALLER))
		release = event_release_begin();
	result = next()->munmap(memory, size);
	stack_pages_forget();
	event_release_end(release, result ? RING_SKIP : RING_UNMAP, memory,
			  whole_pages(size));
	return result;
}

EXPORT void *mremap(void *old, size_t old_size, size_t size, int flags, ...)
{
	bool logged = is_programs(old, CALLER);
	struct release release = { 0 };
	void *wanted = NULL, *memory;
	va_list rest;

	va_start(rest, flags);
	if (flags & (MREMAP_FIXED | MREMAP_DONTUNMAP))
		wanted = va_arg(rest, void *);
	va_end(rest);
	if (logged && !(flags & MREMAP_DONTUNMAP))
		release = event_release_begin();
	memory = next()->mremap(old, old_size, size, flags, wanted);
	event_release_end(release,
			  memory == MAP_FAILED ? RING_SKIP : RING_UNMAP, old,
			  whole_pages(old_size));
	if (logged && memory != MAP_FAILED)
		event_take(RING_MAP, memory, whole_pages(size), CALLER);
	return memory;
}
