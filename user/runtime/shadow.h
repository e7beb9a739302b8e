/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Setting up a shadow and its header, for the runtime and the Valgrind tool.
 * Neither has a C library to call at that point, so system calls are raw.
 */
#ifndef WSET_RUNTIME_SHADOW_H
#define WSET_RUNTIME_SHADOW_H

#include <linux/futex.h>
#include <linux/mman.h>
#include <linux/time_types.h>
#include <stdbool.h>

#include "../channel/raw_syscall.h"
#include "uapi/wset_hints.h"

#define SHADOW_PAGE_SIZE 4096UL

/* The first address that has no hint. */
#define SHADOW_REACH (WSET_HINTS_SHADOW_SIZE << WSET_HINTS_LINE_SHIFT)

/*
 * Valgrind leaves no room for a whole shadow at WSET_HINTS_SHADOW. A rebuilt
 * program maps a decoy there for its stores to land in, large enough for the
 * 128 GiB that Valgrind hands out, and the tool ignores it.
 */
#define SHADOW_DECOY_SIZE (1UL << (37 - WSET_HINTS_LINE_SHIFT))

/* A futex wait compares a word without faulting where nothing is readable. */
static inline bool word_is_at(unsigned long address, __u32 word)
{
	struct __kernel_timespec no_wait = { 0 };
	long result;

	do {
		result = raw_syscall(__NR_futex, address, FUTEX_WAIT_PRIVATE,
				     word, (unsigned long)&no_wait);
	} while (result == -EINTR);
	return result == -ETIMEDOUT;
}

/* Map sparse memory at @address, or anywhere if that is 0. */
static inline long shadow_reserve(unsigned long address, unsigned long size)
{
	long mapped = raw_syscall(__NR_mmap, address, size,
				  PROT_READ | PROT_WRITE,
				  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE);

	if (mapped < 0)
		return mapped;
	if (address && (unsigned long)mapped != address) {
		raw_syscall(__NR_munmap, mapped, size, 0, 0);
		return -EEXIST;
	}
	/* This fails only in a kernel that has no huge pages to avoid. */
	raw_syscall(__NR_madvise, mapped, size, MADV_NOHUGEPAGE, 0);
	raw_syscall(__NR_madvise, mapped, size, MADV_DONTDUMP, 0);
	return mapped;
}

/* Let the module write to this part of a shadow. */
static inline long shadow_offer(unsigned long address, unsigned long size)
{
	return raw_syscall(__NR_madvise, address, size, MADV_WIPEONFORK, 0);
}

/* Hand an offered shadow to the module, through the reserved header. */
static inline void shadow_publish(unsigned long shadow,
				  enum wset_producer producer, __u32 flags)
{
	struct wset_hints_header *header = (void *)WSET_HINTS_HEADER;

	header->version = WSET_HINTS_VERSION;
	header->flags = flags;
	header->shadow = shadow;
	header->shadow_size = WSET_HINTS_SHADOW_SIZE;
	header->producer = producer;
	__atomic_store_n(&header->magic, WSET_HINTS_MAGIC, __ATOMIC_RELEASE);
}

/*
 * The module takes a page's hints only after an access to it. Hints that come
 * after a long access may have missed their tick, so read each page once more.
 */
static inline void shadow_revisit(unsigned long address, unsigned long size)
{
	unsigned long end = address + size;

	for (; address < end; address = (address | (SHADOW_PAGE_SIZE - 1)) + 1)
		(void)*(const volatile char *)address;
}

#endif /* WSET_RUNTIME_SHADOW_H */
