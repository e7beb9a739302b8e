/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_FOLLOW_H
#define _WSET_FOLLOW_H

#include "target.h"

/* These need the target's own lock. */
int wset_follow_running(struct wset_target *target, bool requested);
void wset_follow_newborn(struct wset_target *target,
			 const struct wset_exec *birth);
void wset_follow_arm(struct wset_target *target);
void wset_follow_refresh(struct wset_target *target);
u64 wset_follow_zero_pages(const struct wset_target *target);
void wset_follow_mark_incomplete(struct wset_target *target);
void wset_follow_set_exited(struct wset_target *target);

/* These need wset_target_lock(). */
void wset_follow(struct wset_target *target);
void wset_follow_abandon(struct wset_target *target);

/* For struct wset_watcher. */
void wset_follow_released(struct wset_watcher *watcher,
			  struct wset_watch *watch);
void wset_follow_freed(struct wset_watcher *watcher);

#endif /* _WSET_FOLLOW_H */
