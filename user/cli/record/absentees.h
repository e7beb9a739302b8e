/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the programs that have no stacks, for want of the preloaded library. */
#ifndef WSET_CLI_RECORD_ABSENTEES_H
#define WSET_CLI_RECORD_ABSENTEES_H

#include "cli/record/source.h"

/* A process has called on the recorder: after a fork, or else after an exec. */
struct arrival {
	uint64_t time_ns;
	pid_t pid;
	bool forked;
};

/* Once the run is over: counts as lost the execs that are not in @arrivals. */
void absentees_report(struct recorder *recorder, const GArray *arrivals);

#endif /* WSET_CLI_RECORD_ABSENTEES_H */
