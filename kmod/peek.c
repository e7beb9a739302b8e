// SPDX-License-Identifier: GPL-2.0
/*
 * Reads accessed bits with no lock, above all for an MMU notifier at an unmap.
 *
 * That runs in the unmapping task, under whichever of the mmap, VMA, rmap and
 * folio locks it holds, so it takes none of them and writes to no entry. Those
 * locks keep the range's upper tables alive. A page table can still be retracted
 * or a hugetlb table unshared, but these wait for RCU or for an IPI to all CPUs,
 * and we hold off both.
 */

#include "peek.h"
#include "walk.h"

static unsigned long read_entry(struct mm_struct *mm, unsigned long addr,
				unsigned long end, struct wset_found *found,
				bool *gigantic)
{
	struct wset_reach reach = {};
	unsigned long next;
	pmd_t *pmdp, pmd;
	pud_t pud;

	if (!wset_walk_pud(mm, addr, &pud, &next))
		return next;
	if (pud_leaf(pud)) {
		*gigantic = wset_x86_pud_young(pud);
		return next;
	}

	pmdp = pmd_offset(&pud, addr);
	pmd = READ_ONCE(*pmdp);
	end = min(end, next);
	next = pmd_addr_end(addr, end);
	if (wset_pmd_is_huge(pmd)) {
		wset_x86_huge_found(pmd, found);
	} else if (wset_pmd_is_table(pmd)) {
		wset_plane_range(&reach.look, pte_index(addr),
				 pte_index(next - 1));
		wset_x86_harvest(pte_offset_kernel(&pmd, 0), &reach, found);
	} else {
		while (next < end && pmd_none(READ_ONCE(*++pmdp)))
			next += PMD_SIZE;
	}
	return next;
}

/* Reads the entry at @addr. Returns where the next one worth reading begins. */
static unsigned long peek(struct mm_struct *mm, unsigned long addr,
			  unsigned long end, struct wset_found *found,
			  bool *gigantic)
{
	unsigned long next, irq_flags;

	*found = (struct wset_found){};
	*gigantic = false;
	rcu_read_lock();
	local_irq_save(irq_flags);
	next = read_entry(mm, addr, end, found, gigantic);
	local_irq_restore(irq_flags);
	rcu_read_unlock();
	return next;
}

/* Is there a young huge page at @addr? This one needs the mmap lock. */
bool wset_peek_huge(struct mm_struct *mm, unsigned long addr)
{
	struct wset_found found;
	bool gigantic;

	if (!vma_lookup(mm, addr))
		return false;
	peek(mm, addr, addr + PAGE_SIZE, &found, &gigantic);
	return found.huge || gigantic;
}

/* Harvests the accessed bits that are about to go with their entries. */
void wset_peek_range(struct wset_space *space,
		     const struct mmu_notifier_range *range)
{
	unsigned long end = min(range->end, TASK_SIZE_MAX);
	unsigned long addr, next;

	for (addr = range->start; addr < end; addr = next) {
		struct wset_found found;
		bool gigantic;

		next = peek(range->mm, addr, end, &found, &gigantic);
		if (gigantic)
			wset_space_note_gigantic(space, addr);
		else
			wset_space_note_at(space, addr >> PMD_SHIFT, &found);
		if (next < end && mmu_notifier_range_blockable(range))
			cond_resched();
	}
}
