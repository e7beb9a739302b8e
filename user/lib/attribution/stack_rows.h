/* SPDX-License-Identifier: GPL-2.0 */
/* The row of each stack. Stacks that read alike, line for line, share one. */
#ifndef WSET_LIB_ATTRIBUTION_STACK_ROWS_H
#define WSET_LIB_ATTRIBUTION_STACK_ROWS_H

#include "lib/attribution/tally.h"

struct wset_stack_rows;

struct wset_stack_rows *wset_stack_rows_new(const struct wset_owners *owners,
					    struct wset_tallies *tallies);
void wset_stack_rows_free(struct wset_stack_rows *rows);

/* Adds the row on first use. A stack that is not in the store has no frames. */
struct wset_tally *wset_stack_rows_get(struct wset_stack_rows *rows,
				       uint32_t id);

#endif /* WSET_LIB_ATTRIBUTION_STACK_ROWS_H */
