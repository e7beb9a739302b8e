/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_CLEAR_REFS_H
#define _WSET_CLEAR_REFS_H

#include <linux/mm_types.h>

#define WSET_MARKED_PAGES 2

/* The source's lock guards it, but for wset_clear_refs_moved(). */
struct wset_clear_refs {
	struct wset_marked_page {
		unsigned long addr; /* zero if none is set */
		unsigned long pfn;
		unsigned int standing; /* on the LRU lists */
		atomic_t moved; /* the address may have another page by now */
	} pages[WSET_MARKED_PAGES];
};

void wset_clear_refs_moved(struct wset_clear_refs *state, unsigned long start,
			   unsigned long end);
bool wset_clear_refs_check(struct wset_clear_refs *state, struct mm_struct *mm);

#endif /* _WSET_CLEAR_REFS_H */
