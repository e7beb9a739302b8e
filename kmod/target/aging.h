/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_AGING_H
#define _WSET_AGING_H

#include "target/types.h"

void wset_aging_start(struct wset_aging *aging);

/* The rest need the target's lock, and those that take a node its source's too. */
u64 wset_aging_visit_ns(const struct wset_target *target);
void wset_aging_note_visit(struct wset_target *target);
void wset_aging_arrive(struct wset_space *space, struct wset_node *node,
		       const struct wset_plane *resident, bool remapped,
		       u32 now);
void wset_aging_touch(struct wset_space *space, struct wset_node *node,
		      bool lacked_shares, u32 now);

#endif /* _WSET_AGING_H */
