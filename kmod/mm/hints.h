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
	/* Where the shadow and the runtime area stop being what they claim. */
	unsigned long shadow_end;
	unsigned long area_end; /* 0 until the area has been seen in use */
};

/* If the table at @addr is a runtime's own memory, where that ends; else 0. */
static inline unsigned long wset_hints_own_until(const struct wset_hints *hints,
						 unsigned long addr)
{
	if (hints->producer && addr == WSET_HINTS_HEADER)
		return addr + WSET_HINTS_ALIGN;
	if (addr >= hints->shadow && addr < hints->shadow_end)
		return hints->shadow_end;
	if (addr >= WSET_RUNTIME_AREA && addr < hints->area_end)
		return hints->area_end;
	return 0;
}

/* Is any memory left out of the figures, on the process's own word? */
static inline bool wset_hints_exclude(const struct wset_hints *hints)
{
	return hints->producer || hints->area_end;
}

bool wset_hints_probe(struct wset_hints *hints, struct mm_struct *mm);
int wset_hints_take(const struct wset_hints *hints, struct mm_struct *mm,
		    unsigned long addr, u64 *pages, u64 lines[WSET_WORD_PAGES]);
int wset_hints_wipe(const struct wset_hints *hints, struct wset_mmap_ctl *mmap);

#endif /* _WSET_HINTS_H */
