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

#include "mm/extents.h"
#include "mm/harvest.h"
#include "mm/walk.h"

/* One entry, and what it said. */
struct entry {
	struct mm_struct *mm;
	struct wset_tables *tables; /* if set, it is told */
	struct wset_found found;
	pud_t pud;
	bool gigantic; /* that is a young 1 GiB page */
};

static void count_creation(struct wset_tables *tables)
{
	struct wset_subscriber *subscriber;

	if (++tables->created == WSET_CROWD_NODES)
		list_for_each_entry(subscriber, &tables->subscribers, link)
			wset_subscriber_crowd(subscriber);
}

/* In one go, so that no page is published ahead of its extent. */
static void note(struct wset_tables *tables, unsigned long index,
		 struct wset_mapped mapped, const struct wset_plane *going,
		 const struct wset_found *found)
{
	bool any = found->huge || wset_plane_any(&found->young) ||
		   wset_plane_any(&found->zero);
	struct wset_table *table;

	/* The next scan would be too late to find what a child has of these. */
	mapped.forked = atomic_read(&tables->forked);
	if (!any && !mapped.forked)
		return;
	xa_lock(&tables->tree);
	table = wset_tables_find(tables, index);
	if (!table && any) {
		table = wset_tables_get(tables, index);
		count_creation(tables);
	}
	if (table && tables->extent_users)
		wset_extents_note(tables, table, &mapped,
				  mapped.forked || found->huge ? going :
								 &found->young);
	if (table && any)
		wset_tables_note(tables, table, found);
	xa_unlock(&tables->tree);
}

static unsigned long read_entry(struct entry *entry, unsigned long addr,
				unsigned long end)
{
	struct wset_found *found = &entry->found;
	struct wset_pte_masks masks = {};
	struct wset_mapped mapped = {};
	unsigned long next;
	pmd_t *pmdp, pmd;

	if (!wset_walk_pud(entry->mm, addr, &entry->pud, &next))
		return next;
	if (pud_leaf(entry->pud)) {
		entry->gigantic = wset_arch_pud_young(entry->pud);
		return next;
	}
	pmdp = pmd_offset(&entry->pud, addr);
	pmd = READ_ONCE(*pmdp);
	end = min(end, next);
	next = pmd_addr_end(addr, end);
	if (wset_pmd_is_huge(pmd)) {
		mapped = wset_mapped_huge(pmd);
		/* The huge zero page has no extent. */
		if (wset_arch_huge_found(pmd_mkyoung(pmd), found) &&
		    found->huge)
			wset_plane_fill(&masks.look);
		if (!pmd_young(pmd))
			*found = (struct wset_found){};
	} else if (wset_pmd_is_table(pmd)) {
		mapped.ptes = pte_offset_kernel(&pmd, 0);
		wset_plane_range(&masks.look, pte_index(addr),
				 pte_index(next - 1));
		wset_arch_harvest(mapped.ptes, &masks, found);
	} else {
		while (next < end && pmd_none(READ_ONCE(*++pmdp)))
			next += PMD_SIZE;
		return next;
	}
	if (entry->tables)
		note(entry->tables, addr >> PMD_SHIFT, mapped, &masks.look,
		     found);
	return next;
}

/* Reads the entry at @addr. Returns where the next one worth reading begins. */
static unsigned long read_entry_atomic(struct entry *entry, unsigned long addr,
				       unsigned long end)
{
	unsigned long next, irq_flags;

	rcu_read_lock();
	local_irq_save(irq_flags);
	next = read_entry(entry, addr, end);
	local_irq_restore(irq_flags);
	rcu_read_unlock();
	return next;
}

/* Is there a young huge page at @addr? This one needs the mmap lock. */
bool wset_huge_is_young(struct mm_struct *mm, unsigned long addr)
{
	struct entry entry = { .mm = mm };

	if (!vma_lookup(mm, addr))
		return false;
	read_entry_atomic(&entry, addr, addr + PAGE_SIZE);
	return entry.found.huge || entry.gigantic;
}

/* Notes the young 1 GiB page @pud, which has @addr. */
static void note_gigantic(struct wset_tables *tables, unsigned long addr,
			  pud_t pud, bool may_sleep)
{
	static const struct wset_found found = { .huge = true };
	unsigned long index = (addr & PUD_MASK) >> PMD_SHIFT;
	struct wset_plane all;
	unsigned int i;

	wset_plane_fill(&all);
	wset_tables_flag(tables, WSET_SAMPLE_GIGANTIC);
	for (i = 0; i < PTRS_PER_PMD; i++, index++) {
		note(tables, index, wset_mapped_gigantic(pud, index), &all,
		     &found);
		if (may_sleep)
			cond_resched();
	}
}

/* Harvests the accessed bits that are about to go with their entries. */
void wset_harvest_range(struct wset_tables *tables,
			const struct mmu_notifier_range *range)
{
	unsigned long end = min(range->end, TASK_SIZE_MAX);
	unsigned long addr, next;

	for (addr = range->start; addr < end; addr = next) {
		struct entry entry = { .mm = range->mm, .tables = tables };

		next = read_entry_atomic(&entry, addr, end);
		if (entry.gigantic)
			note_gigantic(tables, addr, entry.pud,
				      mmu_notifier_range_blockable(range));
		if (next < end && mmu_notifier_range_blockable(range))
			cond_resched();
	}
}

/* Finds the pages at @addr that may have been young. Returns where they end. */
static unsigned long find_unsure(struct wset_tables *tables,
				 struct mm_struct *mm, unsigned long addr,
				 unsigned long end, struct wset_plane *pages)
{
	unsigned long next;
	pud_t pud;
	pmd_t pmd;

	*pages = (struct wset_plane){};
	if (!wset_walk_pud(mm, addr, &pud, &next))
		return next;
	next = pmd_addr_end(addr, end);
	pmd = pud_leaf(pud) ? __pmd(0) : READ_ONCE(*pmd_offset(&pud, addr));
	/* Pairs with the lock that retire_table() takes after it sets the mark. */
	smp_rmb();
	if (pud_leaf(pud) || wset_pmd_is_huge(pmd))
		wset_plane_fill(pages);
	else if (wset_pmd_is_table(pmd) &&
		 (pmd_young(pmd) ||
		  xa_get_mark(&tables->tree, addr >> PMD_SHIFT, WSET_RECHECK)))
		wset_plane_range(pages, pte_index(addr), pte_index(next - 1));
	return next;
}

/*
 * Somebody else has cleared the accessed bits of [@start, @end), and does not say
 * whether they were set. In a table that is idle, none was.
 */
void wset_harvest_cleared(struct wset_tables *tables, struct mm_struct *mm,
			  unsigned long start, unsigned long end)
{
	unsigned long addr, next, irq_flags;
	struct wset_plane pages;

	for (addr = start; addr < min(end, TASK_SIZE_MAX); addr = next) {
		rcu_read_lock();
		local_irq_save(irq_flags);
		next = find_unsure(tables, mm, addr, end, &pages);
		local_irq_restore(irq_flags);
		rcu_read_unlock();
		if (wset_plane_any(&pages))
			wset_tables_note_unsure(tables, addr >> PMD_SHIFT,
						&pages);
	}
}
