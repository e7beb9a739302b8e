/* SPDX-License-Identifier: GPL-2.0 */
/* A shadow that a program shares with the hints engine, and taking its hints. */
#ifndef WSET_LIB_ENGINE_SHADOW_H
#define WSET_LIB_ENGINE_SHADOW_H

#include "lib/engine/count.h"

struct shadow;

/* The hints of an aligned 2 MiB. */
struct found {
	unsigned long index; /* the address, in units of 2 MiB */
	struct wset_plane pages;
	u64 lines[WSET_NODE_PAGES]; /* set only for those pages */
};

typedef void shadow_take_fn(struct found *found, void *context);

/* NULL, with errno, on failure. */
struct shadow *wset_shadow_new(void);
void wset_shadow_free(struct shadow *shadow);
/* The file for the program to map. */
int wset_shadow_fd(const struct shadow *shadow);

/* Whether the program has set this enum sharing_mark. */
bool wset_shadow_has_mark(const struct shadow *shadow, int mark);

/* Takes and wipes every hint, while the program runs. False if some were not. */
bool wset_shadow_sweep(struct shadow *shadow, shadow_take_fn *take,
		       void *context);

#endif /* WSET_LIB_ENGINE_SHADOW_H */
