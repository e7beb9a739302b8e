/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_TLB_H
#define _WSET_TLB_H

#include <linux/mm_types.h>

bool wset_tlb_supported(void);
unsigned int wset_tlb_flush(struct mm_struct *mm, bool wait);
void wset_tlb_exit(void);

#endif /* _WSET_TLB_H */
