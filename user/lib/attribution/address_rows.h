/* SPDX-License-Identifier: GPL-2.0 */
/* The row of an address that no stack owns: its mapping's, or its variable's. */
#ifndef WSET_LIB_ATTRIBUTION_ADDRESS_ROWS_H
#define WSET_LIB_ATTRIBUTION_ADDRESS_ROWS_H

#include "lib/attribution/tally.h"

struct wset_address_rows;

/* @kind is WSET_ROW_MAPPING, WSET_ROW_GLOBAL or WSET_ROW_UNOWNED. */
struct wset_address_rows *
wset_address_rows_new(const struct wset_owners *owners,
		      struct wset_tallies *tallies, enum wset_row_kind kind);
void wset_address_rows_free(struct wset_address_rows *rows);

/* Adds the row on first use. It holds up to *@end. NULL: in no variable. */
struct wset_tally *wset_address_rows_get(struct wset_address_rows *rows,
					 const struct wset_pages *pages,
					 uint64_t address, uint64_t *end);

#endif /* WSET_LIB_ATTRIBUTION_ADDRESS_ROWS_H */
