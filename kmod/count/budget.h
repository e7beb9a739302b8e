/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_BUDGET_H
#define _WSET_BUDGET_H

#include "count/windows.h"

/* How thinly a target is sampled. The target's lock guards it. */
struct wset_budget {
	u32 ppm; /* of one CPU; WSET_BUDGET_EXACT leaves the shift alone */
	unsigned int shift; /* level 0 watches one page in 2^shift */

	/* Level 0's recent peak, in small pages and huge pages. */
	u64 small;
	u64 huge;
	/* Decaying sums, whose ratio is the scan's price for a cleared bit. */
	u64 scan_ns;
	u64 cleared;
};

/* What the last tick cost. */
struct wset_spending {
	u64 ticks; /* that it covered: more than one after missed ticks */
	u64 elapsed_ns; /* since the tick before it */
	u64 scan_ns;
	u64 cleared;
	u64 reset_ns; /* the target's price for setting one bit again */
	u64 flush_ns; /* what the TLB flushes cost it, at any shift */
	bool files_whole; /* no shift would thin file and shared memory */
};

unsigned int wset_budget_shift(const struct wset_budget *budget,
			       unsigned int step, unsigned int level);
u64 wset_budget_allowance(const struct wset_budget *budget, u64 elapsed_ns);
void wset_budget_update(struct wset_budget *budget,
			const struct wset_windows *windows,
			const struct wset_spending *spent);
void wset_budget_rest(struct wset_budget *budget, u64 ticks);

#endif /* _WSET_BUDGET_H */
