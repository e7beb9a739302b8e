// SPDX-License-Identifier: GPL-2.0
/*
 * Which pages of a table another mapping could have too, and what they belong to.
 *
 * A page is identified when a scan finds it resident, and again if it is young
 * at its unmap, since it may have come and gone between two scans. The caller
 * keeps the page table alive, but may not have its lock: a struct page that has
 * been freed or reused is still safe to read, though not to follow.
 */
#include <linux/memory_hotplug.h>

#include "compat.h"
#include "mm/extents.h"
#include "mm/file_id.h"
#include "mm/invalidate.h"

/* An unmap searches them with interrupts off. Small libraries take two each. */
#define MAX_EXTENTS 128

/* One table's extents, while they are being brought up to date. */
struct update {
	struct wset_tables *tables;
	struct wset_table *table;
	bool forked;
	bool failed; /* for want of memory */
	bool full; /* at the most versions */
	struct wset_plane known; /* the pages that had an extent */
	struct wset_plane private;
	struct wset_extent run; /* pages that are yet to be assigned */
	/* The last ones met, since neighbours are alike. */
	const struct address_space *mapping;
	u64 file;
	const struct wset_extent *kept;
};

void wset_extents_pages(const struct wset_table *table,
			struct wset_plane *pages)
{
	const struct wset_extent *extent;

	*pages = (struct wset_plane){};
	for (extent = table->extents; extent; extent = extent->next)
		wset_plane_or(pages, &extent->pages);
}

static bool is_extent(const struct wset_extent *extent,
		      struct wset_object object, long offset)
{
	return extent->object.kind == object.kind &&
	       extent->object.id == object.id && extent->offset == offset;
}

/* Takes @pages from every extent but @kept. Returns one that is empty, if any. */
static struct wset_extent *take_pages(struct wset_table *table,
				      const struct wset_plane *pages,
				      const struct wset_extent *kept)
{
	struct wset_extent *extent, *empty = NULL;
	struct wset_plane others;

	wset_plane_fill(&others);
	wset_plane_andnot(&others, pages);
	for (extent = table->extents; extent; extent = extent->next) {
		if (extent != kept &&
		    !wset_plane_subset(&extent->pages, &others)) {
			wset_plane_and(&extent->pages, &others);
			table->remapped = true;
		}
		if (!wset_plane_any(&extent->pages))
			empty = extent;
	}
	return empty;
}

static void end_run(struct update *update)
{
	struct wset_table *table = update->table;
	struct wset_extent *run = &update->run, *extent, *empty = NULL;
	unsigned int count = 0;

	if (!wset_plane_any(&run->pages))
		return;
	for (extent = table->extents;
	     extent && !is_extent(extent, run->object, run->offset); count++)
		extent = extent->next;
	if (count < MAX_EXTENTS ||
	    wset_plane_common(&run->pages, &update->known))
		empty = take_pages(table, &run->pages, extent);
	extent = extent ?: empty;
	if (!extent && count >= MAX_EXTENTS) {
		table->lacks_extents = true;
	} else if (!extent) {
		extent = wset_tables_alloc(update->tables, sizeof(*extent));
		update->failed |= !extent;
		if (extent) {
			extent->next = table->extents;
			table->extents = extent;
		}
	}
	if (extent && !wset_plane_subset(&run->pages, &extent->pages)) {
		wset_extent_set_object(extent, run->object);
		extent->offset = run->offset;
		wset_plane_or(&extent->pages, &run->pages);
		table->remapped = true;
	}
	run->pages = (struct wset_plane){};
}

/* @page of the table is at @offset of @object. */
static void add_page(struct update *update, unsigned int page,
		     struct wset_object object, unsigned long offset)
{
	if (!is_extent(&update->run, object, offset - page)) {
		end_run(update);
		wset_extent_set_object(&update->run, object);
		update->run.offset = offset - page;
	}
	wset_plane_set(&update->run.pages, page);
}

static void note_file(struct update *update, unsigned int page,
		      unsigned long pfn, struct folio *folio, bool huge)
{
	const struct address_space *mapping =
		folio ? READ_ONCE(folio->mapping) : NULL;
	struct wset_object object = { .kind = WSET_OBJECT_FILE };
	unsigned long offset;

	/* A device's page or the vDSO's has nothing but its frame to tell it by. */
	if (!mapping) {
		add_page(update, page, object, pfn);
		return;
	}
	if (mapping != update->mapping)
		update->file = wset_file_id_nofault(mapping);
	update->mapping = mapping;
	object.id = update->file;
	offset = pfn - folio_pfn(folio);
	if (wset_page_flag(&folio->page, PG_swapbacked))
		object.kind = WSET_OBJECT_SHARED;
	if (huge && folio_test_hugetlb(folio)) {
		/* The unit of its index differs between kernels. */
		object.kind = WSET_OBJECT_SHARED;
		object.id += READ_ONCE(folio->index);
	} else {
		offset += READ_ONCE(folio->index);
	}
	add_page(update, page, object, offset);
}

