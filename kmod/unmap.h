/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_UNMAP_H
#define _WSET_UNMAP_H

#include <linux/mmu_notifier.h>

#include "space.h"

void wset_unmap_harvest(struct wset_space *space,
			const struct mmu_notifier_range *range);

#endif /* _WSET_UNMAP_H */
