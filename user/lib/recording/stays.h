/* SPDX-License-Identifier: GPL-2.0 */
/* When a page was resident, and how many such pages were at any one time. */
#ifndef WSET_LIB_RECORDING_STAYS_H
#define WSET_LIB_RECORDING_STAYS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* One page's stays, in order and apart. For g_array_unref(). */
GArray *wset_stays_new(void);
/* The page is gone at @until_ns. */
void wset_stays_add(GArray *stays, uint64_t from_ns, uint64_t until_ns);
bool wset_stays_cover(const GArray *stays, uint64_t time_ns);

/* The times at which the stays of many pages begin and end. */
struct wset_occupancy {
	GArray *arrivals, *departures;
};

struct wset_occupancy wset_occupancy_new(void);
void wset_occupancy_free(struct wset_occupancy *occupancy);
/* Takes what lies from @since_ns on. */
void wset_occupancy_add(struct wset_occupancy *occupancy, const GArray *stays,
			uint64_t since_ns);
/* After the last addition, and before the first count. */
void wset_occupancy_settle(struct wset_occupancy *occupancy);
uint64_t wset_occupancy_at(const struct wset_occupancy *occupancy,
			   uint64_t time_ns);

#endif /* WSET_LIB_RECORDING_STAYS_H */
