// SPDX-License-Identifier: GPL-2.0
/* Records a cgroup's own memory counters, which show what page tables do not. */
#include "lib/cgroup/cgroup.h"

#include "cli/record/source.h"
#include "lib/cgroup/counters.h"
#include "lib/util.h"

#define READING_INTERVAL_NS (250 * NSEC_PER_MSEC)

static char *directory; /* NULL if there is nothing to read */
static uint64_t next_ns;

static bool take_reading(struct recorder *recorder)
{
	struct wset_counters counters = { .time_ns = recorder->now_ns };

	if (!directory || !wset_counters_read(&counters, directory))
		return false;
	wset_write_counters(recorder->writer, &counters);
	next_ns = recorder->now_ns + READING_INTERVAL_NS;
	return true;
}

static void release(void)
{
	g_clear_pointer(&directory, g_free);
}

static bool start(struct recorder *recorder)
{
	if (!recorder->track.cgroup)
		return true;
	directory = wset_cgroup_file(recorder->track.cgroup, NULL);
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
