// SPDX-License-Identifier: GPL-2.0
#include "noise.h"

#include <pthread.h>

#include "bench.h"

#define SPIN_NS (300 * MSEC)
#define STALL_NS MSEC

static void *spin(void *stalled_ns)
{
	uint64_t now_ns = monotonic_ns(), end_ns = now_ns + SPIN_NS;

	while (now_ns < end_ns) {
		uint64_t before_ns = now_ns;

		now_ns = monotonic_ns();
		if (now_ns - before_ns > STALL_NS)
			*(uint64_t *)stalled_ns += now_ns - before_ns;
	}
	return NULL;
}

double noise_percent(void)
{
	uint64_t stalled_ns[2] = { 0 };
	pthread_t thread;

	if (pthread_create(&thread, NULL, spin, &stalled_ns[0]))
		fatal("cannot start a thread");
	spin(&stalled_ns[1]);
	pthread_join(thread, NULL);
	return 100.0 * (double)(stalled_ns[0] + stalled_ns[1]) / (2 * SPIN_NS);
}
