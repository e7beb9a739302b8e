/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_SCAN_H
#define _WSET_SCAN_H

#include "mm/hints.h"
#include "mm/tables.h"

enum wset_scan_kind {
	WSET_SCAN_BASELINE, /* clears every bit, to begin from nothing */
	WSET_SCAN_TICK,
	WSET_SCAN_LAST, /* clears none, and gives back those that we owe */
};

/* One walk over an address space. */
struct wset_scan {
	struct wset_mmap_ctl mmap;
	struct wset_tables *tables;
	const struct wset_hints *hints;
	struct wset_subscriber *reader; /* whose total read_rest is for */

	/* What to do. */
	enum wset_scan_kind kind;
	bool instant; /* somebody waits, so every TLB is flushed when it returns */
	bool clear; /* take and clear one page in 2^shift */
	unsigned int shift;
	u64 seed;
	bool read_rest; /* of the others, those that the total could lack */
	bool skip_idle; /* trust the accessed bits of PMD entries */
	bool ages; /* and clear those of empty tables */
	bool skips_puds; /* and trust those of PUD entries */
	bool recounts; /* read what is resident in every table */
	bool notes_extents;
	bool forked; /* so private pages may have become shared */
	bool thinned; /* some tables may be wanted by nobody */
	unsigned long swept; /* an idle table that is read regardless */
	bool files_whole; /* tables with file or shared memory are not sampled */

	bool anonymous; /* the table in hand maps only anonymous memory */
	bool has_files; /* it can map a file; known if that matters */

	struct wset_cost cost;
	bool out_of_memory; /* so some bits were left where they are */
};

/* Does the scan leave no young page behind that a later one would want? */
static inline bool wset_scan_is_full(const struct wset_scan *scan)
{
	return !scan->clear || !scan->shift;
}

int wset_scan_run(struct wset_scan *scan);

#endif /* _WSET_SCAN_H */
