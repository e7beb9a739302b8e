/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_MEMBERSHIP_H
#define _WSET_MEMBERSHIP_H

#include "target/types.h"

/* Bits of a target's moved. */
#define WSET_MOVED_OUT 1
#define WSET_MOVED_IN 2

int wset_membership_open(struct wset_target *target);
void wset_membership_gather(struct wset_target *target);
bool wset_membership_has_left(struct wset_member *member);
bool wset_membership_close(struct wset_target *target, bool if_over);
void wset_membership_forget(struct wset_target *target);
int wset_membership_init(void);

#endif /* _WSET_MEMBERSHIP_H */
