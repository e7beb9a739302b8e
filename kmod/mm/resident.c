// SPDX-License-Identifier: GPL-2.0
/*
 * The resident walk reads every page table and changes none. The mmap lock keeps
 * a VMA's tables, and the rest is as in harvest.c.
 *
 * It tells a recorder what is resident, and so what is cold. And after a fork it
 * finds the frames of the parent's pages, which the parent may never touch again
 * while its children do.
 */

#include "mm/pfn_map.h"
#include "mm/resident.h"
#include "mm/walk.h"

struct entry {
	unsigned long index;
	struct wset_plane resident;
	struct wset_plane touched;
	struct wset_tables *frames; /* if set, it is told the frames of those */
};

static void read_pmd(struct entry *entry, pmd_t pmd)
{
	struct wset_found found;

	if (wset_pmd_is_table(pmd)) {
		pte_t *ptes = pte_offset_kernel(&pmd, 0);

		wset_arch_resident(ptes, &entry->resident);
		if (entry->frames)
			wset_pfn_map_note_table(entry->frames, entry->index,
						ptes, &entry->touched,
						WSET_SEEN_AFTER_FORK);
	} else if (wset_pmd_is_huge(pmd) &&
		   wset_arch_huge_found(pmd_mkyoung(pmd), &found) &&
		   found.huge) {
		wset_plane_fill(&entry->resident);
		if (entry->frames)
			wset_pfn_map_note_huge(entry->frames, entry->index, pmd,
					       WSET_SEEN_AFTER_FORK);
	}
}

/* Returns the next address worth trying. */
static unsigned long read_entry(struct entry *entry, struct mm_struct *mm,
				unsigned long addr)
{
	unsigned long next;
	pud_t pud;

	if (!wset_walk_pud(mm, addr, &pud, &next))
		return next;
	if (!pud_leaf(pud)) {
		read_pmd(entry, READ_ONCE(*pmd_offset(&pud, addr)));
	} else {
		wset_plane_fill(&entry->resident);
		if (entry->frames)
			wset_pfn_map_note_gigantic(entry->frames, entry->index,
						   pud, WSET_SEEN_AFTER_FORK);
	}
	return (entry->index + 1) << PMD_SHIFT;
}

static bool find_touched(struct wset_subscriber *subscriber,
			 struct entry *entry)
{
	struct wset_node *node = xa_load(&subscriber->nodes, entry->index);

	if (!node)
		return false;
	entry->touched = node->levels[WSET_LEVEL_TOTAL];
	wset_plane_or(&entry->touched, &node->pending);
	if (node->pending_huge)
		wset_plane_fill(&entry->touched);
	return wset_plane_any(&entry->touched);
}

static unsigned long step(void *context, struct vm_area_struct *vma,
			  unsigned long addr)
{
	const struct wset_resident_walk *walk = context;
	struct wset_subscriber *subscriber = walk->subscriber;
	unsigned long next, irq_flags;
	struct entry entry = {};

	if (vma->vm_flags & (VM_IO | VM_PFNMAP))
		return vma->vm_end;
	next = wset_hints_own_until(walk->hints, addr & PMD_MASK);
	if (next)
		return next;

	entry.index = addr >> PMD_SHIFT;
	if (walk->forked && find_touched(subscriber, &entry))
		entry.frames = walk->tables;

	rcu_read_lock();
	local_irq_save(irq_flags);
	next = read_entry(&entry, walk->mmap->mm, addr);
	local_irq_restore(irq_flags);
	rcu_read_unlock();

	if (walk->reports && wset_plane_any(&entry.resident))
		subscriber->observer->ops->resident(subscriber, entry.index,
						    &entry.resident);
	return next;
}

/* Needs the source's lock. -EAGAIN: part of the address space was not reached. */
int wset_resident_walk(struct wset_resident_walk *walk)
{
	return wset_mmap_walk(walk->mmap, 0, TASK_SIZE_MAX, step, walk);
}
