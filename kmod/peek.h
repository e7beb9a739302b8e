/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_PEEK_H
#define _WSET_PEEK_H

#include <linux/mmu_notifier.h>

#include "space.h"

bool wset_peek_huge(struct mm_struct *mm, unsigned long addr);
void wset_peek_range(struct wset_space *space,
		     const struct mmu_notifier_range *range);
void wset_peek_cleared(struct wset_space *space, struct mm_struct *mm,
		       unsigned long start, unsigned long end);

#endif /* _WSET_PEEK_H */
