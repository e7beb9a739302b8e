/* SPDX-License-Identifier: GPL-2.0 */
/* Made-up frames, for the store's tests and its benchmark. */
#ifndef SELFTESTS_HEAP_FRAMES_H
#define SELFTESTS_HEAP_FRAMES_H

#include "lib/heap/stack_store.h"

#define NEARBY_BASE 0x55d0c0de0000ULL
#define NEARBY_STEP 64

enum frame_kind {
	FRAMES_NEARBY, /* each within 64 bytes of the last */
	FRAMES_ANY_WIDTH, /* differences of 1 to 64 bits */
	FRAMES_EXTREME, /* around the powers of two, and their negatives */
	FRAMES_NOISE,
	FRAME_KINDS,
};

static inline uint64_t frame_after(GRand *random, enum frame_kind kind,
				   uint64_t last)
{
	uint64_t noise = (uint64_t)g_rand_int(random) << 32 |
			 g_rand_int(random);
	unsigned int shift = noise % 64;
	uint64_t edge = (1ULL << shift) + noise / 64 % 3 - 1;

	switch (kind) {
	case FRAMES_NEARBY:
		return last + noise % (2 * NEARBY_STEP) - NEARBY_STEP;
	case FRAMES_ANY_WIDTH:
		return last + ((int64_t)noise >> shift);
	case FRAMES_EXTREME:
		return (noise >> 63 ? edge : -edge) + (noise >> 62 & 1) * last;
	default:
		return noise;
	}
}

static inline void frames_fill(GRand *random, enum frame_kind kind,
			       uint64_t *frames, size_t count)
{
	for (size_t i = 0; i < count; i++)
		frames[i] = frame_after(random, kind,
					i ? frames[i - 1] : NEARBY_BASE);
}

#endif /* SELFTESTS_HEAP_FRAMES_H */
