// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "../channel/caller.h"
#include "wset.h"

/* After finding no recorder, calls cost only a look at the clock for so long. */
#define RETRY_MS 20

static long retry_at_ms;

static long coarse_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static unsigned int announced_socket(void)
{
	union channel_key key;

	return channel_read_key(&key, secure_getenv(CHANNEL_VARIABLE),
				CHANNEL_TICKS) ?
		       key.socket :
		       0;
}

void wset_tick(void)
{
	if (coarse_ms() < __atomic_load_n(&retry_at_ms, __ATOMIC_RELAXED))
		return;
	/* record -p listens under the PID of this process, or of its master. */
	if (!channel_tick(announced_socket()) && !channel_tick(getpid()) &&
	    !channel_tick(getppid()))
		__atomic_store_n(&retry_at_ms, coarse_ms() + RETRY_MS,
				 __ATOMIC_RELAXED);
}
