// SPDX-License-Identifier: GPL-2.0
/*
 * The worst delay while a heap that is all hot is scanned: the longest scans
 * that there are. A maximum grows with the time spent looking for it, so the
 * heap of 1 GiB is scanned four times for each scan of the one of 4 GiB.
 *
 * An emulator's TLB grows with the pages touched, and so does the time to flush
 * it. So the flush is also timed alone, and a second workload has every page
 * table read while it touches few pages.
 */
#include <stdio.h>

#include "goals.h"
#include "heap.h"
#include "monitor.h"
#include "spread.h"

#define ROW "%-21s%-20s%-22s%-27s%-20s%s\n"

enum scanner {
	WSET,
	NOBODY,
	PEER,
	SCANNERS
};

struct delays {
	unsigned int gib;
	bool page_per_table; /* otherwise all is hot */
	struct spread worst_ms[SCANNERS], lock_ms, flush_ms;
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

/* At the thinnest sampling, a tick reads next to nothing but still flushes. */
static void time_flush(struct delays *delays, struct heap *heap)
{
	uint64_t id = track_manual(heap->workload.pid, .has_shift = true,
				   .shift = WSET_SHIFT_MAX);
	uint64_t start_ns;

	heap_await_pass(heap);
	start_ns = monotonic_ns();
	tick(id);
	spread_add(&delays->flush_ms,
		   (double)(monotonic_ns() - start_ns) / MSEC);
	untrack(id);
}

static void measure_all(struct delays *delays)
{
	struct heap *heap = heap_large(delays->gib);

	heap_run(heap, delays->page_per_table ? pattern_per_table(heap) :
						pattern_whole(heap));
	for (enum scanner scanner = 0; scanner < SCANNERS; scanner++)
		measure(delays, heap, scanner);
	time_flush(delays, heap);
	heap_stop(heap);
}

static void print_delays(const char *name, const struct delays *delays)
{
	printf(ROW, name, spread_format(&delays->worst_ms[NOBODY], 2).text,
	       spread_format(&delays->worst_ms[WSET], 2).text,
	       spread_format(&delays->worst_ms[PEER], 2).text,
	       spread_format(&delays->lock_ms, 2).text,
	       spread_format(&delays->flush_ms, 2).text);
}

static double median_ms(const struct delays *delays)
{
	return spread_median(&delays->worst_ms[WSET]);
}

static int judge(const struct delays *small, const struct delays *large)
{
	return verdict_on_ratio(&large->worst_ms[WSET], &small->worst_ms[WSET],
				1);
}

void section_delay(void)
{
	static const char *const names[] = { "all of 1 GiB", "all of 4 GiB",
					     "1 GiB, a page/table",
					     "4 GiB, a page/table" };
	struct delays cases[] = {
		{ .gib = 1 },
		{ .gib = 4 },
		{ .gib = 1, .page_per_table = true },
		{ .gib = 4, .page_per_table = true },
	};
	int verdict;

	for (unsigned int repeat = 0; repeat < settings.repeats; repeat++)
		for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
			measure_all(&cases[i]);
	printf(ROW, "in ms", "no monitor", "wset --exact",
	       "clear_refs + smaps_rollup", "LONGEST LOCK HOLD",
	       "A FLUSH ALONE");
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		print_delays(names[i], &cases[i]);

	/* The goal is met only if it is for both workloads. */
	verdict = verdict_worse(judge(&cases[0], &cases[1]),
				judge(&cases[2], &cases[3]));
	goal_record(
		GOAL_DELAY, verdict,
		"all hot: %.2f ms, then %.2f; a page a table: %.2f ms, then %.2f",
		median_ms(&cases[0]), median_ms(&cases[1]),
		median_ms(&cases[2]), median_ms(&cases[3]));
}
