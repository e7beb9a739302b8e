/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_FILES_H
#define _WSET_FILES_H

#include "target/types.h"

void wset_files_init(struct wset_target *target);
void wset_files_destroy(struct wset_target *target);
void wset_files_look(struct wset_member *member);

/* These need the target's lock, and do nothing if it does not see the cache. */
void wset_files_add_mapped(struct wset_space *space,
			   const struct wset_node *node);
void wset_files_collect(struct wset_target *target);
void wset_files_close(struct wset_target *target, u64 tick, unsigned int shift);
void wset_files_trim(struct wset_target *target);
void wset_files_finish(struct wset_target *target);

#endif /* _WSET_FILES_H */
