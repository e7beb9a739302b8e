// SPDX-License-Identifier: GPL-2.0
/* Records a cgroup's own memory counters, which show what page tables do not. */
#include "lib/cgroup/cgroup.h"

#include "cli/record/source.h"
#include "lib/procfs/procfs.h"
#include "lib/cgroup/counters.h"
#include "lib/util.h"

#define READING_INTERVAL_NS (250 * NSEC_PER_MSEC)
/* Walks of the page tables get one part in this of a CPU. */
#define WALK_SHARE 200

static char *directory; /* NULL if there is nothing to read */
static uint64_t next_ns, next_walk_ns, lazy_bytes, released_bytes;

static uint64_t sum_over_family(struct recorder *recorder,
				uint64_t (*bytes_of)(pid_t pid))
{
	g_autoptr(GArray)
		pids = procfs_family(recorder->family, &recorder->track);
	uint64_t sum = 0;

	for (size_t i = 0; i < pids->len; i++)
		sum += bytes_of(g_array_index(pids, pid_t, i));
	return sum;
}

/* A page that is used again stays on reclaim's lists, so those can only bound it. */
static uint64_t find_lazy_bytes(struct recorder *recorder, uint64_t bound)
{
	uint64_t start_ns = recorder_clock();

	if (bound >= WSET_MIN_LAZY_BYTES && start_ns >= next_walk_ns) {
		lazy_bytes = sum_over_family(recorder, wset_lazy_free_bytes);
		next_walk_ns = start_ns +
			       WALK_SHARE * (recorder_clock() - start_ns);
	}
	return MIN(lazy_bytes, bound);
}

static bool take_reading(struct recorder *recorder)
{
	struct wset_counters counters = { .time_ns = recorder->now_ns };

	if (!directory || !wset_counters_read(&counters, directory))
		return false;
	counters.values[WSET_COUNTER_LAZY_FREE] =
		find_lazy_bytes(recorder, wset_counters_lazy_bound(&counters));
	counters.values[WSET_COUNTER_RELEASED] = released_bytes;
	wset_write_counters(recorder->writer, &counters);
	next_ns = recorder->now_ns + READING_INTERVAL_NS;
	return true;
}

static void release(void)
{
	g_clear_pointer(&directory, g_free);
	next_walk_ns = lazy_bytes = 0;
}

static bool start(struct recorder *recorder)
{
	if (!recorder->track.cgroup)
		return true;
	directory = wset_cgroup_file(recorder->track.cgroup, NULL);
	released_bytes = sum_over_family(recorder, wset_released_bytes);
	if (take_reading(recorder))
		return true;
	recorder_missing(
		recorder, "counters",
		"the cgroup has no memory controller, so there can be no --advise: write +memory to its parent's cgroup.subtree_control");
	release();
	return true;
}

static void poll_counters(struct recorder *recorder)
{
	if (recorder->now_ns >= next_ns)
		take_reading(recorder);
}

static void finish(struct recorder *recorder)
{
	take_reading(recorder);
}

const struct source cgroup_source = {
	.start = start,
	.poll = poll_counters,
	.finish = finish,
	.release = release,
};
