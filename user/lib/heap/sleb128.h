/* SPDX-License-Identifier: GPL-2.0 */
/* Signed LEB128 as DWARF has it: two's complement, 7 bits a byte, low first. */
#ifndef WSET_LIB_HEAP_SLEB128_H
#define WSET_LIB_HEAP_SLEB128_H

#include <endian.h>
#include <string.h>

#include "lib/recording/bytes.h"

#define SLEB128_MAX_BYTES 10
#define SLEB128_MORE 0x80
#define SLEB128_SIGN 0x40
#define SLEB128_ALL_MORE 0x8080808080808080ULL

/* Moves each 7 of the low 56 bits into a byte of its own. */
static inline uint64_t sleb128_spread(uint64_t bits)
{
	bits = (bits & 0x000000000fffffff) | (bits & 0x00fffffff0000000) << 4;
	bits = (bits & 0x00003fff00003fff) | (bits & 0x0fffc0000fffc000) << 2;
	return (bits & 0x007f007f007f007f) | (bits & 0x3f803f803f803f80) << 1;
}

static inline uint8_t *sleb128_put_long(uint8_t *out, int64_t value)
{
	unsigned int size = (64 - __builtin_clrsbll(value) + 6) / 7;
	uint64_t word = htole64(sleb128_spread(value) | SLEB128_ALL_MORE);

	memcpy(out, &word, sizeof(word));
	if (size > sizeof(word)) {
		out[8] = (value >> 56) | SLEB128_MORE;
		out[9] = value >> 63;
	}
	out[size - 1] = (value >> 7 * (size - 1)) & ~SLEB128_MORE;
	return out + size;
}

/*
 * Returns the end of the number, but may write to all SLEB128_MAX_BYTES: the
 * lengths of neighbouring numbers vary too much for a branch per byte.
 */
static inline uint8_t *sleb128_put(uint8_t *out, int64_t value)
{
	bool more = (uint64_t)value + (1 << 6) >= 1 << 7;

	if ((uint64_t)value + (1 << 13) >= 1 << 14)
		return sleb128_put_long(out, value);
	out[0] = (value & ~SLEB128_MORE) | more * SLEB128_MORE;
	out[1] = (value >> 7) & ~SLEB128_MORE;
	return out + 1 + more;
}

static inline int64_t sleb128_get(struct wset_cursor *in)
{
	uint64_t value = 0;

	for (unsigned int shift = 0; shift < 64 && wset_cursor_more(in);) {
		uint8_t byte = *in->at++;

		value |= (uint64_t)(byte & ~SLEB128_MORE) << shift;
		shift += 7;
		if (byte & SLEB128_MORE)
			continue;
		if (shift < 64 && (byte & SLEB128_SIGN))
			value |= UINT64_MAX << shift;
		return value;
	}
	wset_cursor_fail(in);
	return 0;
}

#endif /* WSET_LIB_HEAP_SLEB128_H */
