/* SPDX-License-Identifier: GPL-2.0 */
/* What the library knows of where a thread is, and of whose code is where. */
#ifndef WSET_PRELOAD_INSIDE_H
#define WSET_PRELOAD_INSIDE_H

#include <stdint.h>

#include "preload/preload.h"

#define PAGE_BYTES 4096UL

/* A signal handler sees all of this, and leaves it as it was. */
struct inside {
	bool allocator; /* what it calls meanwhile is not the program's doing */
	bool starting;
	unsigned int rings; /* records being written */
	const void *freed; /* logged by operator delete, on its way to free() */
	uint64_t fork_ns; /* not 0 between the handlers of a fork */
};

extern __thread volatile struct inside inside;

/* The addresses of a loaded object. */
struct extent {
	uintptr_t start, end;
};

/* Empty if @address is in no object. */
struct extent extent_around(const void *address);

static inline bool extent_holds(const struct extent *extent,
				const void *address)
{
	return (uintptr_t)address - extent->start < extent->end - extent->start;
}

static inline size_t whole_pages(size_t size)
{
	return (size + PAGE_BYTES - 1) & ~(PAGE_BYTES - 1);
}

bool area_holds(const void *memory);

uint64_t now_ns(void);
/* A moment's sleep that, unlike libc's, is no point of cancellation. */
void nap(void);

/* Adds @word to a running @hash. */
static inline uint64_t mix(uint64_t hash, uint64_t word)
{
	__uint128_t product = (__uint128_t)(hash ^ word) *
			      0x9e3779b97f4a7c15ULL;

	return product ^ product >> 64;
}

#endif /* WSET_PRELOAD_INSIDE_H */
