// SPDX-License-Identifier: GPL-2.0
/*
 * The census reads every page table and changes none. The mmap lock keeps a
 * VMA's tables, and the rest is as in peek.c.
 *
 * It tells a recorder what is resident, and so what is cold. And after a fork it
 * finds the frames of the parent's pages, which the parent may never touch again
 * while its children do.
 */

#include "census.h"
#include "sharing.h"
#include "walk.h"

struct entry {
	unsigned long index;
	struct wset_plane resident;
	struct wset_space *space;
	const struct wset_node *forked; /* if its frames are wanted */
};

static void read_pmd(struct entry *entry, pmd_t pmd)
{
	const struct wset_plane *total =
		entry->forked ? &entry->forked->levels[WSET_LEVEL_TOTAL] : NULL;
	struct wset_found found;

	if (wset_pmd_is_table(pmd)) {
		pte_t *table = pte_offset_kernel(&pmd, 0);

		wset_x86_resident(table, &entry->resident);
		if (total)
			wset_sharing_note_table(entry->space, entry->index,
						table, total,
						WSET_SEEN_AFTER_FORK);
	} else if (wset_pmd_is_huge(pmd) &&
		   wset_x86_huge_found(pmd_mkyoung(pmd), &found) &&
		   found.huge) {
		wset_plane_fill(&entry->resident);
		if (total)
			wset_sharing_note_huge(entry->space, entry->index, pmd,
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
		if (entry->forked)
			wset_sharing_note_gigantic(entry->space, entry->index,
						   pud, WSET_SEEN_AFTER_FORK);
	}
	return (entry->index + 1) << PMD_SHIFT;
}

static unsigned long step(const struct wset_census *census,
			  struct mm_struct *mm, struct wset_space *space,
			  const struct wset_hints *hints, unsigned long addr)
{
	struct vm_area_struct *vma = find_vma(mm, addr);
	struct entry entry = { .space = space };
	unsigned long next, irq_flags;

	if (!vma)
		return TASK_SIZE_MAX;
	if (vma->vm_flags & (VM_IO | VM_PFNMAP))
		return vma->vm_end;
	addr = max(addr, vma->vm_start);
	next = wset_hints_own_until(hints, addr & PMD_MASK);
	if (next)
		return next;

	entry.index = addr >> PMD_SHIFT;
	if (census->forked)
		entry.forked = wset_space_find(space, entry.index);
	if (entry.forked &&
	    !wset_plane_any(&entry.forked->levels[WSET_LEVEL_TOTAL]))
		entry.forked = NULL;

	rcu_read_lock();
	local_irq_save(irq_flags);
	next = read_entry(&entry, mm, addr);
	local_irq_restore(irq_flags);
	rcu_read_unlock();

	if (census->stream && wset_plane_any(&entry.resident))
		wset_stream_add_pages(census->stream, &census->label,
				      entry.index, &entry.resident);
	return next;
}

/* Needs the target's lock. -EAGAIN: part of the address space was not reached. */
int wset_census_run(const struct wset_census *census, struct wset_hold *hold,
		    struct wset_space *space, const struct wset_hints *hints)
{
	unsigned long addr = 0;

	while (addr < TASK_SIZE_MAX) {
		int err = wset_hold_lock(hold);

		if (err)
			return err;
		do
			addr = step(census, hold->mm, space, hints, addr);
		while (addr < TASK_SIZE_MAX && !wset_hold_should_yield(hold));
		wset_hold_unlock(hold);
	}
	return 0;
}
