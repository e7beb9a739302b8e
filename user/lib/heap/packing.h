/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A run of frames as the signed LEB128 differences between them, the first from
 * zero; or, where that would be no smaller, raw: 8 little-endian bytes each.
 * So the size tells which it is.
 */
#ifndef WSET_LIB_HEAP_PACKING_H
#define WSET_LIB_HEAP_PACKING_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

GBytes *wset_frames_pack(const uint64_t *frames, size_t count);

static inline bool wset_frames_are_raw(GBytes *packed, size_t count)
{
	return g_bytes_get_size(packed) == count * sizeof(uint64_t);
}

/* Whether @packed holds just @count frames. With no @frames, it only checks. */
bool wset_frames_unpack(GBytes *packed, uint64_t *frames, size_t count);

#endif /* WSET_LIB_HEAP_PACKING_H */
