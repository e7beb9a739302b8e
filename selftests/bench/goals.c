// SPDX-License-Identifier: GPL-2.0
#include "goals.h"

#include <stdarg.h>
#include <stdio.h>

#include "bench.h"

static struct {
	const char *subject, *bar;
	char measured[128];
	int verdict;
} goals[GOALS] = {
	[GOAL_DENSE_SCAN] = { .subject = "1 GiB resident, all hot, exact",
			      .bar = "at most 1/20 of clear_refs + smaps_rollup" },
	[GOAL_SPARSE_SCAN] = { .subject = "4 GiB resident, 4 MiB hot, exact",
			       .bar = "the scan itself: at most 1/2000 of clear_refs + smaps_rollup" },
	[GOAL_SCAN_GROWTH] = { .subject = "4 MiB hot, 0.4 to 4 GiB resident",
			       .bar = "scan time grows at most 1.5 times" },
	[GOAL_SPAN_GROWTH] = { .subject =
				       "4 MiB hot, 0.4 GiB to a span of 256 GiB",
			       .bar = "scan time grows at most 1.5 times" },
	[GOAL_DAMON] = { .subject = "4 MiB hot in 4 GiB, against DAMON",
			 .bar = "at most 1/6 of its CPU, and no error" },
	[GOAL_SAMPLING] = { .subject = "Sampled levels",
			    .bar = "median error at most 5%; the interval holds 9 times in 10" },
	[GOAL_DELAY] = { .subject = "Worst mmap delay in the target",
			 .bar = "does not grow from 1 to 4 GiB" },
	[GOAL_MEMORY] = { .subject = "Module memory, dense use",
			  .bar = "at most 0.05% of the memory touched" },
	[GOAL_IDLE] = { .subject = "200 idle targets",
			.bar = "no missed ticks; at most twice the CPU of one" },
	[GOAL_FORKS] = { .subject = "Forks, a shell loop and make -j8, tracked",
			 .bar = "at most 1.15 times as long" },
	[GOAL_OUTSIDE] = { .subject = "The same, outside 200 tracked cgroups",
			   .bar = "at most 1.02 times as long" },
	[GOAL_SPAWNS] = { .subject = "make -j8, 20 times",
			  .bar = "no window is incomplete" },
	[GOAL_EXITS] = { .subject = "An exit, while a target of 2 GiB exits",
			 .bar = "delayed no more than if neither were tracked" },
	[GOAL_NESTED] = { .subject = "Three nested targets",
			  .bar = "at most 1.3 times the scan time of one" },
	[GOAL_READS] = { .subject = "Cached reads of 4 KiB, tracked",
			 .bar = "at most 1.10 times as long" },
	[GOAL_READS_OUTSIDE] = { .subject = "The same, in no target",
				 .bar = "at most 1.02 times as long" },
};

int verdict_on_ratio(const struct spread *seen, const struct spread *base,
		     double limit)
{
	if (spread_median(seen) <= limit * spread_median(base))
		return VERDICT_MET;
	if (spread_least(seen) <= limit * spread_most(base))
		return VERDICT_UNCLEAR;
	return VERDICT_MISSED;
}

int verdict_worse(int one, int other)
{
	return one == VERDICT_MISSED || other == VERDICT_MET ? one : other;
}

void goal_record(enum goal goal, int verdict, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(goals[goal].measured, sizeof(goals[goal].measured), format,
		  args);
	va_end(args);
	goals[goal].verdict = verdict;
}

static const char *verdict_name(enum goal goal)
{
	static const char *const names[] = {
		[VERDICT_MISSED] = "MISSED",
		[VERDICT_MET] = "met",
		[VERDICT_UNCLEAR] = "unclear: within the spread",
	};

	if (!goals[goal].measured[0])
		return "not run";
	if (settings.shrink > 1)
		return "not judged: --shrink";
	return names[goals[goal].verdict];
}

void goals_print(void)
{
	puts("\n== goals, with THP off\n"
	     "| Case | Goal | Measured | Verdict |\n"
	     "|---|---|---|---|");
	for (enum goal goal = 0; goal < GOALS; goal++)
		printf("| %s | %s | %s | %s |\n", goals[goal].subject,
		       goals[goal].bar, goals[goal].measured,
		       verdict_name(goal));
}
