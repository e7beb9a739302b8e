// SPDX-License-Identifier: GPL-2.0
/*
 * Huge pages that are mapped by small entries for a while, to see inside them.
 *
 * Subscribers still get such a page as a huge one, so their figures are what they
 * would have been. The small pages go only to the one that split it.
 */
#include <linux/userfaultfd_k.h>

#include "compat.h"
#include "mm/split.h"
#include "mm/walk.h"

static void end(struct wset_split *split)
{
	if (split->state != WSET_SPLIT_OVER)
		split->table->split = NULL;
	WRITE_ONCE(split->state, WSET_SPLIT_OVER);
}

/*
 * Its entry, which is locked, is huge. A collapse makes that young with no access,
 * so one that we asked for is made old, and only may have been touched since.
 * Returns true if so, and a flush is due.
 */
bool wset_split_collapsed(struct wset_tables *tables, struct wset_split *split,
			  pmd_t *pmdp)
{
	bool ours = split->state == WSET_SPLIT_DUE;
	struct wset_plane all;

	if (split->state != WSET_SPLIT_CHOSEN)
		end(split);
	if (!ours)
		return false;
	wset_arch_make_old(pmdp);
	xa_lock(&tables->tree);
	wset_plane_fill(&split->table->owed);
	xa_unlock(&tables->tree);
	wset_plane_fill(&all);
	wset_tables_note_unsure(tables, split->table->index, &all);
	return true;
}

void wset_split_publish(struct wset_split *split, struct wset_touched *touched)
{
	wset_plane_or(&split->pending, &touched->pages);
	touched->huge |= wset_plane_any(&touched->pages);
	/* The kernel would have split it by now. */
	if (wset_plane_weight(&split->table->resident) < WSET_NODE_PAGES)
		end(split);
}

/* Needs the mmap lock. NULL unless anonymous @vma has all of the entry at @addr. */
static pmd_t *find_pmd(struct vm_area_struct *vma, unsigned long addr)
{
	unsigned long next;
	pud_t pud;

	if (!vma || !vma_is_anonymous(vma) || vma->vm_start > addr ||
	    vma->vm_end < addr + PMD_SIZE ||
	    !wset_walk_pud(vma->vm_mm, addr, &pud, &next) || pud_leaf(pud))
		return NULL;
	return pmd_offset(&pud, addr);
}

/* Only a page that could be collapsed again, at no cost in memory. */
static bool can_split(struct vm_area_struct *vma, pmd_t *pmdp)
{
	struct folio *folio = NULL;
	spinlock_t *lock;
	bool can;
	pmd_t pmd;

	if (!pmdp || vma->vm_flags & (VM_LOCKED | VM_NOHUGEPAGE) ||
	    userfaultfd_armed(vma) || wset_mm_thp_disabled(vma->vm_mm))
		return false;
	lock = pmd_lock(vma->vm_mm, pmdp);
	pmd = READ_ONCE(*pmdp);
	/* One that is writable is not shared, nor the zero page. */
	if (wset_pmd_is_huge(pmd) && pmd_write(pmd))
		folio = page_folio(pmd_page(pmd));
	/* MADV_FREE clears the first, and a collapse would undo that. */
	can = folio && folio_test_swapbacked(folio) &&
	      !folio_maybe_dma_pinned(folio);
	spin_unlock(lock);
	return can;
}

struct surveyor {
	struct wset_subscriber *subscriber;
	struct wset_survey *survey;
};

static void choose(const struct surveyor *surveyor, struct wset_table *table)
{
	struct wset_subscriber *subscriber = surveyor->subscriber;
	/* Of its own, since a failure here loses no page. */
	struct wset_pool pool = { .account = subscriber->pool.account };
	struct wset_split *split = wset_pool_alloc(&pool, sizeof(*split));

	if (!split)
		return;
	split->table = table;
	table->split = split;
	table->nodes++;
	list_add_tail(&split->link, &subscriber->splits);
	surveyor->survey->room--;
}

