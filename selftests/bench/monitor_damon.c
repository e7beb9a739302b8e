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

static void set(const char *path, const char *text)
{
	if (!file_write(path, text))
		fatal("cannot write %s to %s: %m", text, path);
}

static void set_number(const char *path, unsigned long number)
{
	char text[32];

	snprintf(text, sizeof(text), "%lu", number);
	set(path, text);
}

/* Turning it off fails if it never came on, which is as well. */
static void stop(void)
{
	if (!ours)
		return;
	ours = false;
	file_write(STATE, "off");
	set(KDAMONDS "nr_kdamonds", "0");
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
	set(KDAMONDS "nr_kdamonds", "1");
	set(KDAMONDS "0/contexts/nr_contexts", "1");
	set(CONTEXT "operations", "vaddr");
	set(CONTEXT "targets/nr_targets", "1");
	set_number(CONTEXT "targets/0/pid_target", pid);
	set(CONTEXT "schemes/nr_schemes", "1");
	set(SCHEME "action", "stat");
	set_number(SCHEME "access_pattern/sz/max", ULONG_MAX);
	set_number(SCHEME "access_pattern/nr_accesses/min", 1);
	set_number(SCHEME "access_pattern/nr_accesses/max", UINT_MAX);
	set_number(SCHEME "access_pattern/age/max", UINT_MAX);
}

static void start_default(pid_t pid)
{
	configure(pid);
	set(STATE, "on");
}

/* With the upper limit alone raised, it merges back to a few dozen regions. */
static void start_raised(pid_t pid)
{
	configure(pid);
	set_number(CONTEXT "monitoring_attrs/nr_regions/max", 10000);
	set_number(CONTEXT "monitoring_attrs/nr_regions/min", 1000);
	set(STATE, "on");
}

/* It keeps no history, so this is its next window, the most settled one. */
static double hot_pages(uint64_t since_ns __attribute__((unused)))
{
	set(STATE, "update_schemes_tried_bytes");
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
