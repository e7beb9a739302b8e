// SPDX-License-Identifier: GPL-2.0
#include "lib/heap/packing.h"

#include "lib/heap/sleb128.h"

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);

GBytes *wset_frames_pack(const uint64_t *frames, size_t count)
{
	size_t raw_size = count * sizeof(*frames), size;
	uint8_t *start = g_malloc(raw_size + SLEB128_MAX_BYTES);
	uint8_t *at = start, *limit = start + raw_size;
	uint64_t previous = 0;

	for (size_t i = 0; i < count && at < limit; i++) {
		at = sleb128_put(at, frames[i] - previous);
		previous = frames[i];
	}
	size = MIN(at, limit) - start;
	if (size && size == raw_size)
		memcpy(start, frames, size);
	return g_bytes_new_take(g_realloc(start, size), size);
}

bool wset_frames_unpack(GBytes *packed, uint64_t *frames, size_t count)
{
	size_t size;
	const uint8_t *data = g_bytes_get_data(packed, &size);
	struct wset_cursor in;
	uint64_t frame = 0;

	if (!size)
		return !count;
	if (wset_frames_are_raw(packed, count)) {
		if (frames)
			memcpy(frames, data, size);
		return true;
	}
	in = (struct wset_cursor){ .at = data, .end = data + size };
	for (size_t i = 0; i < count && !in.bad; i++) {
		frame += sleb128_get(&in);
		if (frames)
			frames[i] = frame;
	}
	return !in.bad && !wset_cursor_more(&in);
}
