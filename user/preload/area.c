// SPDX-License-Identifier: GPL-2.0
/* The library's own memory: the lower half of the range that the module skips. */
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "preload/inside.h"
#include "preload/sandbox.h"
#include "uapi/wset_hints.h"

#define FIRST (WSET_RUNTIME_AREA + PAGE_BYTES)
#define SPAN (WSET_RUNTIME_AREA_SIZE / 2 - PAGE_BYTES)
/* Once the cursor has gone round, it may run into what is still mapped. */
#define TRIES 64

static atomic_ulong cursor;

static void *map_at(unsigned long address, size_t size, int fd)
{
	int flags = fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED;
	long mapped = own_syscall(
		SYS_mmap, address, size, PROT_READ | PROT_WRITE,
		flags | MAP_NORESERVE | (address ? MAP_FIXED_NOREPLACE : 0), fd,
		0L);

	if (mapped == -1)
		return NULL;
	own_syscall(SYS_madvise, mapped, size, MADV_DONTDUMP);
	return (void *)mapped;
}

bool area_holds(const void *memory)
{
	return (unsigned long)memory - FIRST < SPAN;
}

void *area_map(size_t size, int fd)
{
	void *memory = NULL;

	size = whole_pages(size);
	for (int i = 0; i < TRIES && !memory; i++) {
		unsigned long used = atomic_fetch_add(&cursor, size);

		/* This page tells the module that the area is in use. */
		if (!used)
			map_at(WSET_RUNTIME_AREA, PAGE_BYTES, -1);
		if (used % SPAN + size <= SPAN)
			memory = map_at(FIRST + used % SPAN, size, fd);
	}
	/* A sanitizer may own the range. */
	return memory ? memory : map_at(0, size, fd);
}

void area_unmap(void *memory, size_t size)
{
	own_syscall(SYS_munmap, (long)memory, size);
}
