// SPDX-License-Identifier: GPL-2.0
/*
 * Notices /proc/PID/clear_refs, which tells no MMU notifier.
 *
 * It also clears PG_referenced on every page that it visits. So we keep that
 * flag set on two anonymous pages, where it costs reclaim next to nothing: one
 * in an anonymous mapping and one in a file's, as clear_refs can pick either.
 */

#include "canary.h"
#include "walk.h"

static bool check_page(unsigned long *pfn, struct mm_struct *mm,
		       unsigned long addr)
{
	struct vm_area_struct *vma = vma_lookup(mm, addr);
	unsigned long old_pfn = *pfn;
	bool cleared = false;
	struct page *page;
	spinlock_t *lock;
	pte_t *ptep;

	*pfn = 0;
	ptep = vma ? wset_walk_lock_pte(vma, addr, &lock, NULL) : NULL;
	if (IS_ERR_OR_NULL(ptep))
		return false;
	page = wset_walk_anon_page(ptep_get(ptep));
	if (page) {
		struct folio *folio = page_folio(page);

		*pfn = page_to_pfn(page);
		if (!folio_test_referenced(folio)) {
			cleared = *pfn == old_pfn;
			folio_set_referenced(folio);
		}
	}
	wset_walk_unlock(lock);
	return cleared;
}

/* Was a flag cleared since the last call? Sets them again for the next. */
bool wset_canary_check(struct wset_canary *canary, struct mm_struct *mm)
{
	/* Not the arguments' page: reading /proc/PID/cmdline moves its flag. */
	unsigned long stack = READ_ONCE(mm->start_stack) - PAGE_SIZE;
	/* The loader's zeroing of .bss has made this one anonymous. */
	unsigned long data = READ_ONCE(mm->end_data) - 1;
	bool cleared;

	mmap_assert_locked(mm);

	cleared = check_page(&canary->pfn[0], mm, stack);
	cleared |= check_page(&canary->pfn[1], mm, data);
	return cleared;
}
