// SPDX-License-Identifier: GPL-2.0
/*
 * Processes in the innermost of three cgroups. The targets are exact, since a
 * budget would hide the cost by sampling.
 */
#include <stdio.h>

#include "bench.h"
#include "goals.h"
#include "harden/support/cgroup.h"

#define DEPTH 3
#define PROCESSES 4
#define HOT (32 * MIB / settings.shrink)
#define PERIOD (100 * MSEC)
#define WATCH_NS (settings.stretch * 30 * PERIOD)
#define LIMIT 1.3
#define ROW "%7s  %-24s%s\n"

/* It rests between passes, since the time of a scan that is preempted grows. */
static long step_touch_and_rest(const unsigned long *arg)
{
	do {
		for (size_t offset = 0; offset < arg[1]; offset += PAGE)
			*(volatile char *)(arg[0] + offset) = 1;
		sleep_ns(PERIOD / 2);
	} while (puppet_next_pass());
	return 0;
}

struct work {
	uint64_t scan_ns, cleared, ticks;
};

static struct work work_so_far(const uint64_t *ids, unsigned int count)
{
	struct work work = {};

	for (unsigned int i = 0; i < count; i++) {
		struct wset_target target = target_of(ids[i]);

		work.scan_ns += target.scan_ns;
		work.cleared += target.cleared;
		work.ticks += target.ticks - target.missed_ticks;
	}
	return work;
}

/* Both are for one tick of each target, so that missing ticks gains nothing. */
struct costs {
	unsigned int targets;
	struct spread scan_ms, cleared;
};

static void measure(struct costs *costs, const struct cgroup *groups)
{
	struct work before, after;
	uint64_t ids[DEPTH];
	double rounds;

	for (unsigned int i = 0; i < costs->targets; i++)
		ids[i] = track_timed(0, PERIOD,
				     .cgroup = cgroup_name(&groups[i]));
	bench_sleep(4 * PERIOD);
	before = work_so_far(ids, costs->targets);
	bench_sleep(WATCH_NS);
	after = work_so_far(ids, costs->targets);
	for (unsigned int i = 0; i < costs->targets; i++)
		untrack(ids[i]);

	rounds = (double)(after.ticks - before.ticks) / costs->targets;
	spread_add(&costs->scan_ms,
		   (double)(after.scan_ns - before.scan_ns) / MSEC / rounds);
	spread_add(&costs->cleared,
		   (double)(after.cleared - before.cleared) / rounds);
}

void section_nested(void)
{
	struct costs cases[] = { { .targets = 1 }, { .targets = DEPTH } };
	struct puppet puppets[PROCESSES];
	struct cgroup groups[DEPTH];
	double growth;

	if (!cgroups_available())
		fatal(NO_CGROUPS);
	cgroup_make(&groups[0], GIB);
	for (int i = 1; i < DEPTH; i++)
		cgroup_make_below(&groups[i], &groups[i - 1]);
	for (struct puppet *p = puppets; p < puppets + PROCESSES; p++) {
		puppet_start(p);
		cgroup_set(&groups[DEPTH - 1], "cgroup.procs", p->pid);
		puppet_begin(p, step_touch_and_rest,
			     puppet_map(p, HOT, THP_OFF), HOT);
		puppet_await_pass(p);
	}
	for (unsigned int repeat = 0; repeat < settings.repeats; repeat++)
		for (int i = 0; i < 2; i++)
			measure(&cases[(repeat + i) % 2], groups);
	undo_all();

	printf(ROW, "TARGETS", "SCAN ms/period", "BITS CLEARED/period");
	for (int i = 0; i < 2; i++)
		printf(ROW, i ? "3" : "1",
		       spread_format(&cases[i].scan_ms, 2).text,
		       spread_format(&cases[i].cleared, 0).text);
	growth = spread_median(&cases[1].scan_ms) /
		 spread_median(&cases[0].scan_ms);
	goal_record(GOAL_NESTED,
		    verdict_on_ratio(&cases[1].scan_ms, &cases[0].scan_ms,
				     LIMIT),
		    "%.2f times: %.2f ms a period against %.2f", growth,
		    spread_median(&cases[1].scan_ms),
		    spread_median(&cases[0].scan_ms));
}
