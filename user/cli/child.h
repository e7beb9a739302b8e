/* SPDX-License-Identifier: GPL-2.0 */
/* A child process that waits before its exec, so that it can be tracked first. */
#ifndef WSET_CLI_CHILD_H
#define WSET_CLI_CHILD_H

#include <stdbool.h>
#include <sys/types.h>

struct child {
	pid_t pid;
	int channel; /* carries the go-ahead there, and exec's errno back */
};

/*
 * Returns 0 or a negative errno. From here on the caller outlives SIGINT,
 * SIGQUIT, SIGTERM, SIGHUP and SIGPIPE.
 */
int child_fork(struct child *child, char *const *program, bool under_valgrind);

/* Lets the child exec. Returns 0, or exec's negative errno. */
int child_release(struct child *child);

/*
 * Returns the status as a shell shows it, and passes signals on meanwhile.
 * The child stays a zombie, so that its PID is not reused.
 */
int child_wait(const struct child *child);

/* A child that was never released exits without running anything. */
void child_reap(struct child *child);

#endif /* WSET_CLI_CHILD_H */
