/* SPDX-License-Identifier: GPL-2.0 */
/* Which targets a sum must leave out, to count no process twice. */
#ifndef WSET_SERVE_OVERLAP_H
#define WSET_SERVE_OVERLAP_H

#include "lib/levels/live.h"

/*
 * A set of pointers into @lives, an array of struct wset_live. No two of the
 * others have a process in common.
 */
GHashTable *overlap_find(struct wset_client *client, const GArray *lives);

#endif /* WSET_SERVE_OVERLAP_H */
