/* SPDX-License-Identifier: GPL-2.0 */
/* What the parts of the preloaded library share. */
#ifndef WSET_PRELOAD_PRELOAD_H
#define WSET_PRELOAD_PRELOAD_H

#include <stdbool.h>
#include <stddef.h>

/* Everything else is hidden. */
#define EXPORT __attribute__((visibility("default")))

#define CALLER __builtin_return_address(0)

/* Where the library is loaded. */
extern const char own_header[] __asm__("__ehdr_start")
	__attribute__((visibility("hidden")));

enum allocator_call {
	CALL_MALLOC,
	CALL_CALLOC,
	CALL_REALLOC,
	CALL_MEMALIGN, /* and the others that take an alignment */
	CALL_NEW,
};

/* Runs once for each request of the program's, before the allocator does. */
void sizes_allocation(enum allocator_call call, size_t size,
		      const void *caller);

/* Whether it is glibc 2.35 or later. If not, the wrappers only pass calls on. */
bool libc_is_fit(void);

/* Whether this thread is in the allocator, or busy taking a stack. */
bool preload_is_busy(void);

/*
 * Maps memory that the module leaves out of the figures: private if @fd is -1,
 * else shared. Returns NULL on failure. Safe in a signal handler.
 */
void *area_map(size_t size, int fd);
void area_unmap(void *memory, size_t size);

#endif /* WSET_PRELOAD_PRELOAD_H */
