// SPDX-License-Identifier: GPL-2.0
/*
 * Reading a target's hints. See <uapi/wset_hints.h>.
 *
 * All of it is the target's memory and may be anything at any time. It is
 * reached through the page tables, under their lock, so it is never faulted in,
 * and a page cannot be swapped, migrated or shared while we write to it.
 */

#include <linux/mm.h>

#include "mm/hints.h"
#include "mm/walk.h"

#define BYTES_PER_PAGE WSET_PAGE_LINES
#define WORDS_PER_PAGE (BYTES_PER_PAGE / sizeof(u64))

/* Ours have a few; past this many, the rest is counted. */
#define MAX_OWN_VMAS 1024

/* One page of shadow has the hints of one word of a plane. */
static_assert(WSET_WORD_PAGES * BYTES_PER_PAGE == PAGE_SIZE);
static_assert(WSET_HINTS_ALIGN == PMD_SIZE);

static bool header_is_valid(const struct wset_hints_header *header)
{
	return header->magic == WSET_HINTS_MAGIC &&
	       header->version == WSET_HINTS_VERSION &&
	       !(header->flags & ~WSET_HINTS_COMPLETE) && !header->reserved &&
	       (header->producer == WSET_PRODUCER_RUNTIME ||
		header->producer == WSET_PRODUCER_VALGRIND) &&
	       IS_ALIGNED(header->shadow | header->shadow_size,
			  WSET_HINTS_ALIGN) &&
	       header->shadow_size && header->shadow < TASK_SIZE_MAX &&
	       header->shadow_size <= TASK_SIZE_MAX - header->shadow;
}

static bool read_header(struct mm_struct *mm, struct wset_hints_header *header)
{
	struct vm_area_struct *vma = vma_lookup(mm, WSET_HINTS_HEADER);
	struct page *page = NULL;
	spinlock_t *lock;
	pte_t *ptep, pte;

	if (!vma || !vma_is_anonymous(vma))
		return false;
	ptep = wset_walk_lock_pte(vma, WSET_HINTS_HEADER, &lock, NULL);
	if (IS_ERR_OR_NULL(ptep))
		return false;
	pte = ptep_get(ptep);
	page = wset_walk_anon_page(pte);
	if (page) {
		const struct wset_hints_header *live = page_address(page);
		/* The producer stores the magic last. */
		u64 magic = smp_load_acquire(&live->magic);

		/* It may be changing, so only the copy is ever checked and used. */
		*header = data_race(*live);
		barrier();
		header->magic = magic;
	}
	wset_walk_unlock(lock);
	return page;
}

static bool has_runtime_area(struct mm_struct *mm)
{
	struct vm_area_struct *vma = vma_lookup(mm, WSET_RUNTIME_AREA);

	return vma && vma->vm_start == WSET_RUNTIME_AREA &&
	       vma->vm_flags & VM_DONTDUMP;
}

/* MADV_WIPEONFORK says that the program does not mind finding zeros here. */
static bool is_shadow(struct vm_area_struct *vma)
{
	return vma && vma_is_anonymous(vma) && vma->vm_flags & VM_WIPEONFORK;
}

/* A runtime maps first and advises later, so what is still empty passes too. */
static bool may_be_own(struct vm_area_struct *vma, bool in_shadow)
{
	if (vma->vm_start >= WSET_RUNTIME_AREA &&
	    vma->vm_end <= WSET_RUNTIME_AREA + WSET_RUNTIME_AREA_SIZE &&
	    vma->vm_flags & (VM_DONTDUMP | VM_SHARED))
		return true;
	return (in_shadow && is_shadow(vma)) ||
	       (vma_is_anonymous(vma) && !READ_ONCE(vma->anon_vma));
}

/* Where, from @start up to @end, the first table with other memory begins. */
static unsigned long own_end(struct mm_struct *mm, unsigned long start,
			     unsigned long end, bool in_shadow)
{
	VMA_ITERATOR(iterator, mm, start);
	struct vm_area_struct *vma;
	unsigned int vmas = 0;

	for_each_vma_range(iterator, vma, end)
		if (++vmas > MAX_OWN_VMAS || !may_be_own(vma, in_shadow))
			return max(start, vma->vm_start & PMD_MASK);
	return end;
}

/*
 * Looks for a header. One that is out of reach, swapped say, stays in force.
 * Returns whether other memory than before is to be left out.
 */
