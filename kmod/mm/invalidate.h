/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_INVALIDATE_H
#define _WSET_INVALIDATE_H

#include "count/resched.h"
#include "mm/tables.h"

void wset_invalidate_table(struct wset_tables *tables, struct wset_table *table,
			   unsigned int first, unsigned int end);
void wset_invalidate_range(struct wset_tables *tables, unsigned long start,
			   unsigned long end, bool may_sleep, bool tells);

/* These need the source's lock. */
void wset_invalidate_begin_scan(struct wset_tables *tables,
				struct wset_slice *slice);
void wset_invalidate_end_scan(struct wset_tables *tables);

static inline void wset_table_set_resident(struct wset_tables *tables,
					   struct wset_table *table,
					   const struct wset_plane *resident)
{
	tables->resident -= wset_plane_weight(&table->resident);
	tables->resident += wset_plane_weight(resident);
	table->resident = *resident;
}

static inline void wset_table_set_unused(struct wset_tables *tables,
					 struct wset_table *table)
{
	wset_table_set_resident(tables, table, &(struct wset_plane){});
	table->has_zero = false;
}

#endif /* _WSET_INVALIDATE_H */
