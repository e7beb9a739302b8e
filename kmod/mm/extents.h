/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_EXTENTS_H
#define _WSET_EXTENTS_H

#include <linux/mm.h>

#include "mm/tables.h"

/* What maps 2 MiB: a page table, or else a huge page. */
struct wset_mapped {
	pte_t *ptes;
	unsigned long pfn; /* the first of the 512 */
	bool writable;
	bool anonymous; /* the table is known to map nothing else */
	bool forked; /* a child may have had its pages, whatever they say now */
};

static inline struct wset_mapped wset_mapped_huge(pmd_t pmd)
{
	return (struct wset_mapped){ .pfn = pmd_pfn(pmd),
				     .writable = pmd_write(pmd) };
}

/* The part of a 1 GiB page that table @index stands for. */
static inline struct wset_mapped wset_mapped_gigantic(pud_t pud,
						      unsigned long index)
{
	return (struct wset_mapped){
		.pfn = pud_pfn(pud) + index % PTRS_PER_PMD * WSET_NODE_PAGES,
		.writable = pud_write(pud),
	};
}

/* These need the tables' spinlock. */
void wset_extents_note(struct wset_tables *tables, struct wset_table *table,
		       const struct wset_mapped *mapped,
		       const struct wset_plane *pages);
void wset_extents_pages(const struct wset_table *table,
			struct wset_plane *pages);

#endif /* _WSET_EXTENTS_H */