bool wset_hints_probe(struct wset_hints *hints, struct mm_struct *mm)
{
	const struct wset_hints old = *hints;
	struct wset_hints_header header;

	mmap_assert_locked(mm);
	if (read_header(mm, &header)) {
		*hints = (struct wset_hints){};
		if (header_is_valid(&header)) {
			hints->shadow = header.shadow;
			hints->shadow_size = header.shadow_size;
			hints->producer = header.producer;
			hints->complete = header.flags & WSET_HINTS_COMPLETE;
		}
	}
	if (hints->producer)
		hints->shadow_end = own_end(mm, hints->shadow,
					    hints->shadow + hints->shadow_size,
					    true);
	if (old.area_end || has_runtime_area(mm))
		hints->area_end = own_end(
			mm, WSET_RUNTIME_AREA,
			WSET_RUNTIME_AREA + WSET_RUNTIME_AREA_SIZE, false);
	return hints->shadow != old.shadow ||
	       hints->shadow_end != old.shadow_end ||
	       hints->area_end != old.area_end ||
	       hints->complete != old.complete;
}

/* Dirty too, or a write through the direct map could be lost to a swap copy. */
static bool may_write(pte_t pte, struct page *page)
{
	return pte_write(pte) && pte_dirty(pte) && PageAnonExclusive(page);
}

/* One bit for each byte of @bytes that is not zero. */
static u64 pack(u64 bytes)
{
	const u64 low7 = 0x7f7f7f7f7f7f7f7fULL;
	u64 tops = (((bytes & low7) + low7) | bytes) & ~low7;

	return (tops >> 7) * 0x0102040810204080ULL >> 56;
}

/* The swap is atomic, so a hint that is stored meanwhile is kept or taken. */
static u64 take_page(u64 *words, bool wipe)
{
	unsigned int i;
	u64 lines = 0;

	for (i = 0; i < WORDS_PER_PAGE; i++) {
		u64 bytes = READ_ONCE(words[i]);

		if (bytes && wipe)
			bytes = xchg(&words[i], 0);
		lines |= pack(bytes) << 8 * i;
	}
	return lines;
}

static int take_from(pte_t pte, u64 wanted, u64 *pages, u64 *lines)
{
	struct page *page = wset_walk_anon_page(pte);
	unsigned int slot;
	u64 *words, rest;
	bool writable;

	if (!page) {
		bool empty = pte_none(pte) ||
			     (pte_present(pte) && is_zero_pfn(pte_pfn(pte)));

		return empty ? 0 : -EFAULT;
	}
	words = page_address(page);
	writable = may_write(pte, page);
	wset_for_each_bit(slot, rest, wanted) {
		lines[slot] =
			take_page(words + slot * WORDS_PER_PAGE, writable);
		if (!lines[slot])
			continue;
		/* Hints that cannot be wiped may be of any earlier window. */
		if (!writable)
			return -EFAULT;
		*pages |= BIT_ULL(slot);
	}
	return 0;
}

/*
 * Takes the hints of @pages, among the 64 pages from @addr on. Leaves in @pages
 * those that had any, and their lines in @lines. -EFAULT: out of reach.
 */
int wset_hints_take(const struct wset_hints *hints, struct mm_struct *mm,
		    unsigned long addr, u64 *pages, u64 lines[WSET_WORD_PAGES])
{
	unsigned long offset = addr >> WSET_HINTS_LINE_SHIFT;
	struct vm_area_struct *vma;
	u64 wanted = *pages;
	spinlock_t *lock;
	pte_t *ptep;
	int err;

	mmap_assert_locked(mm);

	*pages = 0;
	if (offset >= hints->shadow_size)
		return 0;
	vma = vma_lookup(mm, hints->shadow + offset);
	if (!is_shadow(vma))
		return -EFAULT;
	ptep = wset_walk_lock_pte(vma, hints->shadow + offset, &lock, NULL);
	if (IS_ERR_OR_NULL(ptep))
		return PTR_ERR_OR_ZERO(ptep);
	err = take_from(ptep_get(ptep), wanted, pages, lines);
	wset_walk_unlock(lock);
	return err;
}

static unsigned long wipe_page(void *unused, struct vm_area_struct *vma,
			       unsigned long addr)
{
	unsigned long next;
	struct page *page;
	spinlock_t *lock;
	pte_t *ptep, pte;

	if (!is_shadow(vma))
		return vma->vm_end;
	ptep = wset_walk_lock_pte(vma, addr, &lock, &next);
	if (IS_ERR_OR_NULL(ptep))
		return next;
	pte = ptep_get(ptep);
	page = wset_walk_anon_page(pte);
	if (page && may_write(pte, page))
		clear_page(page_address(page));
	wset_walk_unlock(lock);
	return next;
}

/* Discards the hints that were stored before tracking began. */
int wset_hints_wipe(const struct wset_hints *hints, struct wset_mmap_ctl *mmap)
{
	return wset_mmap_walk(mmap, hints->shadow,
			      hints->shadow + hints->shadow_size, wipe_page,
			      NULL);
}
