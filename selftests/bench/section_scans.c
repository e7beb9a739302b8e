// SPDX-License-Identifier: GPL-2.0
/*
 * The time of single scans of a running target. wset's are manual ticks, timed
 * from outside as the peer's are, and so with their netlink round trip.
 */
#include <math.h>
#include <stdio.h>

#include "goals.h"
#include "heap.h"
#include "monitor.h"
#include "spread.h"

/* Enough for tables to go idle; and whole cycles of the first levels. */
#define SETTLING_TICKS 8
#define SPARSE_TICKS 64
#define DENSE_TICKS 4
#define SPAN (256 * GIB)
#define ROW "%-22s%-25s%-25s%-12s%s\n"

struct scans {
	struct spread request_us, own_us, peer_us;
	/* A mean far above the median means that something else held a CPU. */
	struct spread each_request_us;
	uint64_t node_bytes;
};

static void time_wset(struct scans *scans, struct heap *heap,
		      unsigned int ticks)
{
	uint64_t id = track_manual(heap->workload.pid), total_ns = 0;
	uint64_t hot = heap->workload.hot_pages;
	struct wset_target before, after;

	for (unsigned int i = 0; i < ticks && i < SETTLING_TICKS; i++) {
		heap_await_pass(heap);
		tick(id);
	}
	before = target_of(id);
	for (unsigned int i = 0; i < ticks; i++) {
		uint64_t start_ns, took_ns, pages;

		heap_await_pass(heap);
		start_ns = monotonic_ns();
		if (wset_client_tick(client(), WSET_BY_ID(id)))
			fatal("cannot tick: %s", wset_client_message(client()));
		took_ns = monotonic_ns() - start_ns;
		total_ns += took_ns;
		spread_add(&scans->each_request_us, (double)took_ns / 1000);
		/* A scan that is quick because it is wrong counts for nothing. */
		pages = last_of(id, 0).pages.value;
		if (pages < hot || pages > hot + OWN_PAGES)
			fatal("wset saw %lu pages of %lu", pages, hot);
	}
	after = target_of(id);
	untrack(id);
	spread_add(&scans->request_us, (double)total_ns / ticks / 1000);
	spread_add(&scans->own_us,
		   (double)(after.scan_ns - before.scan_ns) / ticks / 1000);
	scans->node_bytes = after.node_bytes;
}

static void time_peer(struct scans *scans, struct heap *heap)
{
	uint64_t start_ns;

	refs_scan(heap->workload.pid);
	heap_await_pass(heap);
	start_ns = monotonic_ns();
	refs_scan(heap->workload.pid);
	spread_add(&scans->peer_us, (double)(monotonic_ns() - start_ns) / 1000);
}

static void time_both(struct scans *scans, struct heap *heap,
		      struct pattern pattern, unsigned int ticks)
{
	heap_run(heap, pattern);
	time_wset(scans, heap, ticks * settings.stretch);
	time_peer(scans, heap);
	heap_stop(heap);
}

static void print_heading(void)
{
	printf(ROW, "MEAN SCAN, in us", "wset, THE WHOLE REQUEST",
	       "wset, BY ITS OWN COUNT", "MEDIAN REQ.",
	       "clear_refs + smaps_rollup");
}

static void print_scans(const char *name, const struct scans *scans)
{
	char median[32];

	snprintf(median, sizeof(median), "%.0f",
		 spread_median(&scans->each_request_us));
	printf(ROW, name, spread_format(&scans->request_us, 0).text,
	       spread_format(&scans->own_us, 0).text, median,
	       spread_format(&scans->peer_us, 0).text);
}

static double ratio(const struct spread *dividend, const struct spread *divisor)
{
	return spread_median(dividend) / spread_median(divisor);
}

