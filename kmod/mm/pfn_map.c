// SPDX-License-Identifier: GPL-2.0
/*
 * Which page frames a process has touched that another could have too.
 *
 * This is noted with the accessed bit, since the entry may be gone by the time
 * that the window closes. The caller keeps the table alive, but may hold no
 * lock: a struct page that has been freed or reused is still safe to read.
 */

#include <linux/hash.h>
#include <linux/memory_hotplug.h>

#include "compat.h"
#include "mm/pfn_map.h"

/* What a page's struct page says. */
struct identity {
	unsigned long pfn;
	enum wset_frame_kind kind;
	bool exclusive;
	/* For a file, these say which page of which. */
	const void *mapping;
	pgoff_t offset;
};

static struct identity identify(unsigned long pfn, bool writable, bool huge)
{
	struct identity seen = { .pfn = pfn, .kind = WSET_FRAME_FILE };
	struct page *page = pfn_to_online_page(pfn);
	struct folio *folio;

	/* Device memory has nothing to tell it by. */
	if (!page)
		return seen;
	folio = page_folio(page);
	if (folio_test_anon(folio)) {
		seen.kind = WSET_FRAME_ANON;
		seen.exclusive = writable ||
				 wset_page_flag(page, PG_anon_exclusive);
		return seen;
	}
	if (wset_page_flag(&folio->page, PG_swapbacked) ||
	    (huge && folio_test_hugetlb(folio)))
		seen.kind = WSET_FRAME_SHARED;
	seen.mapping = READ_ONCE(folio->mapping);
	seen.offset = READ_ONCE(folio->index) + pfn - folio_pfn(folio);
	return seen;
}

/* A fork keeps addresses, so an anonymous page is known by its own. */
static unsigned long frame_of(const struct identity *seen,
			      unsigned long page_number)
{
	unsigned long content = page_number;

	if (seen->kind != WSET_FRAME_ANON)
		content = hash_ptr(seen->mapping, 32) + seen->offset;
	return (unsigned long)hash_long(content, WSET_FRAME_TAG_BITS)
		       << WSET_FRAME_TAG_SHIFT |
	       seen->pfn << WSET_FRAME_SHIFT | seen->kind;
}

/* One table's frames, while they are being brought up to date. */
struct update {
	struct wset_tables *tables;
	unsigned long index;
	enum wset_sighting sighting;
	struct wset_pfn_map *map;
	bool changed;
};

static struct update begin_update(struct wset_tables *tables,
				  unsigned long index,
				  enum wset_sighting sighting)
{
	return (struct update){
		.tables = tables,
		.index = index,
		.sighting = sighting,
		.map = wset_table_map(wset_tables_find(tables, index)),
	};
}

/* Returns false if there is no memory; the samples then say so. */
static bool update_page(struct update *update, unsigned int page,
			const struct identity *seen)
{
	struct wset_pfn_map *map = update->map;
	unsigned long old = map ? READ_ONCE(map->frames[page]) : 0;
	unsigned long frame = 0;

	/* A frame that was shared once has been counted as such. */
	if (!seen->exclusive || update->sighting == WSET_SEEN_AFTER_FORK ||
	    (old && wset_frame_pfn(old) == seen->pfn &&
	     wset_frame_kind(old) == WSET_FRAME_ANON))
		frame = frame_of(seen, update->index * WSET_NODE_PAGES + page);
	if (frame == old)
		return true;
	map = map ?: wset_tables_get_map(update->tables, update->index);
	if (!map)
		return false;
	if (wset_frame_kind(frame) >= WSET_FRAME_FILE)
		WRITE_ONCE(map->has_files, true);
	WRITE_ONCE(map->frames[page], frame);
	/* Ordered, so whoever takes the bit sees the frame. */
	test_and_set_bit(page, map->changed);
	update->map = map;
	update->changed = true;
	return true;
}

static void end_update(const struct update *update)
{
	if (update->changed)
		wset_tables_note_remapped(update->tables, update->index);
}

static bool update_entry(struct update *update, unsigned int page, pte_t pte)
{
	struct identity seen;

	if (!pte_present(pte) || pte_special(pte))
		return true;
	/* The common case, which need not miss the cache on a struct page. */
	if (update->sighting == WSET_SEEN_ANONYMOUS && pte_write(pte))
		seen = (struct identity){
			.pfn = pte_pfn(pte),
			.kind = WSET_FRAME_ANON,
			.exclusive = true,
		};
	else
		seen = identify(pte_pfn(pte), pte_write(pte), false);
	return update_page(update, page, &seen);
}

void wset_pfn_map_note_table(struct wset_tables *tables, unsigned long index,
			     pte_t *ptes, const struct wset_plane *pages,
			     enum wset_sighting sighting)
{
	struct update update = begin_update(tables, index, sighting);
	unsigned int w, slot;
	u64 rest;

	for (w = 0; w < WSET_NODE_WORDS; w++) {
		wset_for_each_bit(slot, rest, pages->words[w]) {
			unsigned int page = w * WSET_WORD_PAGES + slot;

			if (!update_entry(&update, page, ptep_get(ptes + page)))
				return;
		}
	}
	end_update(&update);
}

static void note_run(struct wset_tables *tables, unsigned long index,
		     struct identity seen, enum wset_sighting sighting)
{
	struct update update = begin_update(tables, index, sighting);
	unsigned int page;

	if (!update.map && seen.exclusive && sighting != WSET_SEEN_AFTER_FORK)
		return;
	for (page = 0; page < WSET_NODE_PAGES; page++) {
		if (!update_page(&update, page, &seen))
			return;
		seen.pfn++;
		seen.offset++;
	}
	end_update(&update);
}

void wset_pfn_map_note_huge(struct wset_tables *tables, unsigned long index,
			    pmd_t pmd, enum wset_sighting sighting)
{
	note_run(tables, index, identify(pmd_pfn(pmd), pmd_write(pmd), true),
		 sighting);
}

/* Notes the 2 MiB of a 1 GiB page that table @index stands for. */
void wset_pfn_map_note_gigantic(struct wset_tables *tables, unsigned long index,
				pud_t pud, enum wset_sighting sighting)
{
	struct identity seen = identify(pud_pfn(pud), pud_write(pud), true);
	unsigned long skipped = index % PTRS_PER_PMD * WSET_NODE_PAGES;

	seen.pfn += skipped;
	seen.offset += skipped;
	note_run(tables, index, seen, sighting);
}
