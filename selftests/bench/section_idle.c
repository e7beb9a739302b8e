// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>

#include "bench.h"
#include "cpu.h"
#include "goals.h"
#include "sleeper.h"
#include "spread.h"

#define SLEEPERS 200
#define SETTLING_NS (500 * MSEC)
#define WATCH_NS (1500 * MSEC)

static pid_t sleepers[SLEEPERS];

/* Returns the CPU time; adds the ticks missed since tracking began. */
static double watch(unsigned int count, uint64_t *ticks, uint64_t *missed)
{
	uint64_t ids[SLEEPERS];
	double cpu_ms;

	for (unsigned int i = 0; i < count; i++)
		ids[i] = track_with(sleepers[i], NULL);
	bench_sleep(SETTLING_NS);
	cpu_ms = cpu_watch(settings.stretch * WATCH_NS);
	for (unsigned int i = 0; i < count; i++) {
		struct wset_target target = target_of(ids[i]);

		*ticks += target.ticks;
		*missed += target.missed_ticks;
	}
	undo_all();
	return cpu_ms;
}

void section_idle(void)
{
	uint64_t ticks[2] = { 0 }, missed[2] = { 0 };
	const unsigned int counts[2] = { 1, SLEEPERS };
	struct spread cpu_ms[2] = { 0 };
	double growth;

	for (unsigned int i = 0; i < SLEEPERS; i++)
		sleepers[i] = sleeper_start();
	for (unsigned int repeat = 0; repeat < settings.repeats; repeat++) {
		double base_ms = watch(0, NULL, NULL);

		for (int i = 0; i < 2; i++)
			spread_add(&cpu_ms[i],
				   watch(counts[i], &ticks[i], &missed[i]) -
					   base_ms);
	}
	for (unsigned int i = 0; i < SLEEPERS; i++)
		sleeper_end(sleepers[i]);

	printf("%7s  %-24s%s\n", "TARGETS", "CPU ms/s", "MISSED TICKS");
	for (int i = 0; i < 2; i++)
		printf("%7u  %-24s%lu of %lu\n", counts[i],
		       spread_format(&cpu_ms[i], 2).text, missed[i], ticks[i]);
	growth = spread_median(&cpu_ms[1]) / spread_median(&cpu_ms[0]);
	goal_record(GOAL_IDLE, !missed[1] && growth > 0 && growth <= 2,
		    "%lu of %lu ticks missed; %.2f times the CPU", missed[1],
		    ticks[1], growth);
}
