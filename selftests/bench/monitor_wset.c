// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "monitor.h"
#include "spread.h"

static uint64_t id;

static void start_default(pid_t pid)
{
	id = track_with(pid, NULL);
}

static void start_exact(pid_t pid)
{
	id = track_timed(pid, WSET_PERIOD_DEFAULT_NS);
}

static double hot_pages(uint64_t since_ns)
{
	struct spread pages = { 0 };
	size_t count;
	struct wset_sample *samples = samples_of(id, 0, &count);

	for (size_t i = 0; i < count; i++)
		if (samples[i].start_ns >= since_ns)
			spread_add(&pages, (double)samples[i].pages.value);
	free(samples);
	return spread_median(&pages);
}

static void stop(void)
{
	untrack(id);
}

const struct monitor monitor_wset = {
	.name = "wset",
	.warm_up_ns = 250 * MSEC,
	.start = start_default,
	.hot_pages = hot_pages,
	.stop = stop,
};

const struct monitor monitor_wset_exact = {
	.name = "wset --exact",
	.warm_up_ns = 150 * MSEC,
	.start = start_exact,
	.hot_pages = hot_pages,
	.stop = stop,
};
