/* SPDX-License-Identifier: GPL-2.0 */
/* Which windows a table is over, and their pages. */
#ifndef WSET_LIB_ATTRIBUTION_CHOICE_H
#define WSET_LIB_ATTRIBUTION_CHOICE_H

#include "lib/attribution/pages.h"
#include "lib/attribution/table.h"

/* Fills in the windows of table->level, and what they say of its figures. */
void wset_choose_windows(struct wset_table *table,
			 const struct wset_recording *recording);

/* Whether the windows that make up the total have all their ranges. */
bool wset_total_is_complete(const struct wset_recording *recording);

/* The samples that lead in to a drawn one: its level's or longer, by time. */
struct wset_lead_in {
	unsigned int level;
	const struct wset_sample *sample;
};

GArray *wset_lead_ins(const struct wset_recording *recording,
		      unsigned int level, const struct wset_sample *drawn);

/* Likewise, those that cover the time from the last census to @until_ns. */
GArray *wset_windows_since_census(const struct wset_recording *recording,
				  unsigned int own_level, uint64_t until_ns);

/* A struct wset_pages, not settled, for each address space in that window. */
GPtrArray *wset_window_pages(const struct wset_recording *recording,
			     unsigned int level,
			     const struct wset_sample *sample);

#endif /* WSET_LIB_ATTRIBUTION_CHOICE_H */
