/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the stack of a page fault, fast enough to keep up with a memset. */
#ifndef WSET_LIB_HEAP_TOUCHER_H
#define WSET_LIB_HEAP_TOUCHER_H

#include "lib/heap/heap.h"
#include "lib/heap/snapshot.h"
#include "lib/symbols/symbolizer.h"

struct wset_touchers;

struct wset_touchers *wset_touchers_new(struct wset_heap_writer *writer,
					struct wset_symbolizer *symbolizer);
void wset_touchers_free(struct wset_touchers *touchers);

/* Before @space is freed. */
void wset_touchers_forget(struct wset_touchers *touchers,
			  const struct wset_space *space);

/* Stores the stack, and returns its id. */
uint32_t wset_touchers_identify(struct wset_touchers *touchers,
				const struct wset_space *space,
				const struct wset_snapshot *snapshot);

#endif /* WSET_LIB_HEAP_TOUCHER_H */
