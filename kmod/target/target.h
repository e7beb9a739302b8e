/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_TARGET_H
#define _WSET_TARGET_H

#include "target/types.h"

struct wset_target *wset_target_create(struct pid *pid,
				       const struct wset_config *config);
struct wset_target *wset_target_create_cgroup(const char *path,
					      const struct wset_config *config);
void wset_target_put(struct wset_target *target);
int wset_target_start(struct wset_target *target);
int wset_target_tick(struct wset_target *target);
int wset_target_finish(struct wset_target *target);
void wset_target_abandon(struct wset_target *target);

/* A target's PID for the calling task, or zero if it has none there. */
static inline pid_t wset_target_pid(const struct wset_target *target)
{
	return target->cgroup ? 0 : pid_vnr(target->pid);
}

#endif /* _WSET_TARGET_H */
