// SPDX-License-Identifier: GPL-2.0
#include "cpu.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "bench.h"

#define KERNEL_THREADS "/proc/2/task/2/children"
#define MAX_THREADS 16384

struct census {
	size_t count;
	struct {
		long pid;
		uint64_t run_ns, read_ns;
	} threads[MAX_THREADS];
};

static void take_census(struct census *census)
{
	static char pids[8 * MAX_THREADS];
	char *rest = pids;
	long pid;

	if (!file_read(KERNEL_THREADS, pids, sizeof(pids)) || !pids[0])
		fatal("cannot list the kernel's threads in " KERNEL_THREADS);
	census->count = 0;
	while (census->count < MAX_THREADS && (pid = strtol(rest, &rest, 10))) {
		char path[64], text[128];

		snprintf(path, sizeof(path), "/proc/%ld/schedstat", pid);
		if (!file_read(path, text, sizeof(text)))
			continue;
		census->threads[census->count].pid = pid;
		census->threads[census->count].run_ns =
			strtoull(text, NULL, 10);
		census->threads[census->count++].read_ns = monotonic_ns();
	}
}

/* A census takes a while, so each thread has an interval of its own. */
static double share_since(const struct census *before,
			  const struct census *after, size_t i)
{
	uint64_t run_ns = 0, read_ns = before->threads[0].read_ns;

	for (size_t old = 0; old < before->count; old++) {
		if (before->threads[old].pid == after->threads[i].pid) {
			run_ns = before->threads[old].run_ns;
			read_ns = before->threads[old].read_ns;
		}
	}
	return (double)(after->threads[i].run_ns - run_ns) /
	       (double)(after->threads[i].read_ns - read_ns);
}

static uint64_t own_cpu_ns(void)
{
	struct timespec time;

	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
	return time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

double cpu_watch(uint64_t ns)
{
	static struct census before, after;
	uint64_t start_ns, own_ns;
	double share;

	take_census(&before);
	start_ns = monotonic_ns();
	own_ns = own_cpu_ns();
	bench_sleep(ns);
	share = (double)(own_cpu_ns() - own_ns) /
		(double)(monotonic_ns() - start_ns);
	take_census(&after);
	for (size_t i = 0; i < after.count; i++)
		share += share_since(&before, &after, i);
	return 1000 * share;
}
