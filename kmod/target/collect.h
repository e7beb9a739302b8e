/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_COLLECT_H
#define _WSET_COLLECT_H

#include "target/types.h"

extern const struct wset_levels_ops wset_collect_levels_ops;

/* These need the target's lock and the source's. */
void wset_collect(struct wset_space *space, struct wset_cost *cost);
bool wset_collect_trim(struct wset_space *space);
void wset_collect_thin(struct wset_space *space);
void wset_collect_vacate(struct wset_space *space);
void wset_collect_free(struct wset_space *space);

#endif /* _WSET_COLLECT_H */
