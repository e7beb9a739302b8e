/* SPDX-License-Identifier: GPL-2.0 */
/* Sorted arrays of address ranges that do not overlap. */
#ifndef WSET_LIB_SYMBOLS_SPANS_H
#define WSET_LIB_SYMBOLS_SPANS_H

#include <glib.h>
#include <stdint.h>

struct wset_span {
	uint64_t start, end;
	const void *data;
};

GArray *wset_spans_new(void);
/* An empty or reversed range is ignored. */
void wset_spans_add(GArray *spans, uint64_t start, uint64_t end,
		    const void *data);
/* Of those that overlap, keeps the lowest, and then the first that was added. */
void wset_spans_settle(GArray *spans);

/* The first that ends above @address, or NULL. */
const struct wset_span *wset_spans_from(const GArray *spans, uint64_t address);
/* The data of the one that holds @address, or NULL. */
const void *wset_spans_find(const GArray *spans, uint64_t address);

#endif /* WSET_LIB_SYMBOLS_SPANS_H */
