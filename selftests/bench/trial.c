// SPDX-License-Identifier: GPL-2.0
#include "trial.h"

#include <stdio.h>

#include "cpu.h"

#define WATCH_NS (350 * MSEC)
#define PROBE_NS (150 * MSEC)
#define ROW "%-13s%-21s%8s  %-22s%-17s%s\n"

struct turn {
	double cpu_ms, speed;
};

static struct turn take_turn(struct workload *workload, struct outcome *outcome,
			     unsigned int length)
{
	const struct monitor *monitor = outcome->monitor;
	double truth = (double)workload->hot_pages;
	uint64_t start_ns, work, delay_ns;
	struct turn turn;

	if (monitor) {
		monitor->start(workload->pid);
		bench_sleep(length * monitor->warm_up_ns);
	}
	work = workload->progress(workload);
	start_ns = monotonic_ns();
	turn.cpu_ms = cpu_watch(length * WATCH_NS);
	work = workload->progress(workload) - work;
	turn.speed = (double)work / (double)(monotonic_ns() - start_ns);
	/* Before the probes, which touch more than the hot set. */
	if (monitor) {
		double pages = monitor->hot_pages(start_ns);

		spread_add(&outcome->pages, pages);
		if (truth)
			spread_add(&outcome->error_percent,
				   100 * (pages - truth) / truth);
	}
	delay_ns = workload->worst_delay(workload, settings.stretch * PROBE_NS);
	spread_add(&outcome->delay_ms, (double)delay_ns / MSEC);
	if (monitor)
		monitor->stop();
	return turn;
}

/* An emulator sizes its TLB only when it is flushed, and is far slower before. */
static void warm_up(struct workload *workload, const struct monitor *monitor)
{
	monitor->start(workload->pid);
	bench_sleep(WATCH_NS);
	workload->worst_delay(workload, PROBE_NS);
	monitor->stop();
}

static void print_outcome(const struct outcome *outcome)
{
	char error[32] = "-";

	if (outcome->error_percent.count)
		snprintf(error, sizeof(error), "%+.1f",
			 spread_median(&outcome->error_percent));
	printf(ROW, outcome->monitor ? outcome->monitor->name : "none",
	       spread_format(&outcome->pages, 0).text, error,
	       spread_format(&outcome->cpu_ms, 1).text,
	       spread_format(&outcome->slowdown_percent, 0).text,
	       spread_format(&outcome->delay_ms, 2).text);
}

void trial_run(struct workload *workload, struct outcome *outcomes,
	       size_t count, unsigned int length)
{
	length *= settings.stretch;
	warm_up(workload, outcomes[1].monitor);
	for (unsigned int repeat = 0; repeat < settings.repeats; repeat++) {
		struct turn base = take_turn(workload, &outcomes[0], length);

		/* The order rotates, so that drift favours no monitor. */
		for (size_t i = 0; i < count - 1; i++) {
			struct outcome *outcome =
				&outcomes[1 + (i + repeat) % (count - 1)];
			struct turn turn = take_turn(workload, outcome, length);

			spread_add(&outcome->cpu_ms, turn.cpu_ms - base.cpu_ms);
			spread_add(&outcome->slowdown_percent,
				   100 * (base.speed / turn.speed - 1));
		}
	}
	printf(ROW, "MONITOR", "HOT PAGES SEEN", "ERROR %", "CPU ms/s",
	       "SLOWDOWN %", "WORST DELAY ms");
	for (size_t i = 0; i < count; i++)
		print_outcome(&outcomes[i]);
}

void trial_print_legend(void)
{
	puts("wset and clear_refs have windows of 20 ms. DAMON samples every 5 ms for 100 ms, with\n"
	     "10 to 1000 regions; raised, 1000 to 10000. CPU is that of all kernel threads and of\n"
	     "this program, less a turn with no monitor. The delay is of mmap, touch and munmap.");
}
