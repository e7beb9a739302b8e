// SPDX-License-Identifier: GPL-2.0
/*
 * The worst delay while a heap that is all hot is scanned: the longest scans
 * that there are. A maximum grows with the time spent looking for it, so the
 * heap of 1 GiB is scanned four times for each scan of the one of 4 GiB.
 */
#include <stdio.h>

#include "goals.h"
#include "heap.h"
#include "monitor.h"
#include "spread.h"

#define ROW "%-8s%-22s%-22s%-26s%s\n"

enum scanner {
	WSET,
	NOBODY,
	PEER,
	SCANNERS
};

struct delays {
	unsigned int gib;
	struct spread worst_ms[SCANNERS], lock_ms;
	uint64_t scan_ns; /* of wset's last scan, for NOBODY to wait as long */
};

static uint64_t delay_in_scan(struct delays *delays, struct heap *heap,
			      enum scanner scanner, uint64_t id)
{
	uint64_t start_ns;

	if (scanner == WSET)
		heap_await_pass(heap);
	heap_probe_begin(heap);
	start_ns = monotonic_ns();
	if (scanner == WSET) {
		tick(id);
		delays->scan_ns = monotonic_ns() - start_ns;
	} else if (scanner == PEER) {
		refs_scan(heap->workload.pid);
	} else {
		bench_sleep(delays->scan_ns);
	}
	return heap_probe_end(heap);
}

static void measure(struct delays *delays, struct heap *heap,
		    enum scanner scanner)
{
	unsigned int scans = settings.stretch * 4 / delays->gib;
	uint64_t id = scanner == WSET ? track_manual(heap->workload.pid) : 0;
	uint64_t worst_ns = 0;

	for (unsigned int i = 0; i < scans; i++) {
		uint64_t delay_ns = delay_in_scan(delays, heap, scanner, id);

		if (delay_ns > worst_ns)
			worst_ns = delay_ns;
	}
	spread_add(&delays->worst_ms[scanner], (double)worst_ns / MSEC);
	if (!id)
		return;
	spread_add(&delays->lock_ms, (double)target_of(id).lock_max_ns / MSEC);
	untrack(id);
}

static void measure_all(struct delays *delays)
{
	struct heap *heap = heap_large(delays->gib);

	heap_run(heap, pattern_whole(heap));
	for (enum scanner scanner = 0; scanner < SCANNERS; scanner++)
		measure(delays, heap, scanner);
	heap_stop(heap);
}

static void print_delays(const char *name, const struct delays *delays)
{
	printf(ROW, name, spread_format(&delays->worst_ms[NOBODY], 2).text,
	       spread_format(&delays->worst_ms[WSET], 2).text,
	       spread_format(&delays->worst_ms[PEER], 2).text,
	       spread_format(&delays->lock_ms, 2).text);
}

void section_delay(void)
{
	struct delays small = { .gib = 1 }, large = { .gib = 4 };
	double before, after;
	int verdict;

	for (unsigned int i = 0; i < settings.repeats; i++) {
		measure_all(&small);
		measure_all(&large);
	}
	printf(ROW, "in ms", "no monitor", "wset --exact",
	       "clear_refs + smaps_rollup", "wset'S LONGEST LOCK HOLD");
	print_delays("1 GiB", &small);
	print_delays("4 GiB", &large);

	before = spread_median(&small.worst_ms[WSET]);
	after = spread_median(&large.worst_ms[WSET]);
	verdict = after <= before;
	if (!verdict && spread_least(&large.worst_ms[WSET]) <=
				spread_most(&small.worst_ms[WSET]))
		verdict = VERDICT_UNCLEAR;
	goal_record(GOAL_DELAY, verdict,
		    "%.2f ms, then %.2f ms (clear_refs: %.0f, then %.0f)",
		    before, after, spread_median(&small.worst_ms[PEER]),
		    spread_median(&large.worst_ms[PEER]));
}
