/* SPDX-License-Identifier: GPL-2.0 */
/* The table of goals, which the sections fill in. */
#ifndef BENCH_GOALS_H
#define BENCH_GOALS_H

#include "spread.h"

enum goal {
	GOAL_DENSE_SCAN,
	GOAL_SPARSE_SCAN,
	GOAL_SCAN_GROWTH,
	GOAL_SPAN_GROWTH,
	GOAL_DAMON,
	GOAL_SAMPLING,
	GOAL_DELAY,
	GOAL_MEMORY,
	GOAL_IDLE,
	GOAL_FORKS,
	GOAL_OUTSIDE,
	GOAL_SPAWNS,
	GOAL_EXITS,
	GOAL_NESTED,
	GOAL_READS,
	GOAL_READS_OUTSIDE,
	GOALS,
};

/* A condition converts to one of the first two. */
enum verdict {
	VERDICT_MISSED,
	VERDICT_MET,
	VERDICT_UNCLEAR, /* missed, but by less than the repeats differ */
};

/* Is @seen at most @limit times @base? */
int verdict_on_ratio(const struct spread *seen, const struct spread *base,
		     double limit);
int verdict_worse(int one, int other);

void goal_record(enum goal goal, int verdict, const char *format, ...)
	__attribute__((format(printf, 3, 4)));
void goals_print(void);

#endif /* BENCH_GOALS_H */
