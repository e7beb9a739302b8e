/* SPDX-License-Identifier: GPL-2.0 */
/* What /proc says of a process, and which processes a target has now. */
#ifndef WSET_CLI_RECORD_PROCFS_H
#define WSET_CLI_RECORD_PROCFS_H

#include "cli/record/source.h"

struct process_state {
	pid_t thread; /* one that lives: the leader may have exited */
	char comm[WSET_COMM_SIZE];
	bool kernel_thread;
	/* Changes at an exec. It is 0 during one, and without permission. */
	uint64_t image;
};

/* For g_free(), or NULL with errno. @size may be NULL. */
char *procfs_read(pid_t pid, const char *file, size_t *size);

/* False if it has exited. */
bool procfs_state(pid_t pid, struct process_state *state);
/* The process that @thread belongs to, or 0. */
pid_t procfs_process_of(pid_t thread);
uint64_t procfs_rss_bytes(pid_t pid);

/* These three return a GArray of pid_t. */
GArray *procfs_threads(pid_t pid);
/* @pid comes first. */
GArray *procfs_tree(pid_t pid);
/* Brings recorder->family up to date, and lists it. */
GArray *procfs_family(struct recorder *recorder);

/* Whether /proc numbers processes otherwise than we do. */
bool procfs_is_foreign(void);

#endif /* WSET_CLI_RECORD_PROCFS_H */
