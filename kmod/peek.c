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
#include "sharing.h"
#include "walk.h"

/* One entry, and what it said. */
struct peek {
	struct mm_struct *mm;
	struct wset_space *frames; /* if set, it is told the pages' frames */
	struct wset_found found;
	pud_t pud;
	bool gigantic; /* that is a young 1 GiB page */
};

static unsigned long read_entry(struct peek *peek, unsigned long addr,
				unsigned long end)
{
	struct wset_found *found = &peek->found;
	unsigned long next, index = addr >> PMD_SHIFT;
	struct wset_reach reach = {};
	pmd_t *pmdp, pmd;

	if (!wset_walk_pud(peek->mm, addr, &peek->pud, &next))
		return next;
	if (pud_leaf(peek->pud)) {
		peek->gigantic = wset_x86_pud_young(peek->pud);
		return next;
	}

	pmdp = pmd_offset(&peek->pud, addr);
	pmd = READ_ONCE(*pmdp);
	end = min(end, next);
	next = pmd_addr_end(addr, end);
	if (wset_pmd_is_huge(pmd)) {
		wset_x86_huge_found(pmd, found);
		if (peek->frames && found->huge)
			wset_sharing_note_huge(peek->frames, index, pmd,
					       WSET_SEEN_ANYWHERE);
	} else if (wset_pmd_is_table(pmd)) {
		pte_t *table = pte_offset_kernel(&pmd, 0);

		wset_plane_range(&reach.look, pte_index(addr),
				 pte_index(next - 1));
		wset_x86_harvest(table, &reach, found);
		if (peek->frames)
			wset_sharing_note_table(peek->frames, index, table,
						&found->young,
						WSET_SEEN_ANYWHERE);
	} else {
		while (next < end && pmd_none(READ_ONCE(*++pmdp)))
			next += PMD_SIZE;
	}
	return next;
}

/* Reads the entry at @addr. Returns where the next one worth reading begins. */
static unsigned long peek_at(struct peek *peek, unsigned long addr,
			     unsigned long end)
{
	unsigned long next, irq_flags;

	rcu_read_lock();
	local_irq_save(irq_flags);
	next = read_entry(peek, addr, end);
	local_irq_restore(irq_flags);
	rcu_read_unlock();
	return next;
}

/* Is there a young huge page at @addr? This one needs the mmap lock. */
bool wset_peek_huge(struct mm_struct *mm, unsigned long addr)
{
	struct peek peek = { .mm = mm };

	if (!vma_lookup(mm, addr))
		return false;
	peek_at(&peek, addr, addr + PAGE_SIZE);
	return peek.found.huge || peek.gigantic;
}

/* Harvests the accessed bits that are about to go with their entries. */
void wset_peek_range(struct wset_space *space,
		     const struct mmu_notifier_range *range)
{
	unsigned long end = min(range->end, TASK_SIZE_MAX);
	unsigned long addr, next;

	for (addr = range->start; addr < end; addr = next) {
		struct peek peek = {
			.mm = range->mm,
			.frames = space->in_group ? space : NULL,
		};

		next = peek_at(&peek, addr, end);
		if (peek.gigantic)
			wset_space_note_gigantic(space, addr, peek.pud);
		else
			wset_space_note_at(space, addr >> PMD_SHIFT,
					   &peek.found);
		if (next < end && mmu_notifier_range_blockable(range))
			cond_resched();
	}
}

/* Finds the pages at @addr that may have been young. Returns where they end. */
static unsigned long find_unsure(struct wset_space *space, struct mm_struct *mm,
				 unsigned long addr, unsigned long end,
				 struct wset_plane *pages)
{
	unsigned long next;
	pud_t pud;
	pmd_t pmd;

	*pages = (struct wset_plane){};
	if (!wset_walk_pud(mm, addr, &pud, &next))
		return next;
	next = pmd_addr_end(addr, end);
	pmd = pud_leaf(pud) ? __pmd(0) : READ_ONCE(*pmd_offset(&pud, addr));
	/* Pairs with the lock that settle_table() takes after it sets the mark. */
	smp_rmb();
	if (pud_leaf(pud) || wset_pmd_is_huge(pmd))
		wset_plane_fill(pages);
	else if (wset_pmd_is_table(pmd) &&
		 (pmd_young(pmd) ||
		  wset_space_rechecking(space, addr >> PMD_SHIFT)))
		wset_plane_range(pages, pte_index(addr), pte_index(next - 1));
	return next;
}

/*
 * Somebody else has cleared the accessed bits of [@start, @end), and does not say
 * whether they were set. In a table that is idle, none was.
 */
void wset_peek_cleared(struct wset_space *space, struct mm_struct *mm,
		       unsigned long start, unsigned long end)
{
	unsigned long addr, next, irq_flags;
	struct wset_plane pages;

	for (addr = start; addr < min(end, TASK_SIZE_MAX); addr = next) {
		rcu_read_lock();
		local_irq_save(irq_flags);
		next = find_unsure(space, mm, addr, end, &pages);
		local_irq_restore(irq_flags);
		rcu_read_unlock();
		if (wset_plane_any(&pages))
			wset_space_note_unsure(space, addr >> PMD_SHIFT,
					       &pages);
	}
}
