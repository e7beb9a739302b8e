/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_ROTATION_H
#define _WSET_ROTATION_H

#include "target/types.h"

/* Called under the target's lock. Anything but 0 ends the walk, and is returned. */
typedef int wset_split_fn(void *context, pid_t pid, unsigned long address,
			  bool due);

int wset_rotation_step(struct wset_target *target, bool final,
		       wset_split_fn *show, void *context);

#endif /* _WSET_ROTATION_H */
