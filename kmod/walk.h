/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_WALK_H
#define _WSET_WALK_H

#include <linux/mm.h>

/* One scan's use of an address space's mmap lock. It needs an mm_users ref. */
struct wset_hold {
	struct mm_struct *mm;
	const bool *give_up; /* if it turns true, no more locks are taken */
	u64 since_ns;
	u64 held_ns;
	u64 blocked_ns; /* asleep because a lock was taken */
	u64 waited_ns; /* that, and the time that other tasks had the CPU */
	u64 longest_ns;
};

bool wset_hold_pause(struct wset_hold *hold, u64 *blocked_ns);
int wset_hold_lock(struct wset_hold *hold);
int wset_hold_write_lock(struct wset_hold *hold);
void wset_hold_unlock(struct wset_hold *hold);
bool wset_hold_should_yield(const struct wset_hold *hold);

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
