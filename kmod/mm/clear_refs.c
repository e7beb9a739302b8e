// SPDX-License-Identifier: GPL-2.0
/*
 * Notices /proc/PID/clear_refs, which tells no MMU notifier.
 *
 * It also clears PG_referenced on every page that it visits. So we keep that
 * flag set on two anonymous pages, where it costs reclaim next to nothing: one
 * in an anonymous mapping and one in a file's, as clear_refs can pick either.
 */

#include "mm/clear_refs.h"
#include "compat.h"
#include "mm/walk.h"

/* How many pages are tried for each mark. */
#define CANDIDATES 8

/* For the MMU notifier: a new page's flag is clear for no sinister reason. */
void wset_clear_refs_moved(struct wset_clear_refs *state, unsigned long start,
			   unsigned long end)
{
	unsigned int i;

	for (i = 0; i < WSET_MARKED_PAGES; i++)
		if (READ_ONCE(state->pages[i].addr) - start < end - start)
			atomic_set(&state->pages[i].moved, 1);
}

enum standing {
	ON_LRU = 1,
	ACTIVE = 2,
	IN_BATCH = 4, /* a pending activation holds a reference */
};

static unsigned int standing_of(struct folio *folio)
{
	if (!folio_test_lru(folio))
		return folio_test_active(folio) ? ACTIVE : 0;
	if (folio_test_active(folio))
		return ON_LRU | ACTIVE;
	if (wset_folio_has_extra_refs(folio))
		return ON_LRU | IN_BATCH;
	return ON_LRU;
}

/* The flag is also cleared when GUP activates a page, or MGLRU first lists it. */
static bool was_promoted(unsigned int before, unsigned int now)
{
	return now & ~before & (ACTIVE | IN_BATCH) ||
	       (before == ACTIVE && now & ON_LRU);
}

/*
 * Makes the page at @addr the marked one, if it can be one. Returns whether it was
 * that already, and has had its flag cleared.
 */
static bool check_page(struct wset_marked_page *marked, struct mm_struct *mm,
		       unsigned long addr, bool last_choice)
{
	struct vm_area_struct *vma = vma_lookup(mm, addr);
	bool cleared = false;
	struct page *page = NULL;
	spinlock_t *lock;
	pte_t *ptep;

	ptep = vma ? wset_walk_lock_pte(vma, addr, &lock, NULL) : NULL;
	if (!IS_ERR_OR_NULL(ptep))
		page = wset_walk_anon_page(ptep_get(ptep));
	if (page) {
		struct folio *folio = page_folio(page);
		unsigned int standing = standing_of(folio);

		cleared = !folio_test_referenced(folio) &&
			  addr == marked->addr &&
			  page_to_pfn(page) == marked->pfn &&
			  !was_promoted(marked->standing, standing) &&
			  !atomic_read(&marked->moved);
		/* A page that is shared after a fork would speak for both. */
		if (!PageAnonExclusive(page) && !last_choice)
			page = NULL;
		else if (!folio_test_referenced(folio))
			folio_set_referenced(folio);
		marked->standing = standing;
	}
	marked->pfn = page ? page_to_pfn(page) : 0;
	atomic_set(&marked->moved, 0);
	WRITE_ONCE(marked->addr, page ? addr : 0);
	if (!IS_ERR_OR_NULL(ptep))
		wset_walk_unlock(lock);
	return cleared;
}

/*
 * The page at @top is the last choice, shared or not, since a false alarm is
 * better than none. On the stack, reading /proc/PID/cmdline can give one.
 */
static bool check_below(struct wset_marked_page *marked, struct mm_struct *mm,
			unsigned long top)
{
	bool cleared = marked->addr && check_page(marked, mm, marked->addr,
						  marked->addr == top);
	unsigned int i;

	if (marked->addr && marked->addr != top)
		return cleared;
	for (i = 1; i <= CANDIDATES; i++) {
		check_page(marked, mm, top - i % CANDIDATES * PAGE_SIZE,
			   i == CANDIDATES);
		if (marked->addr)
			break;
	}
	return cleared;
}

/* Was a flag cleared since the last call? Sets them again for the next. */
bool wset_clear_refs_check(struct wset_clear_refs *state, struct mm_struct *mm)
{
	bool cleared;

	mmap_assert_locked(mm);

	cleared = check_below(&state->pages[0], mm,
			      READ_ONCE(mm->start_stack) & PAGE_MASK);
	/* Relocation and the zeroing of .bss leave anonymous pages there. */
	cleared |= check_below(&state->pages[1], mm,
			       (READ_ONCE(mm->end_data) - 1) & PAGE_MASK);
	return cleared;
}
