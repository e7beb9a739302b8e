/* SPDX-License-Identifier: GPL-2.0 */
/* What the proc engine knows in place of addresses: sizes by mapping. */
#ifndef WSET_LIB_LEVELS_REFERENCED_H
#define WSET_LIB_LEVELS_REFERENCED_H

#include <glib.h>

#include "lib/netlink/client.h"

/* All the mappings of one name. Sizes are medians over whole windows, in pages. */
struct wset_referenced {
	char *name;
	uint64_t resident; /* the most that a reading found */
	uint32_t levels; /* a bit for each that has a window */
	uint64_t touched[WSET_LEVEL_TOTAL];
};

/* An array of them that owns the names. */
GArray *wset_referenced_new(void);

/* Gathers readings. */
struct wset_referenced_log;

struct wset_referenced_log *wset_referenced_log_new(void);
void wset_referenced_log_free(struct wset_referenced_log *log);
/* Adds a window of @level, from an array of struct wset_smap. */
void wset_referenced_log_add(struct wset_referenced_log *log,
			     unsigned int level, const GArray *smaps);
/* The most resident comes first. */
GArray *wset_referenced_log_sum(const struct wset_referenced_log *log);

#endif /* WSET_LIB_LEVELS_REFERENCED_H */
