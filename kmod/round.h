/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_ROUND_H
#define _WSET_ROUND_H

#include "group.h"

int wset_round_run(struct wset_group *group);

#endif /* _WSET_ROUND_H */
