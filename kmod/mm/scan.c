// SPDX-License-Identifier: GPL-2.0
/*
 * The scan: moves accessed bits from the page tables to a source's tree.
 *
 * It goes a gigabyte at a time. One pass over the PMD entries finds the tables
 * that are due, and each of those is then read whole, once, however many VMAs
 * it serves. So the cost follows the tables touched, not the memory or the VMAs.
 *
 * A CPU that has a PMD entry in its paging-structure cache sets PTE bits without
 * setting the PMD's. So a table whose PMD entry we make old is rechecked in the
 * next full scan, after a flush. That is done only once a full scan has found
 * the table empty, so a hot table pays nothing, and a sampled scan cannot hide
 * young pages from the full one.
 */

#include <linux/fs.h>

#include "compat.h"
#include "count/sample_mask.h"
#include "mm/harvest.h"
#include "mm/scan.h"
#include "mm/pfn_map.h"
#include "mm/walk.h"

/* Software makes PTEs young with no walk, so each idle table is read in turn. */
#define SWEEP_TABLES 4096

/* The gigabyte being scanned. */
struct region {
	pmd_t *pmds;
	unsigned long first; /* the index of its first table */
	struct wset_plane rechecks;
};

static unsigned int shift_of(const struct wset_scan *scan, unsigned long index)
{
	const struct wset_pfn_map *map;

	if (!scan->shift || !scan->files_whole)
		return scan->shift;
	map = wset_table_map(wset_tables_find(scan->tables, index));
	return map && READ_ONCE(map->has_files) ? 0 : scan->shift;
}

/* Fills @masks for a table, and says whether there is anything to look at. */
static bool plan_table(const struct wset_scan *scan, unsigned long index,
		       struct wset_pte_masks *masks)
{
	const struct wset_node *node = NULL;
	unsigned int w;

	masks->clear_zero = scan->kind == WSET_SCAN_BASELINE;
	if (scan->clear)
		wset_sample_mask(scan->seed, index, shift_of(scan, index),
				 &masks->clear);
	else
		masks->clear = (struct wset_plane){};
	masks->look = masks->clear;
	if (!scan->read_rest)
		return true;

	/* A page of the total can still bring new lines. */
	if (scan->reader && !scan->hints->producer)
		node = xa_load(&scan->reader->nodes, index);
	if (!node) {
		wset_plane_fill(&masks->look);
		return true;
	}
	for (w = 0; w < WSET_NODE_WORDS; w++)
		masks->look.words[w] |=
			~node->levels[WSET_LEVEL_TOTAL].words[w];
	return wset_plane_any(&masks->look);
}

static bool owes(struct wset_scan *scan, struct wset_table *table,
		 struct wset_plane *owed)
{
	return scan->kind == WSET_SCAN_LAST && table &&
	       wset_tables_owed(scan->tables, table, owed);
}

/* The lock keeps the entry a table; RCU is not needed just to change it. */
static void age_table(struct wset_scan *scan, pmd_t *pmdp, bool young)
{
	spinlock_t *lock = pmd_lock(scan->mmap.mm, pmdp);

	if (wset_pmd_is_table(READ_ONCE(*pmdp))) {
		if (young)
			wset_arch_make_young(pmdp);
		else
			wset_arch_make_old(pmdp);
	}
	spin_unlock(lock);
}

/* Moves a table on from young to rechecked, and from there to skipped. */
static void retire_table(struct wset_scan *scan, pmd_t *pmdp,
			 struct wset_table *table, bool recheck,
			 const struct wset_found *found)
{
	bool empty = !wset_plane_any(&found->young);
	bool young = pmd_young(READ_ONCE(*pmdp));
	bool make_old = young && (empty || scan->kind == WSET_SCAN_BASELINE);
	unsigned int w;

	/* The mark first, so the table never seems idle before it is. */
	if (make_old != recheck)
		wset_tables_recheck(scan->tables, table->index, make_old);
	if (make_old)
		age_table(scan, pmdp, false);
	if (young || recheck || scan->kind == WSET_SCAN_BASELINE)
		return;
	for (w = 0; w < WSET_NODE_WORDS; w++)
		scan->cost.stranded += hweight64(found->cleared.words[w]);
}

