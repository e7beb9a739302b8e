// SPDX-License-Identifier: GPL-2.0
/*
 * DAMON on virtual addresses, through sysfs, at its default intervals. Its hot
 * size is that of the regions with any access in one aggregation (100 ms).
 */
#include <limits.h>
#include <stdio.h>

#include "monitor.h"

#define KDAMONDS "/sys/kernel/mm/damon/admin/kdamonds/"
#define STATE KDAMONDS "0/state"
#define CONTEXT KDAMONDS "0/contexts/0/"
#define SCHEME CONTEXT "schemes/0/"

static bool ours;

/* Turning it off fails if it never came on, which is as well. */
static void stop(void)
{
	if (!ours)
		return;
	ours = false;
	file_write(STATE, "off");
	file_put(KDAMONDS "nr_kdamonds", "0");
}

static void undo_start(const void *unused __attribute__((unused)))
{
	stop();
}

static void configure(pid_t pid)
{
	if (setting_number(KDAMONDS "nr_kdamonds"))
		fatal("DAMON is in use; stop that first, or choose other sections");
	ours = true;
	undo_later(undo_start, "", 0);
	file_put(KDAMONDS "nr_kdamonds", "1");
	file_put(KDAMONDS "0/contexts/nr_contexts", "1");
	file_put(CONTEXT "operations", "vaddr");
	file_put(CONTEXT "targets/nr_targets", "1");
	file_put_number(CONTEXT "targets/0/pid_target", pid);
	file_put(CONTEXT "schemes/nr_schemes", "1");
	file_put(SCHEME "action", "stat");
	file_put_number(SCHEME "access_pattern/sz/max", ULONG_MAX);
	file_put_number(SCHEME "access_pattern/nr_accesses/min", 1);
	file_put_number(SCHEME "access_pattern/nr_accesses/max", UINT_MAX);
	file_put_number(SCHEME "access_pattern/age/max", UINT_MAX);
}

static void start_default(pid_t pid)
{
	configure(pid);
	file_put(STATE, "on");
}

/* With the upper limit alone raised, it merges back to a few dozen regions. */
static void start_raised(pid_t pid)
{
	configure(pid);
	file_put_number(CONTEXT "monitoring_attrs/nr_regions/max", 10000);
	file_put_number(CONTEXT "monitoring_attrs/nr_regions/min", 1000);
	file_put(STATE, "on");
}

/* It keeps no history, so this is its next window, the most settled one. */
static double hot_pages(uint64_t since_ns __attribute__((unused)))
{
	file_put(STATE, "update_schemes_tried_bytes");
	return (double)setting_number(SCHEME "tried_regions/total_bytes") /
	       PAGE;
}

const struct monitor monitor_damon = {
	.name = "DAMON",
	.warm_up_ns = 800 * MSEC,
	.start = start_default,
	.hot_pages = hot_pages,
	.stop = stop,
};

const struct monitor monitor_damon_raised = {
	.name = "DAMON raised",
	.warm_up_ns = 400 * MSEC,
	.start = start_raised,
	.hot_pages = hot_pages,
	.stop = stop,
};
