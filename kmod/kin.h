/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_KIN_H
#define _WSET_KIN_H

#include "member.h"

int wset_kin_open(struct wset_group *group);
bool wset_kin_gather(struct wset_group *group, bool queue);
bool wset_kin_has_left(struct wset_member *member);
bool wset_kin_remove(struct wset_member *member);
void wset_kin_close(struct wset_group *group);
bool wset_kin_close_if_over(struct wset_group *group);
void wset_kin_forget(struct wset_group *group);
int wset_kin_init(void);
void wset_kin_exit(void);

#endif /* _WSET_KIN_H */
