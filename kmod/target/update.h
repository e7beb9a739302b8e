/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_UPDATE_H
#define _WSET_UPDATE_H

#include "target/types.h"

/* Each needs the target's lock. */
void wset_update(struct wset_target *target, bool poll);
void wset_update_end(struct wset_target *target);
void wset_update_close(struct wset_target *target, u64 tick,
		       unsigned int shift);
void wset_update_wake(struct wset_target *target);
unsigned int wset_update_flag_lost(struct wset_target *target);

#endif /* _WSET_UPDATE_H */
