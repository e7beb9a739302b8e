/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An LRU stack, to the precision of a step: for each step, how many pages have
 * been used since. A page is evicted when those outgrow the memory, and stays so
 * if they are freed again, so what counts is the most that there ever were.
 */
#ifndef WSET_LIB_CURVE_DEPTHS_H
#define WSET_LIB_CURVE_DEPTHS_H

#include <stdint.h>

struct wset_depths;

/* For steps 0 to @last. For g_free(). */
struct wset_depths *wset_depths_new(uint32_t last);

/* So many more @pages, or fewer, were last used in @step. */
void wset_depths_add(struct wset_depths *depths, uint32_t step, int64_t pages);

/* The most pages that ever had their last use after @step. */
uint64_t wset_depths_after(const struct wset_depths *depths, uint32_t step);

#endif /* WSET_LIB_CURVE_DEPTHS_H */
