/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_HINTS_H
#define _WSET_HINTS_H

#include <uapi/wset_hints.h>

#include "hold.h"
#include "node.h"

/* The header that an address space last showed. The target's lock guards it. */
struct wset_hints {
	unsigned long shadow;
	unsigned long shadow_size;
	enum wset_producer producer; /* WSET_PRODUCER_NONE without hints */
	bool complete;
};

/* Is the table at @addr the producer's own memory? */
static inline bool wset_hints_own(const struct wset_hints *hints,
				  unsigned long addr)
{
	return hints->producer && (addr == WSET_HINTS_HEADER ||
				   addr - hints->shadow < hints->shadow_size);
}

void wset_hints_probe(struct wset_hints *hints, struct mm_struct *mm);
int wset_hints_take(const struct wset_hints *hints, struct mm_struct *mm,
		    unsigned long addr, u64 *pages, u64 lines[WSET_WORD_PAGES]);
int wset_hints_wipe(const struct wset_hints *hints, struct wset_hold *hold);

#endif /* _WSET_HINTS_H */
