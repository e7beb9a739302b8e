/* SPDX-License-Identifier: GPL-2.0 */
/* Memory cgroups of the tests' own, which keep reclaim and OOM kills in. */
#ifndef HARDEN_CGROUP_H
#define HARDEN_CGROUP_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#define NO_CGROUPS "needs cgroup2 with the memory controller on /sys/fs/cgroup"

struct cgroup {
	char path[64];
};

bool cgroups_available(void);
/* undo_all() kills its members and removes it. */
void cgroup_make(struct cgroup *group, size_t max_bytes);
void cgroup_make_below(struct cgroup *group, const struct cgroup *parent);
/* Its path from the root of the hierarchy. */
const char *cgroup_name(const struct cgroup *group);
/* The path of one of its files. It lasts until this thread's next call. */
const char *cgroup_file(const struct cgroup *group, const char *name);
void cgroup_set(const struct cgroup *group, const char *name, size_t value);

#endif /* HARDEN_CGROUP_H */
