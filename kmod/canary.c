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

/* How many pages are tried for each canary. */
#define CANDIDATES 8

/* Returns whether the flag of @canary's page was cleared, and sets it again. */
static bool check_page(struct wset_canary_page *canary, struct mm_struct *mm)
{
	struct wset_canary_page old = *canary;
	struct vm_area_struct *vma = vma_lookup(mm, old.addr);
	bool cleared = false;
	struct page *page;
	spinlock_t *lock;
	pte_t *ptep;

	*canary = (struct wset_canary_page){};
	ptep = vma ? wset_walk_lock_pte(vma, old.addr, &lock, NULL) : NULL;
	if (IS_ERR_OR_NULL(ptep))
		return false;
	page = wset_walk_anon_page(ptep_get(ptep));
	if (page) {
		struct folio *folio = page_folio(page);
		bool set = folio_test_referenced(folio);

		cleared = !set && page_to_pfn(page) == old.pfn;
		/* A page that is shared after a fork would speak for both. */
		if (PageAnonExclusive(page)) {
			canary->addr = old.addr;
			canary->pfn = page_to_pfn(page);
			if (!set)
				folio_set_referenced(folio);
		}
	}
	wset_walk_unlock(lock);
	return cleared;
}

/*
 * The page at @top is the last choice: on the stack it has the arguments, and
 * reading /proc/PID/cmdline can clear its flag.
 */
static bool check_below(struct wset_canary_page *canary, struct mm_struct *mm,
			unsigned long top)
{
	bool cleared = canary->addr && check_page(canary, mm);
	unsigned int i;

	for (i = 1; !canary->addr && i <= CANDIDATES; i++) {
		canary->addr = top - i % CANDIDATES * PAGE_SIZE;
		check_page(canary, mm);
	}
	return cleared;
}

/* Was a flag cleared since the last call? Sets them again for the next. */
bool wset_canary_check(struct wset_canary *canary, struct mm_struct *mm)
{
	bool cleared;

	mmap_assert_locked(mm);

	cleared =
		check_below(&canary->pages[0], mm, READ_ONCE(mm->start_stack));
	/* Relocation and the zeroing of .bss leave anonymous pages there. */
	cleared |=
		check_below(&canary->pages[1], mm, READ_ONCE(mm->end_data) - 1);
	return cleared;
}
