/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_CANARY_H
#define _WSET_CANARY_H

#include <linux/mm_types.h>

#define WSET_CANARIES 2

/* The target's lock guards it, but for wset_canary_moved(). */
struct wset_canary {
	struct wset_canary_page {
		unsigned long addr; /* zero if none is set */
		unsigned long pfn;
		unsigned int standing; /* on the LRU lists */
		atomic_t moved; /* the address may have another page by now */
	} pages[WSET_CANARIES];
};

void wset_canary_moved(struct wset_canary *canary, unsigned long start,
		       unsigned long end);
bool wset_canary_check(struct wset_canary *canary, struct mm_struct *mm);

#endif /* _WSET_CANARY_H */
