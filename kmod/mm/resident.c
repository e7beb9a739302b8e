// SPDX-License-Identifier: GPL-2.0
/*
 * The resident walk tells a recorder which pages are resident, and so which are
 * cold. It reads every page table and changes none. The mmap lock keeps a VMA's
 * tables, and the rest is as in harvest.c.
 */
#include "mm/resident.h"
#include "arch/arch.h"
#include "mm/walk.h"

/* Returns the next address worth trying. */
static unsigned long read_entry(struct mm_struct *mm, unsigned long addr,
				struct wset_plane *resident)
{
	struct wset_found found;
	unsigned long next;
	pud_t pud;
	pmd_t pmd;

	if (!wset_walk_pud(mm, addr, &pud, &next))
		return next;
	pmd = pud_leaf(pud) ? __pmd(0) : READ_ONCE(*pmd_offset(&pud, addr));
	if (wset_pmd_is_table(pmd))
		wset_arch_resident(pte_offset_kernel(&pmd, 0), resident);
	else if (pud_leaf(pud) ||
		 (wset_pmd_is_huge(pmd) &&
		  wset_arch_huge_found(pmd_mkyoung(pmd), &found) && found.huge))
		wset_plane_fill(resident);
	return (addr & PMD_MASK) + PMD_SIZE;
}

static void keep_touched(struct wset_subscriber *subscriber,
			 unsigned long index, struct wset_plane *pages)
{
	const struct wset_node *node = xa_load(&subscriber->nodes, index);
	struct wset_plane touched = {};

	if (node) {
		touched = node->total;
		wset_plane_or(&touched, &node->pending);
	}
	wset_plane_and(pages, &touched);
}

static unsigned long step(void *context, struct vm_area_struct *vma,
			  unsigned long addr)
{
	const struct wset_resident_walk *walk = context;
	struct wset_subscriber *subscriber = walk->subscriber;
	unsigned long next, irq_flags, index = addr >> PMD_SHIFT;
	struct wset_plane resident = {};

	if (vma->vm_flags & (VM_IO | VM_PFNMAP))
		return vma->vm_end;
	next = wset_hints_own_until(walk->hints, addr & PMD_MASK);
	if (next)
		return next;
	rcu_read_lock();
	local_irq_save(irq_flags);
	next = read_entry(walk->mmap->mm, addr, &resident);
	local_irq_restore(irq_flags);
	rcu_read_unlock();
	if (wset_is_hinted_only(walk->hints, subscriber))
		keep_touched(subscriber, index, &resident);
	if (wset_plane_any(&resident))
		subscriber->observer->ops->resident(subscriber, index,
						    &resident);
	return next;
}

/* Needs the source's lock. -EAGAIN: part of the address space was not reached. */
int wset_resident_walk(struct wset_resident_walk *walk)
{
	return wset_mmap_walk(walk->mmap, 0, TASK_SIZE_MAX, step, walk);
}
