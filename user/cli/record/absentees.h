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

struct absentees;

struct absentees *absentees_new(struct recorder *recorder);
void absentees_free(struct absentees *roll);

void absentees_arrive(struct absentees *roll, const struct arrival *arrival);
/* As for wset_forget_fn. */
void absentees_forget(struct absentees *roll, const struct wset_space *space,
		      bool last);
/* Forgets the callers that came and went with no address space seen. */
void absentees_keep_up(struct absentees *roll);
/* Once the run is over: counts as lost the execs that had no arrival. */
void absentees_report(struct absentees *roll);

#endif /* WSET_CLI_RECORD_ABSENTEES_H */
