/* SPDX-License-Identifier: GPL-2.0 */
/* A process that untracks a target if its recorder is killed. */
#ifndef WSET_CLI_RECORD_JANITOR_H
#define WSET_CLI_RECORD_JANITOR_H

#include <stdint.h>
#include <sys/types.h>

struct janitor {
	pid_t pid; /* 0 if there is none */
	int lifeline;
};

/* Returns 0 or a negative errno. */
int janitor_start(struct janitor *janitor, uint64_t id);
/* Has it untrack the target now, and waits for that. */
void janitor_finish(struct janitor *janitor);

#endif /* WSET_CLI_RECORD_JANITOR_H */
