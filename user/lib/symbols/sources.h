/* SPDX-License-Identifier: GPL-2.0 */
/* Inlined functions, files and lines, from an object's DWARF. */
#ifndef WSET_LIB_SYMBOLS_SOURCES_H
#define WSET_LIB_SYMBOLS_SOURCES_H

#include "lib/symbols/object.h"
#include "lib/symbols/symbols.h"

struct wset_sources *wset_sources_new(const struct wset_object *object);
void wset_sources_free(struct wset_sources *sources);

/*
 * Fills in the function, as the compiler spells it, the file and the line of
 * each frame at @address, innermost first, and whether it is incomplete. Returns
 * how many: at least 1.
 */
size_t wset_sources_find(struct wset_sources *sources, uint64_t address,
			 struct wset_frame frames[WSET_PLACE_MAX_FRAMES]);

/* Whether debug information that was needed so far could not be read. */
bool wset_sources_fell_short(const struct wset_sources *sources);

#endif /* WSET_LIB_SYMBOLS_SOURCES_H */
