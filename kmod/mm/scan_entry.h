/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_SCAN_ENTRY_H
#define _WSET_SCAN_ENTRY_H

#include "mm/scan.h"

/* These need the mmap lock, and a VMA in what the entry maps. */
void wset_scan_pmd(struct wset_scan *scan, pmd_t *pmdp, unsigned long index,
		   bool recheck, bool recount);
void wset_scan_gigantic(struct wset_scan *scan, pud_t *pudp,
			unsigned long addr);

#endif /* _WSET_SCAN_ENTRY_H */
