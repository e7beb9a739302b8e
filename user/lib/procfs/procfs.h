/* SPDX-License-Identifier: GPL-2.0 */
/* What /proc says of a process, and which processes a target has now. */
#ifndef WSET_LIB_PROCFS_PROCFS_H
#define WSET_LIB_PROCFS_PROCFS_H

#include <glib.h>

#include "lib/netlink/client.h"

struct process_state {
	pid_t thread; /* one that lives: the leader may have exited */
	char comm[WSET_COMM_SIZE];
	bool kernel_thread;
	/* Changes at an exec. It is 0 during one, and without permission. */
	uint64_t image;
	uint64_t threads;
	uint64_t faults, child_faults; /* of the children that it has reaped */
};

/* For g_free(), or NULL with errno. @size may be NULL. */
char *procfs_read(pid_t pid, const char *file, size_t *size);

/* False if it has exited; a zombie still fills in @state. */
bool procfs_state(pid_t pid, struct process_state *state);
/* The process that @thread belongs to, or 0. */
pid_t procfs_process_of(pid_t thread);
uint64_t procfs_rss_bytes(pid_t pid);
/* The number after @key, such as "VmHWM:", in its @file; or 0. */
uint64_t procfs_number(pid_t pid, const char *file, const char *key);

/* These three return a GArray of pid_t. */
GArray *procfs_threads(pid_t pid);
/* @pid comes first. */
GArray *procfs_tree(pid_t pid);
/* Brings @family, a set of PIDs, up to date by @track's rule, and lists it. */
GArray *procfs_family(GHashTable *family,
		      const struct wset_track_options *track);

/* Whether /proc numbers processes otherwise than we do. */
bool procfs_is_foreign(void);

#endif /* WSET_LIB_PROCFS_PROCFS_H */
