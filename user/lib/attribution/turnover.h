/* SPDX-License-Identifier: GPL-2.0 */
/* Divides the addresses that changed hands in a window among their owners. */
#ifndef WSET_LIB_ATTRIBUTION_TURNOVER_H
#define WSET_LIB_ATTRIBUTION_TURNOVER_H

#include "lib/attribution/holders.h"

/* Extents that began after this are the turnover's; the others never moved. */
uint64_t wset_turnover_since(const struct wset_holder *holder,
			     const struct wset_sample *window);

/*
 * Charges each byte of @pages to those who held it in @window, by the time that
 * each did. Returns the addresses that had any, as settled spans. If @pages is
 * NULL, it divides what was held, rather than what was touched.
 */
GArray *wset_turnover_charge(const struct wset_holder *holder,
			     const struct wset_sample *window,
			     const struct wset_pages *pages);

#endif /* WSET_LIB_ATTRIBUTION_TURNOVER_H */
