/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_WALK_H
#define _WSET_WALK_H

#include <linux/mm.h>

pud_t *wset_walk_pud(struct mm_struct *mm, unsigned long addr, pud_t *pud,
		     unsigned long *next);
pte_t *wset_walk_lock_table(struct mm_struct *mm, pmd_t *pmdp,
			    spinlock_t **lock);
pte_t *wset_walk_lock_pte(struct vm_area_struct *vma, unsigned long addr,
			  spinlock_t **lock, unsigned long *next);
void wset_walk_unlock(spinlock_t *lock);
struct page *wset_walk_anon_page(pte_t pte);

static inline bool wset_pmd_is_huge(pmd_t pmd)
{
	return pmd_present(pmd) && pmd_leaf(pmd);
}

static inline bool wset_pmd_is_table(pmd_t pmd)
{
	return pmd_present(pmd) && !pmd_leaf(pmd) && !pmd_bad(pmd);
}

#endif /* _WSET_WALK_H */
