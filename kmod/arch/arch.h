/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_ARCH_H
#define _WSET_ARCH_H

/* All that an architecture must supply: its accessed bit, and its TLB. */

#include <linux/mm_types.h>

#include "count/node.h"

/* Which entries of a page table to read, and which of those to make old. */
struct wset_pte_masks {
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

bool wset_arch_supported(void);
void wset_arch_young_entries(const pmd_t *table, struct wset_plane *young);
void wset_arch_used_entries(const pmd_t *table, struct wset_plane *used);
unsigned int wset_arch_next_young_pud(const pud_t *table, unsigned int slot);
unsigned int wset_arch_harvest(pte_t *table, const struct wset_pte_masks *masks,
			       struct wset_found *found);
void wset_arch_resident(const pte_t *table, struct wset_plane *resident);
void wset_arch_give_back(pte_t *table, const struct wset_plane *owed);
bool wset_arch_huge_found(pmd_t entry, struct wset_found *found);
bool wset_arch_pud_young(pud_t entry);
bool wset_arch_same_table(pmd_t a, pmd_t b);
void wset_arch_make_old(void *entry);
void wset_arch_make_young(void *entry);

bool wset_arch_can_flush_tlb(void);
unsigned int wset_arch_flush_tlb(struct mm_struct *mm, bool wait);
void wset_arch_exit(void);

#endif /* _WSET_ARCH_H */
