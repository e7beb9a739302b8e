/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_TICK_H
#define _WSET_TICK_H

#include "target.h"

/* Each needs the target's lock. First, whole ticks of a lone process. */
void wset_tick_timed(struct wset_target *target);
int wset_tick_manual(struct wset_target *target);
void wset_tick_catch_up(struct wset_target *target);
void wset_tick_wake(struct wset_target *target);

/* Their steps, which a group takes too. */
int wset_tick_start(struct wset_target *target);
bool wset_tick_next(const struct wset_target *target, struct wset_visit *visit);
bool wset_tick_plan(const struct wset_target *target, struct wset_visit *visit);
bool wset_tick_is_idle(struct wset_target *target,
		       const struct wset_visit *visit, u64 *stamp,
		       struct wset_cost *cost);
int wset_tick_scan(struct wset_target *target, const struct wset_visit *visit,
		   u64 stamp, struct wset_cost *cost);
void wset_tick_census(struct wset_target *target, bool resident,
		      struct wset_cost *cost);
void wset_tick_close(struct wset_target *target, const struct wset_visit *visit,
		     struct wset_cost *cost);
void wset_tick_rest(struct wset_target *target, const struct wset_visit *visit,
		    u64 worked_ns);
void wset_tick_pay(struct wset_target *target, const struct wset_visit *visit,
		   u64 ticks, const struct wset_cost *cost);

#endif /* _WSET_TICK_H */
