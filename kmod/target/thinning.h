/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_THINNING_H
#define _WSET_THINNING_H

#include "target/types.h"

/* Each needs the target's lock. */
void wset_thinning_start(struct wset_target *target);
void wset_thinning_adjust(struct wset_target *target);
void wset_thinning_apply(struct wset_member *member);
void wset_thinning_mark(struct wset_target *target);

#endif /* _WSET_THINNING_H */