/* This and scan_huge() return false if the entry is no longer of their kind. */
static bool scan_table(struct wset_scan *scan, pmd_t *pmdp, unsigned long index,
		       struct wset_table *table, bool recheck)
{
	struct wset_found found;
	struct wset_pte_masks masks;
	struct wset_plane owed;
	bool gave_back = false;
	spinlock_t *lock;
	pte_t *ptes;

	if (plan_table(scan, index, &masks)) {
		ptes = wset_walk_lock_table(scan->mmap.mm, pmdp, &lock);
		if (!ptes)
			return false;
		scan->cost.cleared += wset_arch_harvest(ptes, &masks, &found);
		if (scan->notes_pfns)
			wset_pfn_map_note_table(scan->tables, index, ptes,
						&found.young,
						scan->anonymous ?
							WSET_SEEN_ANONYMOUS :
							WSET_SEEN_ANYWHERE);
		wset_tables_note(scan->tables, index, table, &found);
		gave_back = owes(scan, table, &owed);
		if (gave_back)
			wset_arch_give_back(ptes, &owed);
		wset_walk_unlock(lock);
		scan->cost.tables++;
	} else {
		found = (struct wset_found){};
	}

	/* MGLRU looks under young entries only. */
	if (gave_back)
		age_table(scan, pmdp, true);
	if (scan->ages)
		retire_table(scan, pmdp, table, recheck, &found);
	return true;
}

static bool scan_huge(struct wset_scan *scan, pmd_t *pmdp, unsigned long index,
		      struct wset_table *table, bool clear)
{
	spinlock_t *lock = pmd_lock(scan->mmap.mm, pmdp);
	pmd_t pmd = READ_ONCE(*pmdp);
	struct wset_found found;
	struct wset_plane owed;

	if (!wset_pmd_is_huge(pmd)) {
		spin_unlock(lock);
		return false;
	}
	if (wset_arch_huge_found(pmd, &found)) {
		if (clear && (found.huge || scan->kind == WSET_SCAN_BASELINE)) {
			wset_arch_make_old(pmdp);
			wset_plane_fill(&found.cleared);
			scan->cost.cleared++;
		}
		if (found.huge && scan->notes_pfns)
			wset_pfn_map_note_huge(scan->tables, index, pmd,
					       WSET_SEEN_ANYWHERE);
		wset_tables_note(scan->tables, index, table, &found);
	} else if (owes(scan, table, &owed)) {
		wset_arch_make_young(pmdp);
	}
	spin_unlock(lock);
	return true;
}

static void scan_entry(struct wset_scan *scan, const struct region *region,
		       unsigned int slot)
{
	bool recheck = wset_plane_test(&region->rechecks, slot);
	unsigned long index = region->first + slot;
	pmd_t *pmdp = region->pmds + slot;
	pmd_t pmd = READ_ONCE(*pmdp);
	struct wset_table *table;
	bool clear;

	if (!pmd_present(pmd) && !recheck)
		return;
	clear = scan->clear &&
		wset_sample_has_node(scan->seed, index, shift_of(scan, index));
	if (!clear && !scan->read_rest)
		return;

	/* A bit is cleared only when there is a record to remember it. */
	if (scan->kind == WSET_SCAN_LAST) {
		table = wset_tables_find(scan->tables, index);
	} else {
		table = wset_tables_get(scan->tables, index);
		scan->out_of_memory |= !table;
		if (!table)
			return;
	}

	/* It goes round again only after a split or a collapse. */
	for (;; pmd = READ_ONCE(*pmdp)) {
		if (wset_pmd_is_table(pmd)) {
			if (scan_table(scan, pmdp, index, table, recheck))
				return;
		} else if (!wset_pmd_is_huge(pmd) ||
			   scan_huge(scan, pmdp, index, table, clear)) {
			break;
		}
	}
	if (recheck)
		wset_tables_recheck(scan->tables, index, false);
}

static void find_due(const struct wset_scan *scan, struct region *region,
		     struct wset_plane *due)
{
	unsigned long swept = (scan->sweep - region->first) % SWEEP_TABLES;

	if (!scan->skip_idle || scan->kind == WSET_SCAN_BASELINE) {
		region->rechecks = (struct wset_plane){};
		wset_plane_fill(due);
		return;
	}
	wset_arch_young_entries(region->pmds, due);
	wset_tables_rechecks(scan->tables, region->first, &region->rechecks);
	wset_plane_or(due, &region->rechecks);
	if (swept < PTRS_PER_PMD && wset_scan_is_full(scan))
		wset_plane_set(due, swept);
}

