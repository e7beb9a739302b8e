/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The files of cgroup v2. A cgroup's name is its path from the root of the
 * hierarchy, as the module spells it: "/", "/system.slice/db.service".
 */
#ifndef WSET_LIB_CGROUP_CGROUP_H
#define WSET_LIB_CGROUP_CGROUP_H

#include <stdbool.h>
#include <sys/types.h>

/* Where the hierarchy is mounted, or NULL. */
const char *wset_cgroup_mount(void);
/* Chooses among several. It ends what the call above has returned. */
void wset_cgroup_set_mount(const char *directory);

/*
 * The name for "/sys/fs/cgroup/x", "/x", "x/" or /proc/PID/cgroup's "0::/x".
 * In a cgroup's directory, "." and ".." start from there. NULL if @text is blank,
 * too long, or dots that name no cgroup; else the caller frees it with g_free().
 */
char *wset_cgroup_name(const char *text);

/* Whether @inner is @outer or lies below it. */
bool wset_cgroup_contains(const char *outer, const char *inner);
/* Whether either contains the other. */
bool wset_cgroups_overlap(const char *a, const char *b);

/* The path of @cgroup's @file, for g_free(); NULL if nothing is mounted. */
char *wset_cgroup_file(const char *cgroup, const char *file);

/* Moves process @pid there. Returns 0 or a negative errno. */
int wset_cgroup_enter(const char *cgroup, pid_t pid);

#endif /* WSET_LIB_CGROUP_CGROUP_H */
