// SPDX-License-Identifier: GPL-2.0
/* The malloc family. */
#include "preload/events.h"
#include "preload/next.h"
#include "preload/unloading.h"

static size_t product_or_max(size_t count, size_t size)
{
	size_t product;

	return __builtin_mul_overflow(count, size, &product) ? SIZE_MAX :
							       product;
}

EXPORT void *malloc(size_t size)
{
	bool own = request_begin(CALL_MALLOC, size, CALLER);

	return request_end(own, next()->malloc(size), size, CALLER);
}

EXPORT void *calloc(size_t count, size_t size)
{
	size_t total = product_or_max(count, size);
	bool own = request_begin(CALL_CALLOC, total, CALLER);

	return request_end(own, next()->calloc(count, size), total, CALLER);
}

static void *resize(void *old, size_t size, const void *caller)
{
	bool own = request_begin(CALL_REALLOC, size, caller);
	struct release release = { 0 };
	void *memory;

	if (old)
		release = event_release_begin();
	memory = next()->realloc(old, size);
	event_release_end(release, memory || !size ? RING_FREE : RING_SKIP, old,
			  0);
	return request_end(own, memory, size, caller);
}

EXPORT void *realloc(void *old, size_t size)
{
	return resize(old, size, CALLER);
}

EXPORT void *reallocarray(void *old, size_t count, size_t size)
{
	return resize(old, product_or_max(count, size), CALLER);
}

EXPORT void free(void *memory)
{
	unloading_note_free(memory, CALLER);
	if (memory && memory != inside.freed && !inside.starting)
		event_free(memory);
	next()->free(memory);
}

/* C23's. The allocator may be too old to have them, and the sizes are hints. */
EXPORT void free_sized(void *memory, size_t size)
{
	(void)size;
	free(memory);
}

EXPORT void free_aligned_sized(void *memory, size_t alignment, size_t size)
{
	(void)alignment;
	free_sized(memory, size);
}

EXPORT int posix_memalign(void **memory, size_t alignment, size_t size)
{
	bool own = request_begin(CALL_MEMALIGN, size, CALLER);
	int err = next()->posix_memalign(memory, alignment, size);

	request_end(own, err ? NULL : *memory, size, CALLER);
	return err;
}

EXPORT void *aligned_alloc(size_t alignment, size_t size)
{
	bool own = request_begin(CALL_MEMALIGN, size, CALLER);

	return request_end(own, next()->aligned_alloc(alignment, size), size,
			   CALLER);
}

EXPORT void *memalign(size_t alignment, size_t size)
{
	bool own = request_begin(CALL_MEMALIGN, size, CALLER);

	return request_end(own, next()->memalign(alignment, size), size,
			   CALLER);
}

EXPORT void *valloc(size_t size)
{
	bool own = request_begin(CALL_MEMALIGN, size, CALLER);

	return request_end(own, next()->valloc(size), size, CALLER);
}

EXPORT void *pvalloc(size_t size)
{
	bool own = request_begin(CALL_MEMALIGN, size, CALLER);

	return request_end(own, next()->pvalloc(size), whole_pages(size),
			   CALLER);
}
