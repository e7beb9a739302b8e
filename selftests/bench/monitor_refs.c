// SPDX-License-Identifier: GPL-2.0
/* clear_refs, a pause of wset's default period, smaps_rollup, and over again. */
#include <pthread.h>
#include <stdatomic.h>

#include "monitor.h"
#include "spread.h"

static pthread_t thread;
static pid_t target;
static atomic_bool stopping;

/* A ring: the thread fills an entry, and then counts it. */
static struct {
	uint64_t end_ns, pages;
} readings[SPREAD_MAX];
static atomic_size_t taken;

uint64_t refs_scan(pid_t pid)
{
	long kib = proc_field(pid, "smaps_rollup", "Referenced:");

	clear_refs(pid, 1);
	return kib * KIB / PAGE;
}

static void *scan_until_stopped(void *unused)
{
	while (!stopping) {
		sleep_ns(WSET_PERIOD_DEFAULT_NS);
		readings[taken % SPREAD_MAX].pages = refs_scan(target);
		readings[taken % SPREAD_MAX].end_ns = monotonic_ns();
		taken++;
	}
	return unused;
}

static void start(pid_t pid)
{
	target = pid;
	stopping = false;
	taken = 0;
	clear_refs(pid, 1);
	if (pthread_create(&thread, NULL, scan_until_stopped, NULL))
		fatal("cannot start a thread");
}

static double hot_pages(uint64_t since_ns)
{
	struct spread pages = { 0 };
	size_t count = taken;

	/* The oldest entry of a full ring is the one being filled. */
	for (size_t age = 1; age <= count && age < SPREAD_MAX; age++) {
		size_t at = (count - age) % SPREAD_MAX;

		if (readings[at].end_ns >= since_ns)
			spread_add(&pages, (double)readings[at].pages);
	}
	return spread_median(&pages);
}

static void stop(void)
{
	stopping = true;
	pthread_join(thread, NULL);
}

const struct monitor monitor_refs = {
	.name = "clear_refs",
	.warm_up_ns = 50 * MSEC,
	.start = start,
	.hot_pages = hot_pages,
	.stop = stop,
};
