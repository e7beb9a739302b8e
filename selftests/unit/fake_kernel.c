// SPDX-License-Identifier: GPL-2.0
/* Stands in for kmod/memory.c and kmod/pace.c. */

#include <stdlib.h>

#include "fake_kernel.h"
#include "memory.h"
#include "pace.h"

size_t fake_memory_bytes;
size_t fake_memory_limit = SIZE_MAX;

void *wset_memory_alloc_series(struct wset_account *account, size_t bytes,
			       bool first)
{
	(void)account;
	(void)first;
	if (fake_memory_bytes + bytes > fake_memory_limit)
		return NULL;
	fake_memory_bytes += bytes;
	return malloc(bytes);
}

void wset_memory_free_series(struct wset_account *account, void *series,
			     size_t bytes)
{
	(void)account;
	fake_memory_bytes -= bytes;
	free(series);
}

void wset_pace_breathe(struct wset_pace *pace)
{
	(void)pace;
}
