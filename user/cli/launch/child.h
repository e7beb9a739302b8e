/* SPDX-License-Identifier: GPL-2.0 */
/* A child process that waits before its exec, so that it can be tracked first. */
#ifndef WSET_CLI_LAUNCH_CHILD_H
#define WSET_CLI_LAUNCH_CHILD_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/resource.h>
#include <sys/types.h>

/* As env and timeout have them. */
#define EXIT_OWN_FAILURE 125
#define EXIT_CANNOT_EXECUTE 126
#define EXIT_NOT_FOUND 127

struct child {
	pid_t pid;
	int channel; /* carries the go-ahead there, and exec's errno back */
	/* These are optional, and set before child_fork(). */
	bool no_huge_pages;
	uint64_t tick_instructions; /* under Valgrind */
	void (*before_exec)(void *context); /* the child's last step */
	void *context;
};

/*
 * From here on the caller outlives SIGPIPE and SIGXFSZ, and the signals returned
 * are blocked. A child still starts with what wsetctl was given.
 */
sigset_t child_hold_signals(void);

/* Returns 0 or a negative errno. It holds the signals. */
int child_fork(struct child *child, char *const *program, bool under_valgrind);

/* Lets the child exec. Returns 0, or exec's negative errno. */
int child_release(struct child *child);

/* Complains of that @err, and returns the exit status for it. */
int child_explain_exec(const char *program, int err);

/* Sends it a signal that wsetctl has received, unless it got that too. */
void child_pass_on(const struct child *child, int number, int code);

/* Like child_wait(), but -1 if it still runs. @usage may be NULL. */
int child_status(const struct child *child, struct rusage *usage);

/*
 * Returns the status as a shell shows it, and passes signals on meanwhile.
 * The child stays a zombie, so that its PID is not reused.
 */
int child_wait(const struct child *child);

/* A child that was never released exits without running anything. */
void child_reap(struct child *child);

#endif /* WSET_CLI_LAUNCH_CHILD_H */
