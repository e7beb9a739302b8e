// SPDX-License-Identifier: GPL-2.0
#include "preload/inside.h"

#include <dlfcn.h>
#include <sys/syscall.h>
#include <time.h>

#include "lib/util.h"
#include "preload/sandbox.h"

#define NAP_NS (100 * NSEC_PER_USEC)

__thread volatile struct inside inside;

bool preload_is_busy(void)
{
	return inside.allocator || inside.starting || inside.rings;
}

/* The Makefile makes every reference weak, so that any libc loads the library. */
#pragma weak _dl_find_object

bool libc_is_fit(void)
{
	return _dl_find_object;
}

struct extent extent_around(const void *address)
{
	struct dl_find_object found;

	if (!libc_is_fit() || _dl_find_object((void *)address, &found))
		return (struct extent){ 0 };
	return (struct extent){ (uintptr_t)found.dlfo_map_start,
				(uintptr_t)found.dlfo_map_end };
}

uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(sandbox_allows_fine_clock() ? CLOCK_MONOTONIC :
						    CLOCK_MONOTONIC_COARSE,
		      &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

void nap(void)
{
	const struct timespec moment = { .tv_nsec = NAP_NS };

	if (own_syscall(SYS_nanosleep, (long)&moment))
		__builtin_ia32_pause();
}
