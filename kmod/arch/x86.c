// SPDX-License-Identifier: GPL-2.0
/* The accessed bit of x86-64. */

#include <linux/memory_hotplug.h>

#include "compat.h"
#include "arch/arch.h"

#define ENTRIES_PER_LINE 8

/* Xen PV owns the page tables, and sets no accessed bit in upper entries. */
bool wset_arch_supported(void)
{
	if (!cpu_feature_enabled(X86_FEATURE_XENPV))
		return true;
	pr_err("Xen PV guests are not supported; use PVH or HVM\n");
	return false;
}

/* Which of 64 entries have any of @flags. A cache line of none costs a branch. */
static u64 entries_with(const unsigned long *entries, unsigned long flags)
{
	unsigned int line, i;
	u64 bits = 0;

	for (line = 0; line < WSET_WORD_PAGES; line += ENTRIES_PER_LINE) {
		const unsigned long *e = entries + line;

		if (!((READ_ONCE(e[0]) | READ_ONCE(e[1]) | READ_ONCE(e[2]) |
		       READ_ONCE(e[3]) | READ_ONCE(e[4]) | READ_ONCE(e[5]) |
		       READ_ONCE(e[6]) | READ_ONCE(e[7])) &
		      flags))
			continue;
		for (i = 0; i < ENTRIES_PER_LINE; i++)
			bits |= (u64) !!(READ_ONCE(e[i]) & flags) << (line + i);
	}
	return bits;
}

/* A superset: in an entry that is not present, the bit means something else. */
void wset_arch_young_entries(const pmd_t *table, struct wset_plane *young)
{
	unsigned int w;

	for (w = 0; w < WSET_NODE_WORDS; w++)
		young->words[w] = entries_with(&table[w * WSET_WORD_PAGES].pmd,
					       _PAGE_ACCESSED);
}

void wset_arch_used_entries(const pmd_t *table, struct wset_plane *used)
{
	unsigned int w;

	for (w = 0; w < WSET_NODE_WORDS; w++)
		used->words[w] =
			entries_with(&table[w * WSET_WORD_PAGES].pmd, ~0UL);
}

/* The first young entry of @table from @slot on, or PTRS_PER_PUD. */
unsigned int wset_arch_next_young_pud(const pud_t *table, unsigned int slot)
{
	while (slot < PTRS_PER_PUD &&
	       !(READ_ONCE(table[slot].pud) & _PAGE_ACCESSED))
		slot++;
	return slot;
}

/* PROT_NONE and NUMA hinting entries keep their accessed bit, so they count. */
static bool is_mapped(unsigned long entry)
{
	return entry & (_PAGE_PRESENT | _PAGE_PROTNONE);
}

/* Both need the entry's lock, which keeps out all writers but the CPU. */
void wset_arch_make_old(void *entry)
{
	clear_bit(_PAGE_BIT_ACCESSED, entry);
}

void wset_arch_make_young(void *entry)
{
	set_bit(_PAGE_BIT_ACCESSED, entry);
}

/*
 * Clearing must not lose a dirty bit that a CPU sets meanwhile. A CPU has
 * nothing to write to an entry that is young and dirty already, so there, which
 * is nearly all anonymous memory, a plain store does instead of a locked one.
 */
static void clear_young(unsigned long *entry, unsigned long young_value)
{
	if (young_value & _PAGE_DIRTY)
		WRITE_ONCE(*entry, young_value & ~_PAGE_ACCESSED);
	else
		wset_arch_make_old(entry);
}

/*
 * Dense use is the costly case, so a cache line of entries that are all young,
 * dirty and ordinary is cleared with no further branch. Returns the pages that
 * it cleared, and leaves in @mixed those of the other lines with any young.
 */
static u64 clear_dense_lines(unsigned long *entries, u64 *mixed)
{
	const unsigned long hot = _PAGE_PRESENT | _PAGE_ACCESSED | _PAGE_DIRTY;
	u64 cleared = 0, line;

	*mixed = 0;
	for (line = GENMASK_ULL(ENTRIES_PER_LINE - 1, 0); line;
	     line <<= ENTRIES_PER_LINE, entries += ENTRIES_PER_LINE) {
		unsigned long value[ENTRIES_PER_LINE], any = 0, all = ~0UL;
		unsigned int i;

#pragma GCC unroll 8
		for (i = 0; i < ENTRIES_PER_LINE; i++) {
			value[i] = READ_ONCE(entries[i]);
			any |= value[i];
			all &= value[i];
		}
		if ((all & hot) != hot || any & _PAGE_SPECIAL) {
			*mixed |= any & _PAGE_ACCESSED ? line : 0;
			continue;
		}
#pragma GCC unroll 8
		for (i = 0; i < ENTRIES_PER_LINE; i++)
			WRITE_ONCE(entries[i], value[i] & ~_PAGE_ACCESSED);
		cleared |= line;
	}
	return cleared;
}

