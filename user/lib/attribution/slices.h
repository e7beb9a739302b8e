/* SPDX-License-Identifier: GPL-2.0 */
/* A table's means over time, from one pass: a slice is a run of its windows. */
#ifndef WSET_LIB_ATTRIBUTION_SLICES_H
#define WSET_LIB_ATTRIBUTION_SLICES_H

#include "lib/attribution/table.h"

struct wset_slicer {
	/* The number after the last window of the slice that begins at @first. */
	unsigned int (*end_of)(const struct wset_table *table,
			       unsigned int first, void *context);
	/*
	 * @table's flags and its rows' means are the slice's. Rows keep their places,
	 * and new ones come last. A mean of @resident_cold over several slices is yet
	 * to be cut down to that of @cold.
	 */
	void (*take)(const struct wset_table *table, unsigned int first,
		     unsigned int end, void *context);
	void *context;
};

/* Of stacks if @owners have any, or else of mappings. It is left with no means. */
struct wset_table *wset_table_in_slices(const struct wset_owners *owners,
					unsigned int level,
					const struct wset_slicer *slicer);

#endif /* WSET_LIB_ATTRIBUTION_SLICES_H */
