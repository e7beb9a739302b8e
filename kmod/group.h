/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_GROUP_H
#define _WSET_GROUP_H

#include "target.h"
#include "union.h"

/* Marks in a group's members. */
#define WSET_MEMBER_RUNNING XA_MARK_0
#define WSET_MEMBER_ENLISTED XA_MARK_1 /* its windows close with the group's */

/* A process tree or a cgroup. Its target has windows, and no watch. */
struct wset_group {
	/*
	 * Its process is a tree's root. A cgroup has the init of the requester's
	 * PID namespace there, which decides who can see it.
	 */
	struct wset_target target;
	struct cgroup *cgroup; /* NULL for a tree */
	char *path;

	/* One at a time ticks, sweeps, starts or stops the members. */
	struct mutex round_lock;
	/* By number. Each entry holds a reference, taken under its spinlock. */
	struct xarray members;
	atomic_t lost; /* sample flags, while a process is missing */
	atomic_t joined; /* a process may have been moved into the cgroup */
	atomic_t newborns; /* members that pin their mm */
	atomic_t departed; /* a member has left since the last eviction */

	/* Guarded by kin_lock. Others peek at the counts. */
	struct list_head link; /* among the cgroups, which RCU also guards */
	bool listed;
	u64 processes;
	u64 running;
	bool closed; /* it takes no more members */

	/* Guarded by the target's lock. */
	struct wset_union all;
	u64 baseline_ns; /* the latest that a member has reported */
	bool started;
	u32 exited; /* enlisted members that have left; eviction peeks */
};

extern const struct wset_target_ops wset_group_ops;

#define wset_group_of(head) container_of(head, struct wset_group, target)

static inline bool wset_target_is_group(const struct wset_target *target)
{
	return target->ops == &wset_group_ops;
}

static inline bool wset_target_is_cgroup(const struct wset_target *target)
{
	return wset_target_is_group(target) && wset_group_of(target)->cgroup;
}

struct wset_target *wset_group_create_tree(struct pid *root,
					   const struct wset_config *config);
struct wset_target *wset_group_create_cgroup(const char *path,
					     const struct wset_config *config);

/* These need the group's lock. */
void wset_group_refresh(struct wset_group *group);
unsigned int wset_group_flag_lost(struct wset_group *group);
void wset_group_end_if_over(struct wset_group *group);

#endif /* _WSET_GROUP_H */
