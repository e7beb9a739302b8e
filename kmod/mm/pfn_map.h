/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_PFN_MAP_H
#define _WSET_PFN_MAP_H

#include "mm/tables.h"

/* What the caller knows of the pages that it has found. */
enum wset_sighting {
	WSET_SEEN_ANYWHERE,
	WSET_SEEN_ANONYMOUS, /* the table maps nothing else */
	WSET_SEEN_AFTER_FORK, /* a child may have had them, whatever they say now */
};

void wset_pfn_map_note_table(struct wset_tables *tables, unsigned long index,
			     pte_t *ptes, const struct wset_plane *pages,
			     enum wset_sighting sighting);
void wset_pfn_map_note_huge(struct wset_tables *tables, unsigned long index,
			    pmd_t pmd, enum wset_sighting sighting);
void wset_pfn_map_note_gigantic(struct wset_tables *tables, unsigned long index,
				pud_t pud, enum wset_sighting sighting);

#endif /* _WSET_PFN_MAP_H */
