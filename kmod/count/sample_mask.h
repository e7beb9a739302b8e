/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_SAMPLE_MASK_H
#define _WSET_SAMPLE_MASK_H

#include "count/node.h"

bool wset_sample_has_node(u64 seed, unsigned long index, unsigned int shift);
void wset_sample_mask(u64 seed, unsigned long index, unsigned int shift,
		      struct wset_plane *sample);

#endif /* _WSET_SAMPLE_MASK_H */
