// SPDX-License-Identifier: GPL-2.0
/*
 * The default budget picks the shift. Manual ticks then repeat that shift under
 * each seed, with the whole set touched in every window.
 */
#include <math.h>
#include <stdio.h>

#include "goals.h"
#include "heap.h"
#include "spread.h"

#define HOT_PAGES 4096
#define STRIDE 16
#define SEEDS 100
#define SETTLING_NS (1000 * MSEC)

struct level_errors {
	struct spread percent;
	unsigned int held, shift;
};

struct worst {
	double error_percent, held_percent;
	unsigned int levels, sets;
};

static unsigned int shift_of_budget(struct heap *heap)
{
	uint64_t id = track_with(heap->workload.pid, NULL);
	unsigned int shift;

	bench_sleep(SETTLING_NS);
	shift = target_of(id).shift;
	untrack(id);
	return shift;
}

static void try_seed(struct heap *heap, unsigned int shift, uint64_t seed,
		     struct level_errors *errors, unsigned int levels)
{
	uint64_t id = track_manual(heap->workload.pid, .has_shift = true,
				   .shift = shift, .has_seed = true,
				   .seed = seed);
	unsigned int ticks = 0;

	for (unsigned int k = 0; k < levels; k++) {
		struct wset_sample sample;

		for (; ticks < 1U << (WSET_STEP_DEFAULT * k); ticks++) {
			heap_await_pass(heap);
			tick(id);
		}
		sample = last_of(id, k);
		spread_add(&errors[k].percent,
			   100 * fabs((double)sample.pages.value / HOT_PAGES -
				      1));
		errors[k].held += sample.pages.low <= HOT_PAGES &&
				  sample.pages.high >= HOT_PAGES;
		errors[k].shift = sample.shift;
	}
	untrack(id);
}

static void try_pattern(const char *name, struct heap *heap, uint64_t stride,
			struct worst *worst)
{
	struct level_errors errors[WSET_LEVEL_TOTAL] = { 0 };
	unsigned int seeds = SEEDS / settings.shrink, shift, levels;

	heap_run(heap,
		 (struct pattern){ .count = HOT_PAGES, .stride = stride });
	shift = shift_of_budget(heap);
	levels = (shift + WSET_STEP_DEFAULT - 1) / WSET_STEP_DEFAULT;
	if (levels > WSET_LEVEL_TOTAL)
		levels = WSET_LEVEL_TOTAL;
	for (unsigned int seed = 1; levels && seed <= seeds; seed++)
		try_seed(heap, shift, seed, errors, levels);
	heap_stop(heap);

	if (!levels)
		printf("%-11swithin the budget, so not sampled\n", name);
	for (unsigned int k = 0; k < levels; k++) {
		printf("%-11s%5u %9u  %-22s%u of %u\n", name, k,
		       1U << errors[k].shift,
		       spread_format(&errors[k].percent, 2).text,
		       errors[k].held, seeds);
		worst->error_percent = fmax(worst->error_percent,
					    spread_median(&errors[k].percent));
		worst->held_percent = fmin(worst->held_percent,
					   100.0 * errors[k].held / seeds);
	}
	worst->levels += levels;
	worst->sets += levels > 0;
}

void section_sampling(void)
{
	struct worst worst = { .held_percent = 100 };
	struct heap heap;

	heap_create(&heap, HOT_PAGES * STRIDE * PAGE, THP_OFF);
	printf("%d pages hot; the spread is over seeds.\n", HOT_PAGES);
	printf("%-11s%5s %9s  %-22s%s\n", "SET", "LEVEL", "1 PAGE IN",
	       "ERROR %", "INTERVAL HELD");
	try_pattern("dense", &heap, 1, &worst);
	try_pattern("strided", &heap, STRIDE, &worst);
	try_pattern("scattered", &heap, 0, &worst);
	heap_destroy(&heap);
	goal_record(
		GOAL_SAMPLING,
		worst.sets == 3 && worst.error_percent <= 5 &&
			worst.held_percent >= 90,
		"the worst of %u levels in %u sets: error %.1f%%; held %.0f%% of the time",
		worst.levels, worst.sets, worst.error_percent,
		worst.held_percent);
}