/* A page that was shared once has been counted as such, and stays so. */
static bool keeps_version(struct update *update, unsigned int page,
			  unsigned long pfn)
{
	const struct wset_extent *extent = update->kept;
	const struct wset_anon_version *version;

	if (!wset_plane_test(&update->known, page))
		return false;
	if (!extent || !wset_plane_test(&extent->pages, page))
		extent = update->table->extents;
	while (extent && !wset_plane_test(&extent->pages, page))
		extent = extent->next;
	update->kept = extent;
	version = extent ? wset_object_version(&extent->object) : NULL;
	return version && READ_ONCE(version->tags[(extent->offset + page) &
						  (WSET_NODE_PAGES - 1)]) ==
				  wset_anon_tag(pfn);
}

static struct wset_anon_version *
get_version(struct update *update, const struct wset_anon_page *anon, bool adds)
{
	struct wset_anon_version *near =
		wset_object_version(&update->run.object);
	struct wset_anon_version *version, *spare;

	if (update->full)
		return NULL;
	version = wset_anon_find(anon, near, adds, NULL);
	if (version || !adds || update->failed)
		return version;
	spare = wset_tables_alloc_version(update->tables);
	update->failed |= !spare;
	version = wset_anon_find(anon, near, true, spare);
	update->full = spare && !version;
	wset_anon_put(spare);
	return version;
}

static void note_anon(struct update *update, unsigned int page,
		      unsigned long pfn, struct folio *folio, bool huge,
		      bool exclusive)
{
	struct wset_object object = { .kind = WSET_OBJECT_ANON };
	struct wset_anon_page anon = {
		.anon_vma = (unsigned long)READ_ONCE(folio->mapping),
		.offset = READ_ONCE(folio->index) + pfn - folio_pfn(folio),
		.pfn = pfn,
	};

	if (keeps_version(update, page, pfn))
		return;
	if (huge && folio_test_hugetlb(folio))
		anon.offset = update->table->index * WSET_NODE_PAGES + page;
	/* A merged page has no offset, and an extent for each would cost too much. */
	if ((!exclusive || update->forked) && !folio_test_ksm(folio))
		object.version = get_version(update, &anon, !exclusive);
	if (object.version) {
		add_page(update, page, object, anon.offset % WSET_NODE_PAGES);
		wset_anon_put(object.version);
		return;
	}
	wset_plane_set(&update->private, page);
	update->table->lacks_extents |= !exclusive;
}

static void note_page(struct update *update, unsigned int page,
		      unsigned long pfn, bool writable, bool huge)
{
	struct page *frame = pfn_to_online_page(pfn);
	struct folio *folio = frame ? page_folio(frame) : NULL;

	if (!folio || !folio_test_anon(folio)) {
		note_file(update, page, pfn, folio, huge);
		return;
	}
	if (!update->tables->anon_users) {
		wset_plane_set(&update->private, page);
		return;
	}
	/* A hugetlb page has the flag in its head alone. */
	if (huge && folio_test_hugetlb(folio))
		frame = &folio->page;
	note_anon(update, page, pfn, folio, huge,
		  writable || wset_page_flag(frame, PG_anon_exclusive));
}

static void note_entry(struct update *update, const struct wset_mapped *mapped,
		       unsigned int page)
{
	bool writable = mapped->writable;
	unsigned long pfn = mapped->pfn + page;

	if (mapped->ptes) {
		pte_t pte = ptep_get(mapped->ptes + page);

		if (!pte_present(pte) || pte_special(pte))
			return;
		pfn = pte_pfn(pte);
		writable = pte_write(pte);
	}
	/* The common case, which need not miss the cache on a struct page. */
	if (!mapped->anonymous || !writable || mapped->forked)
		note_page(update, page, pfn, writable, !mapped->ptes);
	else if (!keeps_version(update, page, pfn))
		wset_plane_set(&update->private, page);
}

/* Identifies @pages. If it cannot, the table says so, and is tried again. */
void wset_extents_note(struct wset_tables *tables, struct wset_table *table,
		       const struct wset_mapped *mapped,
		       const struct wset_plane *pages)
{
	struct update update = {
		.tables = tables,
		.table = table,
		.forked = mapped->forked,
	};
	unsigned int w, slot;
	u64 rest;

	lockdep_assert_held(&tables->tree.xa_lock);
	wset_extents_pages(table, &update.known);
	for (w = 0; w < WSET_NODE_WORDS; w++)
		wset_for_each_bit(slot, rest, pages->words[w])
			note_entry(&update, mapped, w * WSET_WORD_PAGES + slot);
	end_run(&update);
	wset_extent_set_object(&update.run, (struct wset_object){});
	take_pages(table, &update.private, NULL);
	if (update.failed) {
		table->lacks_extents = true;
		wset_invalidate_table(tables, table, 0, WSET_NODE_PAGES);
	}
	table->lacked_extents |= table->lacks_extents;
	if (table->remapped || table->lacks_extents)
		wset_tables_make_fresh(tables, table);
}
