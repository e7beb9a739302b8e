/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_RANKS_H
#define _WSET_RANKS_H

#include "node.h"

bool wset_ranks_has_node(u64 seed, unsigned long index, unsigned int shift);
void wset_ranks_pages(u64 seed, unsigned long index, unsigned int shift,
		      struct wset_plane *sample);

#endif /* _WSET_RANKS_H */
