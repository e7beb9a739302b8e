// SPDX-License-Identifier: GPL-2.0
/*
 * Reaching another process's page tables safely; no walker is exported.
 *
 * The mmap read lock keeps a table alive only where it maps part of a VMA that
 * is in the tree, since munmap frees tables with the lock downgraded. Page
 * tables can also be retracted with no mmap lock, and are then freed by RCU.
 */

#include <linux/delay.h>
#include <linux/hugetlb_inline.h>
#include <linux/ktime.h>
#include <linux/memory_hotplug.h>

#include "walk.h"
#include "x86.h"

/* A writer waits this long and one table at most; less would starve the scan. */
#define HOLD_QUANTUM_NS (50 * NSEC_PER_USEC)
#define MIN_PAUSE_US 50
#define MAX_PAUSE_US 400
/* A scan waits a second in all, and in proportion to the work that it got done. */
#define PATIENCE_NS NSEC_PER_SEC
#define PATIENCE_PER_WORK 32

/*
 * Sleeps before another try at a lock, longer as *@blocked_ns, which starts at
 * zero, grows. Returns false when it is time to give up.
 */
bool wset_hold_pause(struct wset_hold *hold, u64 *blocked_ns)
{
	u64 pause_us = clamp_t(u64, *blocked_ns / NSEC_PER_USEC / 8,
			       MIN_PAUSE_US, MAX_PAUSE_US);
	u64 start = ktime_get_ns(), slept_ns;

	if (READ_ONCE(*hold->give_up) ||
	    hold->blocked_ns >= PATIENCE_NS + PATIENCE_PER_WORK * hold->held_ns)
		return false;
	usleep_range(pause_us, pause_us + MIN_PAUSE_US);
	slept_ns = ktime_get_ns() - start;
	*blocked_ns += slept_ns;
	hold->blocked_ns += slept_ns;
	hold->waited_ns += slept_ns;
	return true;
}

/*
 * Never queues on the lock: nothing waits behind us, and a process that sits on
 * its own lock cannot keep us from stopping. Returns -EAGAIN on giving up.
 */
int wset_hold_lock(struct wset_hold *hold)
{
	u64 blocked_ns = 0;

	while (!READ_ONCE(*hold->give_up)) {
		if (mmap_read_trylock(hold->mm)) {
			hold->since_ns = ktime_get_ns();
			return 0;
		}
		if (!wset_hold_pause(hold, &blocked_ns))
			break;
	}
	return -EAGAIN;
}

/* The same for the write lock, which the caller drops itself. */
int wset_hold_write_lock(struct wset_hold *hold)
{
	u64 blocked_ns = 0;

	/* mmap_write_trylock() is gone from later kernels. */
	while (!down_write_trylock(&hold->mm->mmap_lock))
		if (!wset_hold_pause(hold, &blocked_ns))
			return -EAGAIN;
	return 0;
}

void wset_hold_unlock(struct wset_hold *hold)
{
	u64 now = ktime_get_ns();

	mmap_read_unlock(hold->mm);
	hold->held_ns += now - hold->since_ns;
	hold->longest_ns = max(hold->longest_ns, now - hold->since_ns);
	if (cond_resched())
		hold->waited_ns += ktime_get_ns() - now;
}

bool wset_hold_should_yield(const struct wset_hold *hold)
{
	if (need_resched() || READ_ONCE(*hold->give_up))
		return true;
	return mmap_lock_is_contended(hold->mm) &&
	       ktime_get_ns() - hold->since_ns >= HOLD_QUANTUM_NS;
}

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
		if (wset_x86_same_table(pmd, READ_ONCE(*pmdp))) {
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
