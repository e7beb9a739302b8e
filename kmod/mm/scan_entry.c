// SPDX-License-Identifier: GPL-2.0
/*
 * The scan of one entry: its accessed bits, and what is resident under it.
 *
 * A CPU that has a PMD entry in its paging-structure cache sets PTE bits without
 * setting the PMD's. So a table whose PMD entry we make old is rechecked in the
 * next full scan, after a flush. That is done only once a full scan has found
 * the table empty, so a hot table pays nothing, and a sampled scan cannot hide
 * young pages from the full one.
 */
#include "compat.h"
#include "mm/extents.h"
#include "mm/invalidate.h"
#include "mm/scan_entry.h"
#include "mm/split.h"
#include "mm/walk.h"

struct entry {
	struct wset_scan *scan;
	pmd_t *pmdp;
	struct wset_table *table;
	unsigned int shift;
	bool recheck;
	bool recount;
	struct wset_found found;
	struct wset_plane resident; /* if it recounts */
};

static void set_mark(const struct entry *entry, xa_mark_t mark, bool set)
{
	struct xarray *tree = &entry->scan->tables->tree;

	if (set)
		xa_set_mark(tree, entry->table->index, mark);
	else
		xa_clear_mark(tree, entry->table->index, mark);
}

/* Fills @masks for a table, and says whether there is anything to look at. */
static bool plan_table(const struct entry *entry, struct wset_pte_masks *masks)
{
	const struct wset_scan *scan = entry->scan;
	const struct wset_table *table = entry->table;
	const struct wset_node *node = NULL;
	unsigned int w;

	masks->clear_zero = scan->kind == WSET_SCAN_BASELINE;
	if (scan->clear)
		wset_sample_mask(scan->seed, table->index, entry->shift,
				 &masks->clear);
	else
		masks->clear = (struct wset_plane){};
	masks->look = masks->clear;
	if (!scan->read_rest)
		return true;
	/* A page of the total can still bring new lines. */
	if (scan->reader && !scan->hints->producer)
		node = xa_load(&scan->reader->nodes, table->index);
	if (!node) {
		wset_plane_fill(&masks->look);
		return true;
	}
	for (w = 0; w < WSET_NODE_WORDS; w++)
		masks->look.words[w] |=
			~(node->total.words[w] & table->resident.words[w]);
	return wset_plane_any(&masks->look);
}

/* The pages whose extents may be wrong or missing. */
static void find_unknown(const struct entry *entry, struct wset_plane *pages)
{
	const struct wset_table *table = entry->table;
	struct wset_plane known = table->resident;

	if (entry->scan->forked) {
		wset_extents_pages(table, &known);
		wset_plane_and(&known, &table->resident);
	}
	*pages = entry->recount ? entry->resident : table->resident;
	wset_plane_andnot(pages, &known);
	/* Such a page may have taken another's place since the scan began. */
	if (entry->scan->kind != WSET_SCAN_LAST && !table->gone_end)
		return;
	wset_plane_or(pages, &entry->found.young);
	if (entry->found.huge)
		wset_plane_fill(pages);
}

/* Needs the lock of what is @mapped. */
static void note(struct entry *entry, struct wset_mapped mapped)
{
	const struct wset_found *found = &entry->found;
	struct wset_tables *tables = entry->scan->tables;
	struct wset_table *table = entry->table;
	bool moved = entry->recount &&
		     !wset_plane_equal(&entry->resident, &table->resident);
	struct wset_plane unknown;

	table->has_zero |= wset_plane_any(&found->zero);
	xa_lock(&tables->tree);
	if (entry->scan->notes_extents &&
	    (!entry->scan->anonymous || tables->anon_users || table->extents)) {
		mapped.anonymous = entry->scan->anonymous;
		mapped.forked = entry->scan->forked;
		find_unknown(entry, &unknown);
		if (wset_plane_any(&unknown))
			wset_extents_note(tables, table, &mapped, &unknown);
	}
	if (moved || found->huge || wset_plane_any(&found->young) ||
	    wset_plane_any(&found->zero))
		wset_tables_note(tables, table, found);
	if (entry->recount) {
		wset_plane_and(&table->owed, &entry->resident);
		__xa_clear_mark(&tables->tree, table->index, WSET_RECOUNT);
	}
	xa_unlock(&tables->tree);
	if (moved)
		wset_table_set_resident(tables, table, &entry->resident);
}

