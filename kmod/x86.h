/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_X86_H
#define _WSET_X86_H

#include <linux/mm_types.h>

#include "node.h"

/* Which entries of a page table to read, and which of those to make old. */
struct wset_reach {
	struct wset_plane look;
	struct wset_plane clear;
	bool clear_zero; /* zero pages are in no window, so only the baseline */
};

/* What the accessed bits of 2 MiB said. */
struct wset_found {
	struct wset_plane young;
	struct wset_plane zero; /* young, but the zero page */
	struct wset_plane cleared;
	bool huge; /* a young huge page, which leaves young empty */
};

bool wset_x86_supported(void);
void wset_x86_young_entries(const pmd_t *table, struct wset_plane *young);
unsigned int wset_x86_harvest(pte_t *table, const struct wset_reach *reach,
			      struct wset_found *found);
void wset_x86_resident(const pte_t *table, struct wset_plane *resident);
void wset_x86_give_back(pte_t *table, const struct wset_plane *owed);
bool wset_x86_huge_found(pmd_t entry, struct wset_found *found);
bool wset_x86_pud_young(pud_t entry);
bool wset_x86_same_table(pmd_t a, pmd_t b);
void wset_x86_make_old(void *entry);
void wset_x86_make_young(void *entry);

#endif /* _WSET_X86_H */
