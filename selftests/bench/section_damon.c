// SPDX-License-Identifier: GPL-2.0
#include "goals.h"
#include "heap.h"
#include "trial.h"

void section_damon(void)
{
	struct outcome outcomes[] = {
		{ .monitor = NULL },
		{ .monitor = &monitor_wset_exact },
		{ .monitor = &monitor_damon },
	};
	const struct outcome *wset = &outcomes[1], *damon = &outcomes[2];
	struct heap *heap = heap_large(4);
	double share;
	bool right;

	trial_print_legend();
	heap_run(heap, pattern_block(heap));
	trial_run(&heap->workload, outcomes, ARRAY_SIZE(outcomes), 3);
	heap_stop(heap);

	share = spread_median(&wset->cpu_ms) / spread_median(&damon->cpu_ms);
	right = spread_least(&wset->pages) >= HOT_BLOCK_PAGES &&
		spread_most(&wset->pages) <= HOT_BLOCK_PAGES + OWN_PAGES;
	goal_record(
		GOAL_DAMON, right && share > 0 && share <= 1.0 / 6,
		"1/%.1f of its CPU; saw %.0f pages of %lu and the loop's own few (DAMON %.0f)",
		1 / share, spread_median(&wset->pages), HOT_BLOCK_PAGES,
		spread_median(&damon->pages));
}
