// SPDX-License-Identifier: GPL-2.0
/*
 * Small processes exit, one after another, from the moment that a large one
 * begins to. Each is a target of its own. No tick has read the large one, so its
 * last scan has every page to count.
 */
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench.h"
#include "goals.h"

#define LARGE (2 * GIB / settings.shrink)
#define SMALL_ONES 16
#define ROW "%-12s%-24s%-24s%-24s%s\n"

struct exits {
	bool tracked;
	/* Of the slowest small exit, and of the large one. */
	struct spread alone_ms, beside_ms, delay_ms, large_ms;
};

/* Returns its target, or 0. The large one has a CPU to itself. */
static uint64_t start(struct puppet *puppet, unsigned int cpu, bool tracked)
{
	puppet_start(puppet);
	puppet_pin(puppet, cpu);
	if (!tracked)
		return 0;
	return track_manual(puppet->pid, .options = WSET_OPT_CHILDREN);
}

static double ms_since(uint64_t start_ns)
{
	return (double)(monotonic_ns() - start_ns) / MSEC;
}

static double slowest_exit(struct puppet *small)
{
	double slowest_ms = 0;

	for (int i = 0; i < SMALL_ONES; i++) {
		uint64_t start_ns = monotonic_ns();
		double ms;

		puppet_exit(&small[i]);
		ms = ms_since(start_ns);
		if (ms > slowest_ms)
			slowest_ms = ms;
	}
	return slowest_ms;
}

static void measure(struct exits *exits)
{
	struct puppet large, alone[SMALL_ONES], beside[SMALL_ONES];
	uint64_t id = start(&large, 0, exits->tracked), start_ns;
	double alone_ms, beside_ms;
	siginfo_t ended;

	puppet_syscall(&large, SYS_madvise, puppet_map(&large, LARGE, THP_OFF),
		       LARGE, MADV_POPULATE_WRITE);
	for (int i = 0; i < SMALL_ONES; i++) {
		start(&alone[i], 1, exits->tracked);
		start(&beside[i], 1, exits->tracked);
	}
	alone_ms = slowest_exit(alone);
	bench_sleep(100 * MSEC);

	start_ns = monotonic_ns();
	puppet_begin(&large, step_syscall, SYS_exit_group);
	beside_ms = slowest_exit(beside);
	waitid(P_PID, large.pid, &ended, WEXITED | WNOWAIT);
	spread_add(&exits->large_ms, ms_since(start_ns));
	spread_add(&exits->alone_ms, alone_ms);
	spread_add(&exits->beside_ms, beside_ms);
	spread_add(&exits->delay_ms,
		   beside_ms > alone_ms ? beside_ms - alone_ms : 0);

	puppet_kill(&large);
	if (id) {
		await_exit(id);
		if (total_of(id).pages.value < LARGE / PAGE)
			fatal("the last scan missed pages");
	}
	undo_all();
}

void section_exits(void)
{
	struct exits cases[] = { { .tracked = false }, { .tracked = true } };

	for (unsigned int repeat = 0; repeat < settings.repeats; repeat++)
		for (int i = 0; i < 2; i++)
			measure(&cases[(repeat + i) % 2]);
	printf(ROW, "in ms", "slowest of 16, alone", "beside the large exit",
	       "DELAY", "THE LARGE EXIT");
	for (int i = 0; i < 2; i++)
		printf(ROW, cases[i].tracked ? "tracked" : "untracked",
		       spread_format(&cases[i].alone_ms, 1).text,
		       spread_format(&cases[i].beside_ms, 1).text,
		       spread_format(&cases[i].delay_ms, 1).text,
		       spread_format(&cases[i].large_ms, 0).text);
	goal_record(
		GOAL_EXITS,
		verdict_on_ratio(&cases[1].delay_ms, &cases[0].delay_ms, 1),
		"delayed by %.1f ms, against %.1f; the large exit takes %.0f",
		spread_median(&cases[1].delay_ms),
		spread_median(&cases[0].delay_ms),
		spread_median(&cases[1].large_ms));
}
