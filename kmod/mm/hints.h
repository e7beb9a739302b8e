/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_HINTS_H
#define _WSET_HINTS_H

#include <uapi/wset_hints.h>

#include "mm/mmap_lock.h"
#include "count/node.h"

/* The header that an address space last showed. The source's lock guards it. */
struct wset_hints {
	unsigned long shadow;
	unsigned long shadow_size;
	enum wset_producer producer; /* WSET_PRODUCER_NONE without hints */
	bool complete;
	bool runtime_area; /* WSET_RUNTIME_AREA has been seen in use */
};

/* If the table at @addr is a runtime's own memory, where that ends; else 0. */
static inline unsigned long wset_hints_own_until(const struct wset_hints *hints,
						 unsigned long addr)
{
	if (hints->producer && addr == WSET_HINTS_HEADER)
		return addr + WSET_HINTS_ALIGN;
	if (hints->producer && addr - hints->shadow < hints->shadow_size)
		return hints->shadow + hints->shadow_size;
	if (hints->runtime_area &&
	    addr - WSET_RUNTIME_AREA < WSET_RUNTIME_AREA_SIZE)
		return WSET_RUNTIME_AREA + WSET_RUNTIME_AREA_SIZE;
	return 0;
}

void wset_hints_probe(struct wset_hints *hints, struct mm_struct *mm);
int wset_hints_take(const struct wset_hints *hints, struct mm_struct *mm,
		    unsigned long addr, u64 *pages, u64 lines[WSET_WORD_PAGES]);
int wset_hints_wipe(const struct wset_hints *hints, struct wset_mmap_ctl *mmap);

#endif /* _WSET_HINTS_H */
