// SPDX-License-Identifier: GPL-2.0
#include "hint.h"
#include "wset.h"

void wset_touch(const volatile void *address, size_t size)
{
	unsigned long start = (unsigned long)address;

	/* No mapping is that large or that high, and the shadow ends there. */
	if (start < SHADOW_REACH && size <= SHADOW_REACH - start)
		hint((const void *)start, size);
}
