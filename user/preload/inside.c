// SPDX-License-Identifier: GPL-2.0
#include "preload/inside.h"

#include <dlfcn.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "lib/util.h"

#define NAP_NS (100 * NSEC_PER_USEC)

__thread volatile struct inside inside;

bool preload_is_busy(void)
{
	return inside.allocator || inside.unwinder || inside.starting ||
	       inside.rings;
}

struct extent extent_around(const void *address)
{
	struct dl_find_object found;

	if (_dl_find_object((void *)address, &found))
		return (struct extent){ 0 };
	return (struct extent){ (uintptr_t)found.dlfo_map_start,
				(uintptr_t)found.dlfo_map_end };
}

uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

void nap(void)
{
	const struct timespec moment = { .tv_nsec = NAP_NS };

	syscall(SYS_nanosleep, &moment, NULL);
}