/*
 * Scans from @addr, which lies in @vma, to the end of its gigabyte or until it
 * should yield. Returns where to go on.
 */
static unsigned long scan_pmds(struct wset_scan *scan,
			       struct vm_area_struct *vma, pmd_t *pmds,
			       unsigned long addr)
{
	unsigned long base = addr & PUD_MASK;
	struct region region = { .pmds = pmds, .first = base >> PMD_SHIFT };
	struct wset_plane due, ahead;
	unsigned int w, bit;
	u64 rest;

	find_due(scan, &region, &due);
	wset_plane_range(&ahead, pmd_index(addr), PTRS_PER_PMD - 1);
	for (w = 0; w < WSET_NODE_WORDS; w++) {
		wset_for_each_bit(bit, rest, due.words[w] & ahead.words[w]) {
			unsigned int slot = w * WSET_WORD_PAGES + bit;

			addr = base + slot * PMD_SIZE;
			if (vma->vm_end <= addr)
				vma = find_vma(scan->mmap.mm, addr);
			if (!vma)
				return TASK_SIZE_MAX;
			/* Outside every VMA, munmap may be freeing the table. */
			if (vma->vm_start >= addr + PMD_SIZE ||
			    wset_hints_own_until(scan->hints, addr))
				continue;
			/* Device memory, where no other VMA shares the entry. */
			if (vma->vm_flags & (VM_IO | VM_PFNMAP) &&
			    vma->vm_end >= addr + PMD_SIZE)
				continue;
			scan->anonymous = vma_is_anonymous(vma) &&
					  vma->vm_start <= addr &&
					  vma->vm_end >= addr + PMD_SIZE;
			scan_entry(scan, &region, slot);
			if (wset_mmap_should_yield(&scan->mmap))
				return addr + PMD_SIZE;
		}
	}
	return base + PUD_SIZE;
}

/* Such a page is never reclaimed, so nothing is owed for it. */
static void scan_gigantic(struct wset_scan *scan, pud_t *pudp,
			  unsigned long addr)
{
	spinlock_t *lock = pud_lock(scan->mmap.mm, pudp);
	pud_t pud = READ_ONCE(*pudp);
	bool young = wset_arch_pud_young(pud);

	if (young && scan->clear) {
		wset_arch_make_old(pudp);
		scan->cost.cleared++;
	}
	spin_unlock(lock);
	if (young)
		wset_harvest_gigantic(scan->tables, addr, pud);
}

static unsigned long scan_region(struct wset_scan *scan,
				 struct vm_area_struct *vma, unsigned long addr,
				 bool may_be_shared)
{
	unsigned long next;
	pud_t *pudp, pud;

	pudp = wset_walk_pud(scan->mmap.mm, addr, &pud, &next);
	if (!pudp)
		return next;
	if (pud_leaf(pud)) {
		if (!(vma->vm_flags & (VM_IO | VM_PFNMAP)))
			scan_gigantic(scan, pudp, addr);
		return next;
	}
	if (may_be_shared && wset_hugetlb_table_shared(pud_pgtable(pud)))
		wset_tables_flag(scan->tables, WSET_SAMPLE_SHARED_TABLES);
	return scan_pmds(scan, vma, pud_pgtable(pud), addr);
}

static unsigned long scan_step(void *context, struct vm_area_struct *vma,
			       unsigned long addr)
{
	struct address_space *shared = NULL;
	struct wset_scan *scan = context;
	unsigned long next = wset_hints_own_until(scan->hints, addr & PMD_MASK);

	if (next)
		return next;

	/* Truncation can unshare and free a hugetlb table with no mmap lock. */
	if (is_vm_hugetlb_page(vma) && vma->vm_flags & VM_MAYSHARE) {
		shared = vma->vm_file->f_mapping;
		if (!i_mmap_trylock_read(shared))
			return WSET_STEP_WAIT;
	}
	next = scan_region(scan, vma, addr, shared);
	if (shared)
		i_mmap_unlock_read(shared);
	return next;
}

/*
 * The caller flushes the TLB afterwards, even on -EAGAIN, which says that part
 * of the address space was not reached. Its bits stay where they are.
 */
int wset_scan_run(struct wset_scan *scan)
{
	return wset_mmap_walk(&scan->mmap, 0, TASK_SIZE_MAX, scan_step, scan);
}
