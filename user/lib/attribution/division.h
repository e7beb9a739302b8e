/* SPDX-License-Identifier: GPL-2.0 */
/* Walks pages, and says whose each part of them is. */
#ifndef WSET_LIB_ATTRIBUTION_DIVISION_H
#define WSET_LIB_ATTRIBUTION_DIVISION_H

#include "lib/attribution/address_rows.h"
#include "lib/attribution/extents.h"

typedef void wset_part_fn(struct wset_tally *owner,
			  const struct wset_stretch *stretch, uint64_t start,
			  uint64_t end, void *context);

struct wset_division {
	const struct wset_pages *pages;
	bool only_new; /* skips the pages that the census has */

	/* Those that began up to @until_ns own their addresses. */
	const struct wset_extents *extents;
	uint64_t until_ns;
	/* Spans that are accounted for elsewhere, or NULL. */
	const GArray *taken;
	/* For all that is left. */
	struct wset_address_rows *rows;

	wset_part_fn *give;
	void *context;
};

void wset_divide(const struct wset_division *division);

#endif /* WSET_LIB_ATTRIBUTION_DIVISION_H */
