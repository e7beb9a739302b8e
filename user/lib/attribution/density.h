/* SPDX-License-Identifier: GPL-2.0 */
/* How much of each mapping's huge pages is used, from those that were split. */
#ifndef WSET_LIB_ATTRIBUTION_DENSITY_H
#define WSET_LIB_ATTRIBUTION_DENSITY_H

#include "lib/attribution/table.h"

/* The part of a touched huge page that is touched in one window, from 0 to 1. */
struct wset_density {
	size_t watched; /* distinct huge pages; with none, @value is the bound */
	double value, low, high; /* a 95% interval */
};

struct wset_densities;

/* Over the windows of @table, which is one of mappings. */
struct wset_densities *wset_densities_new(const struct wset_owners *owners,
					  const struct wset_table *table);
void wset_densities_free(struct wset_densities *densities);

/* Of the mappings called @name, or of all if that is NULL. */
struct wset_density wset_density_of(const struct wset_densities *densities,
				    const char *name);

/* The longest level up to @level in most of whose windows a page was split; or -1. */
int wset_split_level(const struct wset_recording *recording,
		     unsigned int level);

#endif /* WSET_LIB_ATTRIBUTION_DENSITY_H */
