// SPDX-License-Identifier: GPL-2.0
/*
 * Reaching another process's page tables safely; no walker is exported.
 *
 * The mmap read lock keeps a table alive only where it maps part of a VMA that
 * is in the tree, since munmap frees tables with the lock downgraded. Page
 * tables can also be retracted with no mmap lock, and are then freed by RCU.
 */

#include <linux/hugetlb_inline.h>
#include <linux/memory_hotplug.h>

#include "mm/walk.h"
#include "arch/arch.h"

static unsigned long span_end(unsigned long addr, unsigned long size)
{
	return (addr | (size - 1)) + 1;
}

/*
 * Returns the PUD entry of @addr, with a copy in @pud, if it is a leaf or a
 * table. @next is where the gigabyte ends, or the larger hole.
 */
pud_t *wset_walk_pud(struct mm_struct *mm, unsigned long addr, pud_t *pud,
		     unsigned long *next)
{
	pgd_t *pgdp = pgd_offset(mm, addr);
	pgd_t pgd = READ_ONCE(*pgdp);
	pud_t *pudp;
	p4d_t p4d;

	*next = span_end(addr, PGDIR_SIZE);
	if (pgd_none(pgd) || pgd_bad(pgd))
		return NULL;
	p4d = READ_ONCE(*p4d_offset(&pgd, addr));
	*next = span_end(addr, P4D_SIZE);
	if (!p4d_present(p4d) || p4d_bad(p4d))
		return NULL;
	pudp = pud_offset(&p4d, addr);
	*pud = READ_ONCE(*pudp);
	*next = span_end(addr, PUD_SIZE);
	if (!pud_present(*pud) || (!pud_leaf(*pud) && pud_bad(*pud)))
		return NULL;
	return pudp;
}

/* Locks the page table under @pmdp, and returns it; NULL if there is none. */
pte_t *wset_walk_lock_table(struct mm_struct *mm, pmd_t *pmdp,
			    spinlock_t **lock)
{
	for (;;) {
		pmd_t pmd;

		rcu_read_lock();
		pmd = READ_ONCE(*pmdp);
		if (!wset_pmd_is_table(pmd)) {
			rcu_read_unlock();
			return NULL;
		}
		/* Both from the copy, since the entry may be changing. */
		*lock = pte_lockptr(mm, &pmd);
		spin_lock(*lock);
		if (wset_arch_same_table(pmd, READ_ONCE(*pmdp))) {
			/* Sparse cannot follow a lock that is held on success. */
			__release(*lock);
			__release(RCU);
			return pte_offset_kernel(&pmd, 0);
		}
		spin_unlock(*lock);
		rcu_read_unlock();
	}
}

void wset_walk_unlock(spinlock_t *lock)
{
	__acquire(RCU);
	__acquire(lock);
	spin_unlock(lock);
	rcu_read_unlock();
}

/*
 * Locks and returns the PTE of @addr, which lies in @vma. Returns NULL where
 * nothing is mapped, and ERR_PTR(-EFAULT) in a huge mapping. @next, the next
 * address worth trying, may be NULL.
 */
pte_t *wset_walk_lock_pte(struct vm_area_struct *vma, unsigned long addr,
			  spinlock_t **lock, unsigned long *next)
{
	unsigned long unused;
	pte_t *table;
	pmd_t *pmdp;
	pud_t pud;

	next = next ?: &unused;
	*next = vma->vm_end;
	/* A shared hugetlb table would need another lock even to be read. */
	if (is_vm_hugetlb_page(vma))
		return ERR_PTR(-EFAULT);
	if (!wset_walk_pud(vma->vm_mm, addr, &pud, next))
		return NULL;
	if (pud_leaf(pud))
		return ERR_PTR(-EFAULT);

	*next = span_end(addr, PMD_SIZE);
	pmdp = pmd_offset(&pud, addr);
	table = wset_walk_lock_table(vma->vm_mm, pmdp, lock);
	if (!table) {
		pmd_t pmd = READ_ONCE(*pmdp);

		/* A table here now is one that has only just been made. */
		if (pmd_none(pmd) || wset_pmd_is_table(pmd))
			return NULL;
		return ERR_PTR(-EFAULT);
	}
	*next = span_end(addr, PAGE_SIZE);
	return table + pte_index(addr);
}

/* The ordinary anonymous page that a locked PTE maps, or NULL. */
struct page *wset_walk_anon_page(pte_t pte)
{
	struct page *page;

	if (!pte_present(pte) || pte_special(pte))
		return NULL;
	page = pfn_to_online_page(pte_pfn(pte));
	if (!page || !PageAnon(page) || folio_test_ksm(page_folio(page)))
		return NULL;
	return page;
}
