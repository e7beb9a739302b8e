/* SPDX-License-Identifier: GPL-2.0 */
/* The values inside a block: LEB128 numbers, and strings that end with a NUL. */
#ifndef WSET_LIB_RECORDING_BYTES_H
#define WSET_LIB_RECORDING_BYTES_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

void wset_put_number(GByteArray *out, uint64_t value);
void wset_put_signed(GByteArray *out, int64_t value);
/* NULL is written as "". */
void wset_put_string(GByteArray *out, const char *text);

/*
 * Untrusted bytes. A read that fails sets @bad, leaves nothing more to read and
 * returns 0, "" or NULL, so that a decoder need look only once, at its end.
 */
struct wset_cursor {
	const uint8_t *at, *end;
	bool bad;
};

static inline bool wset_cursor_more(const struct wset_cursor *in)
{
	return in->at < in->end;
}

void wset_cursor_fail(struct wset_cursor *in);

uint64_t wset_get_number(struct wset_cursor *in);
/* Fails above @max. */
uint64_t wset_get_bounded(struct wset_cursor *in, uint64_t max);
/* A number of items to come. Fails if there is not a byte left for each. */
size_t wset_get_count(struct wset_cursor *in);
int64_t wset_get_signed(struct wset_cursor *in);
/* These two point into the block, which lasts as long as its recording. */
const char *wset_get_string(struct wset_cursor *in);
const void *wset_get_bytes(struct wset_cursor *in, size_t size);

#endif /* WSET_LIB_RECORDING_BYTES_H */