/* The lock keeps the entry a table; RCU is not needed just to change it. */
static void age_table(const struct entry *entry, bool young)
{
	spinlock_t *lock = pmd_lock(entry->scan->mmap.mm, entry->pmdp);
	pmd_t pmd = READ_ONCE(*entry->pmdp);

	if (young && pmd_present(pmd))
		wset_arch_make_young(entry->pmdp);
	else if (wset_pmd_is_table(pmd))
		wset_arch_make_old(entry->pmdp);
	spin_unlock(lock);
}

/* Moves a table on from young to rechecked, and from there to skipped. */
static void retire_table(const struct entry *entry)
{
	bool baseline = entry->scan->kind == WSET_SCAN_BASELINE;
	bool young = pmd_young(READ_ONCE(*entry->pmdp));
	bool make_old = young &&
			(baseline || !wset_plane_any(&entry->found.young));

	/* The mark first, so the table never seems idle before it is. */
	if (make_old != entry->recheck)
		set_mark(entry, WSET_RECHECK, make_old);
	if (make_old)
		age_table(entry, false);
	if (!young && !entry->recheck && !baseline)
		entry->scan->cost.stranded +=
			wset_plane_weight(&entry->found.cleared);
}

/* This and scan_huge() return false if the entry is no longer of their kind. */
static bool scan_table(struct entry *entry)
{
	const struct wset_plane *resident = &entry->table->resident;
	struct wset_scan *scan = entry->scan;
	struct wset_pte_masks masks;
	spinlock_t *lock;
	pte_t *ptes;

	if (plan_table(entry, &masks) || entry->recount || scan->forked) {
		ptes = wset_walk_lock_table(scan->mmap.mm, entry->pmdp, &lock);
		if (!ptes)
			return false;
		scan->cost.cleared +=
			wset_arch_harvest(ptes, &masks, &entry->found);
		if (scan->kind != WSET_SCAN_LAST)
			entry->recount |=
				!wset_plane_any(resident) ||
				!wset_plane_subset(&entry->found.young,
						   resident);
		if (entry->recount)
			wset_arch_resident(ptes, &entry->resident);
		note(entry, (struct wset_mapped){ .ptes = ptes });
		wset_walk_unlock(lock);
		scan->cost.tables++;
		if (entry->table->split && scan->clear)
			wset_split_scanned(entry->table->split);
	}
	if (scan->ages)
		retire_table(entry);
	return true;
}

static bool scan_huge(struct entry *entry, bool clear)
{
	struct wset_scan *scan = entry->scan;
	spinlock_t *lock = pmd_lock(scan->mmap.mm, entry->pmdp);
	struct wset_found *found = &entry->found;
	pmd_t pmd = READ_ONCE(*entry->pmdp);

	if (!wset_pmd_is_huge(pmd)) {
		spin_unlock(lock);
		return false;
	}
	if (entry->table->split &&
	    wset_split_collapsed(scan->tables, entry->table->split,
				 entry->pmdp))
		pmd = READ_ONCE(*entry->pmdp);
	entry->recount = scan->kind != WSET_SCAN_LAST;
	if (wset_arch_huge_found(pmd_mkyoung(pmd), found) && found->huge)
		wset_plane_fill(&entry->resident);
	if (!pmd_young(pmd)) {
		*found = (struct wset_found){};
	} else if (clear && (found->huge || scan->kind == WSET_SCAN_BASELINE)) {
		wset_arch_make_old(entry->pmdp);
		wset_plane_fill(&found->cleared);
		scan->cost.cleared++;
	}
	note(entry, wset_mapped_huge(pmd));
	spin_unlock(lock);
	return true;
}

/* It is resident all along, and comes back without a word. */
static void note_migrating_huge(struct entry *entry)
{
	struct wset_tables *tables = entry->scan->tables;

	wset_plane_fill(&entry->resident);
	wset_table_set_resident(tables, entry->table, &entry->resident);
	xa_lock(&tables->tree);
	__xa_clear_mark(&tables->tree, entry->table->index, WSET_RECOUNT);
	wset_invalidate_table(tables, entry->table, 0, WSET_NODE_PAGES);
	xa_unlock(&tables->tree);
}

