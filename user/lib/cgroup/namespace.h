/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The module looks a cgroup up from the root of its caller's cgroup namespace. In
 * a container that is the container's own cgroup, whatever is mounted there.
 */
#ifndef WSET_LIB_CGROUP_NAMESPACE_H
#define WSET_LIB_CGROUP_NAMESPACE_H

#include <stdbool.h>

/*
 * If a mount shows cgroups above our namespace, joins that of a PID 1 which has
 * them, and makes it wset_cgroup_mount(). False if there is such a mount, but no
 * such PID 1 within reach. Threads that exist already stay behind.
 */
bool wset_cgroup_join_host(void);

/* Whether the names under wset_cgroup_mount() are those that the module knows. */
bool wset_cgroup_mount_is_root(void);

#endif /* WSET_LIB_CGROUP_NAMESPACE_H */