static void harvest_word(unsigned long *entries, unsigned int w,
			 const struct wset_pte_masks *masks,
			 struct wset_found *found)
{
	u64 look = masks->look.words[w], clear = masks->clear.words[w];
	u64 young = 0, zero = 0;

	if (clear == ~0ULL)
		young = clear_dense_lines(entries, &look);
	else if (look == ~0ULL)
		look = entries_with(entries, _PAGE_ACCESSED);
	for (; look; look &= look - 1) {
		unsigned long *entry = entries + __ffs64(look);
		unsigned long value = READ_ONCE(*entry);
		u64 bit = look & -look;

		if (!(value & _PAGE_ACCESSED) || !is_mapped(value))
			continue;
		if (likely(!(value & _PAGE_SPECIAL))) {
			young |= bit;
			if (clear & bit)
				clear_young(entry, value);
		} else if (is_zero_pfn(pte_pfn(native_make_pte(value)))) {
			zero |= bit;
			if (masks->clear_zero)
				clear_young(entry, value);
		}
	}
	found->young.words[w] = young;
	found->zero.words[w] = zero;
	found->cleared.words[w] = young & clear;
}

/*
 * Reads the accessed bits of a page table, and returns how many it cleared.
 * Device memory is ignored. To clear any, hold the table's lock.
 */
unsigned int wset_arch_harvest(pte_t *table, const struct wset_pte_masks *masks,
			       struct wset_found *found)
{
	unsigned int w, cleared = 0;

	for (w = 0; w < WSET_NODE_WORDS; w++) {
		harvest_word(&table[w * WSET_WORD_PAGES].pte, w, masks, found);
		cleared += hweight64(found->cleared.words[w]);
	}
	found->huge = false;
	return cleared;
}

/* The entries that map memory, or will again: not the zero page, and no device's. */
void wset_arch_resident(const pte_t *table, struct wset_plane *resident)
{
	unsigned int w, slot;

	for (w = 0; w < WSET_NODE_WORDS; w++, table += WSET_WORD_PAGES) {
		u64 word = 0;

		for (slot = 0; slot < WSET_WORD_PAGES; slot++) {
			unsigned long value = READ_ONCE(table[slot].pte);

			if (!value)
				continue;
			if (is_mapped(value) ? !(value & _PAGE_SPECIAL) :
					       wset_pte_is_migrating(
						       native_make_pte(value)))
				word |= BIT_ULL(slot);
		}
		resident->words[w] = word;
	}
}

/* Makes young again what we made old. Needs the table's lock. */
void wset_arch_give_back(pte_t *table, const struct wset_plane *owed)
{
	unsigned int w, bit;
	u64 rest;

	for (w = 0; w < WSET_NODE_WORDS; w++, table += WSET_WORD_PAGES) {
		wset_for_each_bit(bit, rest, owed->words[w]) {
			unsigned long value = READ_ONCE(table[bit].pte);

			if (is_mapped(value) && !(value & _PAGE_ACCESSED))
				wset_arch_make_young(&table[bit]);
		}
	}
}

/*
 * Reads a present huge entry into @found, and says whether it is young. It
 * needs no lock: a struct page that has been freed or reused is still safe to
 * read, and was harvested on its way out.
 */
bool wset_arch_huge_found(pmd_t entry, struct wset_found *found)
{
	struct page *page;

	*found = (struct wset_found){};
	if (!pmd_young(entry))
		return false;
	page = pfn_to_online_page(pmd_pfn(entry));
	/* The huge zero page is not exported, but it alone belongs to nobody. */
	if (page && !pmd_write(entry) && !READ_ONCE(page_folio(page)->mapping))
		wset_plane_fill(&found->zero);
	else
		found->huge = !(pmd_flags(entry) & _PAGE_SPECIAL);
	return true;
}

bool wset_arch_pud_young(pud_t entry)
{
	return pud_leaf(entry) && pud_young(entry) &&
	       !(pud_flags(entry) & _PAGE_SPECIAL);
}

bool wset_arch_same_table(pmd_t a, pmd_t b)
{
	return !((pmd_val(a) ^ pmd_val(b)) & ~_PAGE_ACCESSED);
}
