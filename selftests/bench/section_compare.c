// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <string.h>

#include "heap.h"
#include "redis.h"
#include "trial.h"

/* Over what wset never samples, and within what an emulator touches in 20 ms. */
#define HOT_PAGES (16 * MIB / PAGE)
#define COLD_HEAP (512 * MIB)
#define DWELL_NS (500 * MSEC)

static unsigned int compared;

static bool wanted(const char *name)
{
	return !settings.workload || !strcmp(settings.workload, name);
}

static void compare(const char *name, struct workload *workload, enum thp thp)
{
	struct outcome outcomes[] = {
		{ .monitor = NULL },
		{ .monitor = &monitor_wset },
		{ .monitor = &monitor_wset_exact },
		{ .monitor = &monitor_refs },
		{ .monitor = &monitor_damon },
		{ .monitor = &monitor_damon_raised },
	};

	printf("\n%s, THP %s: %ld MiB resident, %ld of them huge; ", name,
	       thp == THP_ON ? "on" : "off",
	       proc_field(workload->pid, "status", "VmRSS:") / 1024,
	       proc_field(workload->pid, "smaps_rollup", "AnonHugePages:") /
		       1024);
	if (workload->hot_pages)
		printf("%lu pages hot\n", workload->hot_pages);
	else
		puts("the truth is not known, and the delay is of a PING");
	trial_run(workload, outcomes, ARRAY_SIZE(outcomes), 1);
	compared++;
}

static void compare_pattern(const char *name, struct heap *heap,
			    struct pattern pattern, enum thp thp)
{
	if (!wanted(name))
		return;
	heap_run(heap, pattern);
	compare(name, &heap->workload, thp);
	heap_stop(heap);
}

static void compare_heaps(enum thp thp)
{
	struct pattern moving;
	struct heap heap;

	heap_create(&heap, HOT_PAGES * PAGE, thp);
	compare_pattern("dense", &heap, pattern_whole(&heap), thp);
	heap_destroy(&heap);

	heap_create(&heap, COLD_HEAP / settings.shrink, thp);
	moving = pattern_block(&heap);
	moving.dwell_ns = DWELL_NS;
	compare_pattern("block", &heap, pattern_block(&heap), thp);
	compare_pattern("scattered", &heap,
			(struct pattern){ .count = HOT_PAGES }, thp);
	compare_pattern("moving", &heap, moving, thp);
	heap_destroy(&heap);
}

void section_compare(void)
{
	trial_print_legend();
	for (enum thp thp = THP_OFF; thp <= THP_ON; thp++) {
		struct redis redis;

		if (!settings.workload || !wanted("redis"))
			compare_heaps(thp);
		if (!wanted("redis"))
			continue;
		redis_start(&redis, thp);
		compare("redis", &redis.workload, thp);
		redis_stop(&redis);
	}
	if (!compared)
		fatal("no workload is called '%s'; see --help",
		      settings.workload);
}
