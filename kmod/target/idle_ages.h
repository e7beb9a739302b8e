/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_IDLE_AGES_H
#define _WSET_IDLE_AGES_H

#include "target/types.h"

int wset_idle_ages_update(struct wset_target *target);

#endif /* _WSET_IDLE_AGES_H */