static unsigned long survey_step(void *context, struct vm_area_struct *vma,
				 unsigned long addr)
{
	const struct surveyor *surveyor = context;
	struct wset_survey *survey = surveyor->survey;
	unsigned long index = addr >> PMD_SHIFT, base;
	const struct wset_node *node;
	pmd_t *pmdp;

	node = xa_find(&surveyor->subscriber->nodes, &index, ULONG_MAX,
		       XA_PRESENT);
	if (!node)
		return TASK_SIZE_MAX;
	base = index << PMD_SHIFT;
	if (base > addr)
		return base;
	if (!(node->huge & BIT(WSET_LEVEL_TOTAL)) || !node->table ||
	    wset_plane_weight(&node->resident) < WSET_NODE_PAGES)
		return base + PMD_SIZE;

	pmdp = find_pmd(vma, base);
	if (node->table->split || !survey->can_collapse ||
	    !can_split(vma, pmdp)) {
		survey->unsplittable += node->table->split || !pmdp ||
					wset_pmd_is_huge(READ_ONCE(*pmdp));
		return base + PMD_SIZE;
	}
	if (survey->stride && survey->room &&
	    survey->splittable % survey->stride == survey->phase)
		choose(surveyor, node->table);
	survey->splittable++;
	return base + PMD_SIZE;
}

/* Adds to the counts of @survey. -EAGAIN: part of the memory was not reached. */
int wset_split_survey(struct wset_subscriber *subscriber,
		      struct wset_mmap_ctl *mmap, struct wset_survey *survey)
{
	struct surveyor surveyor = { subscriber, survey };

	return wset_mmap_walk(mmap, 0, TASK_SIZE_MAX, survey_step, &surveyor);
}

/*
 * If it returns true, it has taken the mmap lock, and a chosen page can be split.
 * That calls others' MMU notifiers, so the caller drops the source's lock first.
 */
bool wset_split_begin(struct wset_split *split, struct wset_mmap_ctl *mmap)
{
	unsigned long addr = wset_split_address(split);
	struct vm_area_struct *vma;

	if (split->state == WSET_SPLIT_CHOSEN && !wset_mmap_lock(mmap)) {
		vma = vma_lookup(mmap->mm, addr);
		if (can_split(vma, find_pmd(vma, addr)))
			return true;
		wset_mmap_unlock(mmap);
	}
	end(split);
	return false;
}

/* Do small entries map 512 pages, none of them given back by MADV_FREE? */
static bool is_whole(struct mm_struct *mm, pmd_t *pmdp)
{
	spinlock_t *lock;
	pte_t *ptes = wset_walk_lock_table(mm, pmdp, &lock);
	unsigned int i;

	if (!ptes)
		return false;
	for (i = 0; i < WSET_NODE_PAGES; i++) {
		pte_t pte = ptep_get(ptes + i);
		struct page *page = wset_walk_anon_page(pte);

		if (page ? !folio_test_swapbacked(page_folio(page)) :
			   !wset_pte_is_migrating(pte))
			break;
	}
	wset_walk_unlock(lock);
	return i == WSET_NODE_PAGES;
}

/* Finds out what has become of a page that was to be split, or collapsed. */
void wset_split_check(struct wset_subscriber *subscriber,
		      struct wset_split *split, struct wset_mmap_ctl *mmap)
{
	unsigned long addr = wset_split_address(split);
	struct mm_struct *mm = mmap->mm;
	bool flush = false;
	spinlock_t *lock;
	pmd_t *pmdp;

	lockdep_assert_held(&subscriber->source->lock);

	if (split->state == WSET_SPLIT_CHOSEN)
		WRITE_ONCE(split->state, WSET_SPLIT_WATCHED);
	if (split->state == WSET_SPLIT_OVER || wset_mmap_lock(mmap))
		return;
	pmdp = find_pmd(vma_lookup(mm, addr), addr);
	if (pmdp) {
		lock = pmd_lock(mm, pmdp);
		flush = wset_pmd_is_huge(READ_ONCE(*pmdp)) &&
			wset_split_collapsed(&subscriber->source->tables, split,
					     pmdp);
		spin_unlock(lock);
	}
	if (!pmdp || !is_whole(mm, pmdp))
		end(split);
	wset_mmap_unlock(mmap);
	if (flush)
		wset_arch_flush_tlb(mm, true);
}

/* It leaves the page as it is. */
void wset_split_free(struct wset_subscriber *subscriber,
		     struct wset_split *split)
{
	struct wset_table *table = split->table;
	struct wset_pool pool = { .account = subscriber->pool.account };

	lockdep_assert_held(&subscriber->source->lock);

	end(split);
	list_del(&split->link);
	wset_pool_free(&pool, split, sizeof(*split));
	table->nodes--;
	wset_tables_release(&subscriber->source->tables, table);
}
