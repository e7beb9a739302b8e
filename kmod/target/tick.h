/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_TICK_H
#define _WSET_TICK_H

#include "target/types.h"

/* Each needs the target's lock. */
int wset_tick_start(struct wset_target *target);
void wset_tick_timed(struct wset_target *target);
int wset_tick_manual(struct wset_target *target);
void wset_tick_tidy(struct wset_target *target);

#endif /* _WSET_TICK_H */