static void read_entry(struct entry *entry, bool clear)
{
	/* It goes round again only after a split or a collapse. */
	for (;;) {
		pmd_t pmd = READ_ONCE(*entry->pmdp);

		if (wset_pmd_is_table(pmd)) {
			if (scan_table(entry))
				return;
		} else if (wset_pmd_is_huge(pmd)) {
			if (scan_huge(entry, clear))
				break;
		} else {
			if (entry->recount && !pmd_none(pmd))
				note_migrating_huge(entry);
			break;
		}
	}
	if (entry->recheck && entry->scan->ages)
		set_mark(entry, WSET_RECHECK, false);
}

/* Makes young again what we made old, and nobody has been told of. */
static void give_back(const struct entry *entry)
{
	struct wset_plane owed;
	spinlock_t *lock;
	pte_t *ptes;

	if (!wset_tables_take_owed(entry->scan->tables, entry->table, &owed))
		return;
	ptes = wset_walk_lock_table(entry->scan->mmap.mm, entry->pmdp, &lock);
	if (ptes) {
		wset_arch_give_back(ptes, &owed);
		wset_walk_unlock(lock);
	}
	/* A huge page's own bit; and MGLRU looks under young entries only. */
	age_table(entry, true);
}

/* A bit is cleared only when there is a record to remember it. */
static bool get_table(struct entry *entry, unsigned long index)
{
	struct wset_scan *scan = entry->scan;
	struct wset_tables *tables = scan->tables;
	bool wanted;

	entry->table = wset_tables_find(tables, index);
	/* A split page is a sample already. */
	entry->shift = scan->has_files ||
				       (entry->table && entry->table->split) ?
			       0 :
			       scan->shift;
	if (entry->table && !scan->thinned)
		return true;
	xa_lock(&tables->tree);
	entry->table = wset_tables_get(tables, index);
	wanted = wset_tables_wanted(tables, index);
	/* The end of the scan then takes it for unmapped. */
	if (entry->table && !wanted)
		__xa_set_mark(&tables->tree, index, WSET_RECOUNT);
	xa_unlock(&tables->tree);
	if (entry->table && !wanted)
		give_back(entry);
	scan->out_of_memory |= wanted && !entry->table;
	return wanted && entry->table;
}

void wset_scan_pmd(struct wset_scan *scan, pmd_t *pmdp, unsigned long index,
		   bool recheck, bool recount)
{
	struct entry entry = {
		.scan = scan,
		.pmdp = pmdp,
		.recheck = recheck,
		.recount = recount,
	};
	bool clear;

	if ((pmd_none(READ_ONCE(*pmdp)) && !recheck) ||
	    !get_table(&entry, index))
		return;
	clear = scan->clear &&
		wset_sample_has_node(scan->seed, index, entry.shift);
	if (clear || scan->read_rest || recount || scan->forked)
		read_entry(&entry, clear);
	if (scan->kind == WSET_SCAN_LAST)
		give_back(&entry);
	wset_tables_release(scan->tables, entry.table);
}

/* Has anything but its accessed bit changed since the last scan? */
static bool gigantic_is_new(const struct wset_scan *scan, unsigned long first)
{
	unsigned long last = first + PTRS_PER_PMD - 1;

	return scan->recounts || scan->forked ||
	       xa_find(&scan->tables->tree, &first, last, WSET_RECOUNT);
}

/* Such a page is never reclaimed, so nothing is owed for it. */
void wset_scan_gigantic(struct wset_scan *scan, pud_t *pudp, unsigned long addr)
{
	unsigned long first = (addr & PUD_MASK) >> PMD_SHIFT, index;
	spinlock_t *lock = pud_lock(scan->mmap.mm, pudp);
	pud_t pud = READ_ONCE(*pudp);
	struct entry entry = {
		.scan = scan,
		.recount = scan->kind != WSET_SCAN_LAST,
		.found.huge = wset_arch_pud_young(pud),
	};

	if (entry.found.huge && scan->clear) {
		wset_arch_make_old(pudp);
		scan->cost.cleared++;
	}
	spin_unlock(lock);
	if (entry.found.huge)
		wset_tables_flag(scan->tables, WSET_SAMPLE_GIGANTIC);
	else if (!pud_present(pud) || !gigantic_is_new(scan, first))
		return;
	wset_plane_fill(&entry.resident);
	for (index = first; index < first + PTRS_PER_PMD; index++) {
		struct wset_tables *tables = scan->tables;

		xa_lock(&tables->tree);
		entry.table = wset_tables_get(tables, index);
		xa_unlock(&tables->tree);
		if (entry.table)
			note(&entry, wset_mapped_gigantic(pud, index));
	}
}
