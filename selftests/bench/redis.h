/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A Redis server of our own on the loopback, kept busy by redis-benchmark. No
 * loop of ours can run inside it, so its delay is that of a PING.
 */
#ifndef BENCH_REDIS_H
#define BENCH_REDIS_H

#include "bench.h"
#include "workload.h"

struct redis {
	struct workload workload;
	pid_t load;
	int socket;
};

void redis_start(struct redis *redis, enum thp thp);
void redis_stop(struct redis *redis);

#endif /* BENCH_REDIS_H */
