/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_REGISTRY_H
#define _WSET_REGISTRY_H

#include "target/target.h"

struct wset_registry_status {
	u64 running;
	u64 max_targets;
	u64 exited;
	u64 max_exited;
	u64 evicted;
	u64 timers;
};

int wset_registry_track(struct wset_target *target, u64 *id);
int wset_registry_untrack(struct wset_target *target);
int wset_registry_disown(struct wset_target *target);
struct wset_target *wset_registry_next(u64 first_id);
struct wset_target *wset_registry_by_id(u64 id);
struct wset_target *wset_registry_by_pid(pid_t nr);
unsigned int wset_registry_generation(void);
u64 wset_registry_seed(void);
void wset_registry_reap(void);
void wset_registry_status(struct wset_registry_status *status);
void wset_registry_exit(void);

#endif /* _WSET_REGISTRY_H */
