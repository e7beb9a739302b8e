// SPDX-License-Identifier: GPL-2.0
/* Stands in for kmod/quota.c and kmod/resched.c. */

#include <stdlib.h>
#include <string.h>
#include <uapi/wset_netlink.h>

#include "fake_kernel.h"
#include "quota.h"
#include "count/resched.h"

size_t fake_memory_bytes;
size_t fake_memory_limit = SIZE_MAX;

void *wset_quota_alloc_series(struct wset_account *account, size_t bytes,
			      bool first)
{
	(void)account;
	(void)first;
	if (fake_memory_bytes + bytes > fake_memory_limit)
		return NULL;
	fake_memory_bytes += bytes;
	return malloc(bytes);
}

void wset_quota_free_series(struct wset_account *account, void *series,
			    size_t bytes)
{
	(void)account;
	fake_memory_bytes -= bytes;
	free(series);
}

void *wset_pool_alloc(struct wset_pool *pool, size_t bytes)
{
	void *memory = wset_quota_alloc_series(pool->account, bytes, false);

	pool->flags |= memory ? 0 : WSET_SAMPLE_LIMITED;
	return memory ? memset(memory, 0, bytes) : NULL;
}

void wset_pool_free(struct wset_pool *pool, void *memory, size_t bytes)
{
	if (memory)
		wset_quota_free_series(pool->account, memory, bytes);
}

void wset_cond_resched(struct wset_slice *slice)
{
	(void)slice;
}
