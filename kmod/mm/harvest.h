/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_HARVEST_H
#define _WSET_HARVEST_H

#include <linux/mmu_notifier.h>

#include "mm/tables.h"

bool wset_huge_is_young(struct mm_struct *mm, unsigned long addr);
void wset_harvest_range(struct wset_tables *tables,
			const struct mmu_notifier_range *range);
void wset_harvest_cleared(struct wset_tables *tables, struct mm_struct *mm,
			  unsigned long start, unsigned long end);

#endif /* _WSET_HARVEST_H */
