// SPDX-License-Identifier: GPL-2.0
/* What tracking costs programs that start others, inside a target and outside. */
#include <stdio.h>

#include "goals.h"
#include "job.h"
#include "sleeper.h"

#define CGROUPS 200
#define SETTLING_NS (300 * MSEC)
#define ROW "%-26s%-24s%-24s%-7s%-24s%-7s%s\n"

enum condition {
	UNTRACKED,
	AT_20_MS,
	AT_1_S,
	CONDITIONS
};

struct timings {
	struct spread ms[JOBS][CONDITIONS];
};

/* Owned, so that an interrupted run leaves none behind. */
static uint64_t track(const struct cgroup *group, enum condition condition)
{
	const struct wset_track_options options = {
		.has_period = true,
		.period_ns = condition == AT_1_S ? NSEC_PER_SEC : 20 * MSEC,
		.options = WSET_OPT_OWNED,
		.cgroup = cgroup_name(group),
	};
	uint64_t id;

	if (wset_client_track(client(), 0, &options, &id))
		fatal("track: %s", wset_client_message(client()));
	return id;
}

/* Each repeat begins with another condition, so a drift favours none. */
static void measure(struct timings *timings, struct runner *runner,
		    const struct cgroup *groups, unsigned int count)
{
	for (unsigned int i = 0; i < settings.repeats * CONDITIONS; i++) {
		enum condition condition = (i + i / CONDITIONS) % CONDITIONS;
		unsigned int tracked = condition == UNTRACKED ? 0 : count;
		uint64_t ids[CGROUPS];

		for (unsigned int k = 0; k < tracked; k++)
			ids[k] = track(&groups[k], condition);
		bench_sleep(SETTLING_NS);
		for (enum job job = 0; job < JOBS; job++)
			spread_add(&timings->ms[job][condition],
				   job_run(runner, job));
		for (unsigned int k = 0; k < tracked; k++)
			untrack(ids[k]);
	}
}

static struct spread_text ratio(const struct timings *timings, enum job job,
				enum condition condition)
{
	const struct spread *ms = timings->ms[job];
	struct spread_text out;

	snprintf(out.text, sizeof(out.text), "%.2f",
		 spread_median(&ms[condition]) / spread_median(&ms[UNTRACKED]));
	return out;
}

static void report(const struct timings *timings, enum goal goal, double limit)
{
	int verdict = VERDICT_MET;
	char name[64], bar[16];

	snprintf(bar, sizeof(bar), "%.2f", limit);
	printf(ROW, "in ms", "untracked", "at 20 ms", "RATIO", "at 1 s",
	       "RATIO", "GOAL");
	for (enum job job = 0; job < JOBS; job++) {
		const struct spread *ms = timings->ms[job];

		snprintf(name, sizeof(name), "%u %s", job_children(job),
			 job_name(job));
		printf(ROW, name, spread_format(&ms[UNTRACKED], 0).text,
		       spread_format(&ms[AT_20_MS], 0).text,
		       ratio(timings, job, AT_20_MS).text,
		       spread_format(&ms[AT_1_S], 0).text,
		       ratio(timings, job, AT_1_S).text, bar);
		for (enum condition i = AT_20_MS; i < CONDITIONS; i++)
			verdict = verdict_worse(
				verdict, verdict_on_ratio(&ms[i], ms, limit));
	}
	goal_record(goal, verdict, "at 20 ms: %s, %s, %s; at 1 s: %s, %s, %s",
		    ratio(timings, JOB_FORKS, AT_20_MS).text,
		    ratio(timings, JOB_SHELL, AT_20_MS).text,
		    ratio(timings, JOB_MAKE, AT_20_MS).text,
		    ratio(timings, JOB_FORKS, AT_1_S).text,
		    ratio(timings, JOB_SHELL, AT_1_S).text,
		    ratio(timings, JOB_MAKE, AT_1_S).text);
}

void section_forks(void)
{
	struct timings timings = {};
	struct runner runner;

	runner_start(&runner);
	measure(&timings, &runner, &runner.group, 1);
	undo_all();
	report(&timings, GOAL_FORKS, 1.15);
}

/* Each of the cgroups has one process, which sleeps. */
void section_outside(void)
{
	struct cgroup parent, groups[CGROUPS];
	struct timings timings = {};
	pid_t sleepers[CGROUPS];
	struct runner runner;

	runner_start(&runner);
	cgroup_make(&parent, GIB);
	for (unsigned int i = 0; i < CGROUPS; i++) {
		cgroup_make_below(&groups[i], &parent);
		sleepers[i] = sleeper_start();
		cgroup_set(&groups[i], "cgroup.procs", sleepers[i]);
	}
	measure(&timings, &runner, groups, CGROUPS);
	for (unsigned int i = 0; i < CGROUPS; i++)
		sleeper_end(sleepers[i]);
	undo_all();
	report(&timings, GOAL_OUTSIDE, 1.02);
}
