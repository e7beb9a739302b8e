// SPDX-License-Identifier: GPL-2.0
/*
 * The scan: moves accessed bits from the page tables to a source's tree.
 *
 * It goes a gigabyte at a time, and skips those whose PUD entry is old. One pass
 * over the PMD entries finds the tables that are due, and each of those is then
 * read whole, once, however many VMAs it serves. So the cost follows the tables
 * touched, not the memory or the VMAs.
 *
 * Higher entries are never made old: page-table isolation keeps two copies of the
 * top table, and the kernel takes an old PGD entry for a bad one.
 */
#include <linux/fs.h>

#include "compat.h"
#include "mm/scan_entry.h"
#include "mm/walk.h"

#define MOST_VMAS_ASKED 32

/* The gigabyte being scanned. */
struct region {
	pmd_t *pmds;
	unsigned long first; /* the index of its first table */
	struct wset_plane due;
	struct wset_plane rechecks;
	struct wset_plane recounts;
};

/* Returns whether any entry is young, or may be about to be. */
static bool find_due(const struct wset_scan *scan, struct region *region)
{
	bool busy;

	wset_tables_marked(scan->tables, region->first, WSET_RECHECK,
			   &region->rechecks);
	wset_arch_young_entries(region->pmds, &region->due);
	wset_plane_or(&region->due, &region->rechecks);
	busy = wset_plane_any(&region->due);

	if (!scan->skip_idle || scan->recounts || scan->forked) {
		wset_arch_used_entries(region->pmds, &region->due);
		wset_plane_or(&region->due, &region->rechecks);
	}
	if (scan->recounts)
		wset_plane_fill(&region->recounts);
	else if (scan->kind != WSET_SCAN_LAST)
		wset_tables_marked(scan->tables, region->first, WSET_RECOUNT,
				   &region->recounts);
	if (!scan->recounts)
		wset_plane_or(&region->due, &region->recounts);
	if (scan->swept - region->first < PTRS_PER_PMD)
		wset_plane_set(&region->due, scan->swept - region->first);
	return busy;
}

/* Can a file be mapped between @vma's start and @end? Many VMAs are not worth a look. */
static bool can_map_files(struct vm_area_struct *vma, unsigned long end)
{
	VMA_ITERATOR(iterator, vma->vm_mm, vma->vm_end);
	unsigned int count = 0;

	if (!vma_is_anonymous(vma) || vma->vm_end >= end)
		return !vma_is_anonymous(vma);
	for_each_vma_range(iterator, vma, end)
		if (!vma_is_anonymous(vma) || ++count == MOST_VMAS_ASKED)
			return true;
	return false;
}

/*
 * Scans from @addr, which lies in @vma, to the end of its gigabyte or until it
 * should yield. Returns where to go on.
 */
static unsigned long scan_pmds(struct wset_scan *scan,
			       struct vm_area_struct *vma,
			       const struct region *region, unsigned long addr)
{
	unsigned long base = addr & PUD_MASK;
	struct wset_plane ahead;
	unsigned int w, bit;
	u64 rest;

	wset_plane_range(&ahead, pmd_index(addr), PTRS_PER_PMD - 1);
	wset_plane_and(&ahead, &region->due);
	for (w = 0; w < WSET_NODE_WORDS; w++) {
		wset_for_each_bit(bit, rest, ahead.words[w]) {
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
			scan->has_files = scan->shift && scan->files_whole &&
					  can_map_files(vma, addr + PMD_SIZE);
			wset_scan_pmd(scan, region->pmds + slot,
				      region->first + slot,
				      wset_plane_test(&region->rechecks, slot),
				      wset_plane_test(&region->recounts, slot));
			if (wset_mmap_should_yield(&scan->mmap))
				return addr + PMD_SIZE;
		}
	}
	return base + PUD_SIZE;
}

static void age_pud(struct wset_scan *scan, pud_t *pudp, bool young)
{
	spinlock_t *lock = pud_lock(scan->mmap.mm, pudp);
	pud_t pud = READ_ONCE(*pudp);

	if (pud_present(pud) && !pud_leaf(pud)) {
		if (young)
			wset_arch_make_young(pudp);
		else
			wset_arch_make_old(pudp);
	}
	spin_unlock(lock);
}

/*
 * Until the flush, a CPU can set PMD bits through its cached PUD entry. So the
 * next full scan must come here again, and a mark on any table sees to that.
 */
static void retire_pud(struct wset_scan *scan, pud_t *pudp, unsigned long first)
{
	struct xarray *tree = &scan->tables->tree;
	unsigned long index = first;
	struct wset_table *table;

	xa_for_each_range(tree, index, table, first, first + PTRS_PER_PMD - 1) {
		/* Any other may be in no VMA, where no scan would take the mark. */
		if (!wset_table_is_used(table) ||
		    xa_get_mark(tree, index, WSET_RECOUNT))
			continue;
		xa_set_mark(tree, index, WSET_RECHECK);
		age_pud(scan, pudp, false);
		return;
	}
}

static bool has_young_pmd(const pmd_t *pmds)
{
	struct wset_plane young;

	wset_arch_young_entries(pmds, &young);
	return wset_plane_any(&young);
}

static unsigned long first_marked(struct wset_tables *tables,
				  unsigned long first, unsigned long end,
				  xa_mark_t mark)
{
	return first < end && xa_marked(&tables->tree, mark) &&
			       xa_find(&tables->tree, &first, end - 1, mark) ?
		       first :
		       end;
}

/* From @addr on, the first gigabyte under this PUD table that is not idle. */
static unsigned long skip_idle_puds(const struct wset_scan *scan, pud_t *pudp,
				    unsigned long addr)
{
	unsigned int slot = pud_index(addr);
	unsigned long first = (addr & PUD_MASK) >> PMD_SHIFT, end;

	end = first + (wset_arch_next_young_pud(pudp - slot, slot) - slot) *
			      PTRS_PER_PMD;
	end = first_marked(scan->tables, first, end, WSET_RECHECK);
	end = first_marked(scan->tables, first, end, WSET_RECOUNT);
	if (scan->swept >= first)
		end = min(end, scan->swept);
	return (end << PMD_SHIFT) & PUD_MASK;
}

static unsigned long scan_region(struct wset_scan *scan,
				 struct vm_area_struct *vma, unsigned long addr,
				 bool may_be_shared)
{
	struct region region = { .first = (addr & PUD_MASK) >> PMD_SHIFT };
	unsigned long next, wakes;
	pud_t *pudp, pud;
	bool busy;

	pudp = wset_walk_pud(scan->mmap.mm, addr, &pud, &next);
	if (!pudp)
		return next;
	wakes = scan->skips_puds ? skip_idle_puds(scan, pudp, addr) : 0;
	if (wakes > addr)
		return wakes;
	if (pud_leaf(pud)) {
		if (!(vma->vm_flags & (VM_IO | VM_PFNMAP)))
			wset_scan_gigantic(scan, pudp, addr);
		return next;
	}
	region.pmds = pud_pgtable(pud);
	if (may_be_shared && wset_hugetlb_table_shared(region.pmds))
		wset_tables_flag(scan->tables, WSET_SAMPLE_SHARED_TABLES);
	busy = find_due(scan, &region);
	if (!pud_young(pud) && busy && has_young_pmd(region.pmds))
		age_pud(scan, pudp, true);
	addr = scan_pmds(scan, vma, &region, addr);
	/* Other processes set bits in a shared table, and not in our PUD. */
	if (pud_young(pud) && !busy && scan->ages && !may_be_shared &&
	    addr >= next)
		retire_pud(scan, pudp, region.first);
	return addr;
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
