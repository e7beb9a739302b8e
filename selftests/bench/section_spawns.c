// SPDX-License-Identifier: GPL-2.0
/* Whether the module keeps up with make: each run is a new tree, as for "run". */
#include <stdio.h>
#include <stdlib.h>

#include "goals.h"
#include "job.h"

#define RUNS 20

struct counts {
	uint64_t processes, windows, incomplete, incomplete_totals;
};

static void run_once(struct runner *runner, struct counts *counts)
{
	uint64_t id = track_manual(runner->puppet.pid,
				   .period_ns = WSET_PERIOD_DEFAULT_NS,
				   .options = WSET_OPT_CHILDREN);
	struct wset_sample *windows;
	size_t count;

	job_run(runner, JOB_MAKE);
	WAIT_UNTIL(target_of(id).running == 1);
	if (wset_client_stop(client(), WSET_BY_ID(id)))
		fatal("stop: %s", wset_client_message(client()));
	windows = samples_of(id, 0, &count);
	for (size_t i = 0; i < count; i++)
		counts->incomplete +=
			!!(windows[i].flags & WSET_SAMPLE_INCOMPLETE);
	free(windows);
	counts->windows += count;
	counts->incomplete_totals +=
		!!(total_of(id).flags & WSET_SAMPLE_INCOMPLETE);
	counts->processes += target_of(id).processes;
	untrack(id);
}

void section_spawns(void)
{
	const unsigned int runs = RUNS / settings.shrink;
	/* The runner and make are members too. */
	const uint64_t processes = runs * (job_children(JOB_MAKE) + 2UL);
	struct counts counts = {};
	struct runner runner;

	runner_start(&runner);
	for (unsigned int i = 0; i < runs; i++)
		run_once(&runner, &counts);
	undo_all();

	printf("Followed %lu of %lu processes. Incomplete: %lu of %lu windows, %lu of %u totals.\n",
	       counts.processes, processes, counts.incomplete, counts.windows,
	       counts.incomplete_totals, runs);
	goal_record(GOAL_SPAWNS,
		    !counts.incomplete && !counts.incomplete_totals &&
			    counts.processes == processes,
		    "%lu of %lu windows; %lu of %lu processes followed",
		    counts.incomplete, counts.windows, counts.processes,
		    processes);
}
