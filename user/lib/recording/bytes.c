// SPDX-License-Identifier: GPL-2.0
#include "lib/recording/bytes.h"

#include <string.h>

#define DIGIT_BITS 7
#define DIGIT_MASK 0x7f
#define MORE_DIGITS 0x80
#define MAX_DIGITS 10

void wset_put_number(GByteArray *out, uint64_t value)
{
	uint8_t digits[MAX_DIGITS];
	unsigned int count = 0;

	for (; value > DIGIT_MASK; value >>= DIGIT_BITS)
		digits[count++] = (value & DIGIT_MASK) | MORE_DIGITS;
	digits[count++] = value;
	g_byte_array_append(out, digits, count);
}

/* Zigzag: 0, -1, 1, -2 become 0, 1, 2, 3. */
void wset_put_signed(GByteArray *out, int64_t value)
{
	uint64_t doubled = (uint64_t)value << 1;

	wset_put_number(out, value < 0 ? ~doubled : doubled);
}

void wset_put_string(GByteArray *out, const char *text)
{
	if (!text)
		text = "";
	g_byte_array_append(out, (const uint8_t *)text, strlen(text) + 1);
}

void wset_cursor_fail(struct wset_cursor *in)
{
	in->at = in->end;
	in->bad = true;
}

uint64_t wset_get_number(struct wset_cursor *in)
{
	uint64_t value = 0;

	for (unsigned int shift = 0; shift < 64 && wset_cursor_more(in);
	     shift += DIGIT_BITS) {
		uint64_t digit = *in->at & DIGIT_MASK;

		if (digit << shift >> shift != digit)
			break;
		value |= digit << shift;
		if (!(*in->at++ & MORE_DIGITS))
			return value;
	}
	wset_cursor_fail(in);
	return 0;
}

uint64_t wset_get_bounded(struct wset_cursor *in, uint64_t max)
{
	uint64_t value = wset_get_number(in);

	if (value <= max)
		return value;
	wset_cursor_fail(in);
	return 0;
}

size_t wset_get_count(struct wset_cursor *in)
{
	uint64_t count = wset_get_number(in);

	if (count <= (uint64_t)(in->end - in->at))
		return count;
	wset_cursor_fail(in);
	return 0;
}

int64_t wset_get_signed(struct wset_cursor *in)
{
	uint64_t value = wset_get_number(in);

	return (int64_t)(value & 1 ? ~(value >> 1) : value >> 1);
}

const void *wset_get_bytes(struct wset_cursor *in, size_t size)
{
	const uint8_t *start = in->at;

	if (size > (size_t)(in->end - start)) {
		wset_cursor_fail(in);
		return NULL;
	}
	in->at += size;
	return start;
}

const char *wset_get_string(struct wset_cursor *in)
{
	size_t left = in->end - in->at;
	const char *text = wset_get_bytes(
		in, left ? strnlen((const char *)in->at, left) + 1 : 1);

	return text ? text : "";
}