static void record_speedup(enum goal goal, const struct spread *wset_us,
			   const struct spread *peer_us, double bar)
{
	double speedup = ratio(peer_us, wset_us);

	goal_record(goal, speedup >= bar, "1/%.1f (%.3f ms against %.0f ms)",
		    speedup, spread_median(wset_us) / 1000,
		    spread_median(peer_us) / 1000);
}

/* What the larger case costs beyond the smaller, in nanoseconds. */
static double extra_ns(const struct scans *larger, const struct scans *smaller)
{
	return 1000 * (spread_median(&larger->own_us) -
		       spread_median(&smaller->own_us));
}

/* The round trip, which is fixed, would hide some of the growth. */
static void record_growth(enum goal goal, const struct scans *larger,
			  const struct scans *smaller)
{
	double request = ratio(&larger->request_us, &smaller->request_us);
	double own = ratio(&larger->own_us, &smaller->own_us);

	goal_record(goal, fmax(request, own) <= 1.5,
		    "%.2f times (the whole request: %.2f)", own, request);
}

void section_sparse(void)
{
	struct scans in_large = { 0 }, in_small = { 0 }, in_span = { 0 };
	struct heap *large = heap_large(4), small, span;

	heap_create(&small, large->pages / 10 * PAGE, THP_OFF);
	heap_create_span(&span, SPAN / settings.shrink);
	/* So that no table of the span is left out. */
	setting_change(WSET_PARAMETER("max_target_mb"), "256");
	for (unsigned int i = 0; i < settings.repeats; i++) {
		time_both(&in_small, &small, pattern_block(&small),
			  SPARSE_TICKS);
		time_both(&in_large, large, pattern_block(large), SPARSE_TICKS);
		time_both(&in_span, &span, pattern_block(&span), SPARSE_TICKS);
	}
	print_heading();
	print_scans("4 MiB in 0.4 GiB", &in_small);
	print_scans("4 MiB in 4 GiB", &in_large);
	print_scans("in a span of 256 GiB", &in_span);
	printf("Cost per idle GiB: %.1f ns\n",
	       extra_ns(&in_span, &in_small) * (GIB / PAGE) /
		       (double)(span.pages - small.pages));
	heap_destroy(&small);
	heap_destroy(&span);

	record_speedup(GOAL_SPARSE_SCAN, &in_large.own_us, &in_large.peer_us,
		       2000);
	record_growth(GOAL_SCAN_GROWTH, &in_large, &in_small);
	record_growth(GOAL_SPAN_GROWTH, &in_span, &in_small);
}

void section_dense(void)
{
	struct heap *heap = heap_large(1);
	const struct pattern one_per_table = pattern_per_table(heap);
	const struct pattern one_page = { .count = 1, .stride = 1 };
	struct scans all = { 0 }, tables = { 0 }, least = { 0 };
	double percent;

	for (unsigned int i = 0; i < settings.repeats; i++) {
		time_both(&all, heap, pattern_whole(heap), DENSE_TICKS);
		time_both(&tables, heap, one_per_table, 4 * DENSE_TICKS);
		time_both(&least, heap, one_page, 4 * DENSE_TICKS);
	}
	print_heading();
	print_scans("all of 1 GiB", &all);
	print_scans("a page in each table", &tables);
	print_scans("one page", &least);
	printf("Cost per touched page table: %.0f ns\n",
	       extra_ns(&tables, &least) / (double)(one_per_table.count - 1));
	printf("Cost per touched page, beyond its table: %.1f ns\n",
	       extra_ns(&all, &tables) /
		       (double)(heap->pages - one_per_table.count));

	record_speedup(GOAL_DENSE_SCAN, &all.request_us, &all.peer_us, 20);
	percent = 100 * (double)all.node_bytes / (double)(heap->pages * PAGE);
	goal_record(GOAL_MEMORY, percent <= 0.05,
		    "%.4f%% (%lu KiB for %lu MiB, by the module's count)",
		    percent, all.node_bytes / KIB, heap->pages * PAGE / MIB);
}
