// SPDX-License-Identifier: GPL-2.0
#include "watched.h"

#include "count/sample_mask.h"

void keep_watched(uint64_t *bitmap, uint64_t seed, uint64_t index,
		  unsigned int shift)
{
	struct wset_plane sample;

	wset_sample_mask(seed, index, shift, &sample);
	for (unsigned int i = 0; i < WSET_NODE_WORDS; i++)
		bitmap[i] &= sample.words[i];
}
