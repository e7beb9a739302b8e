/* SPDX-License-Identifier: GPL-2.0 */
/* Struct layouts, and how often each field was accessed. */
#ifndef WSET_LIB_COUNTS_FIELDS_H
#define WSET_LIB_COUNTS_FIELDS_H

#include "lib/counts/ledger.h"
#include "lib/recording/recording.h"
#include "runtime/layouts.h"

#define WSET_LINE_BYTES 64

struct wset_field {
	const char *name, *type;
	uint64_t bit_offset, bits;
	uint32_t alignment; /* in bytes */
	uint32_t flags; /* enum layout_field_flag */
	uint64_t count;
	uint64_t address_taken; /* what is done with it is not seen */
};

struct wset_struct {
	uint64_t key; /* a hash of the name and the layout */
	const char *name, *file;
	uint32_t line;
	uint64_t size;
	uint32_t alignment;
	uint32_t flags; /* enum layout_flag */
	size_t field_count;
	struct wset_field fields[]; /* by offset */
};

/* The bytes that hold any part of a field. */
static inline uint64_t wset_field_offset(const struct wset_field *field)
{
	return field->bit_offset / 8;
}

static inline uint64_t wset_field_size(const struct wset_field *field)
{
	return (field->bit_offset % 8 + field->bits + 7) / 8;
}

uint64_t wset_struct_count(const struct wset_struct *type);
/* Over neighbouring fields, the sum of the larger count over the smaller. */
uint64_t wset_struct_ratio(const struct wset_struct *type);

/* A layout with no counts, for g_free(), or NULL. Its strings point into @in. */
struct wset_struct *wset_get_layout(struct wset_cursor *in);

/* Appends what programs have counted so far, as a block. */
void wset_structs_collect(GByteArray *out, const struct wset_ledger *ledger);

/* Appends a struct to a block of type WSET_BLOCK_FIELDS. */
void wset_put_struct(GByteArray *out, const struct wset_struct *type);

/* The structs of @recording, for g_ptr_array_unref(); NULL if malformed. */
GPtrArray *wset_structs_load(const struct wset_recording *recording);

#endif /* WSET_LIB_COUNTS_FIELDS_H */
