// SPDX-License-Identifier: GPL-2.0
#include "lib/counts/fields.h"

/* No object is larger than the address space. */
#define MAX_BYTES (1ULL << 47)
#define MAX_ALIGNMENT (1U << 28)

uint64_t wset_struct_count(const struct wset_struct *type)
{
	uint64_t count = 0;

	for (size_t i = 0; i < type->field_count; i++)
		count += type->fields[i].count;
	return count;
}

uint64_t wset_struct_ratio(const struct wset_struct *type)
{
	uint64_t ratio = 0;

	for (size_t i = 1; i < type->field_count; i++) {
		uint64_t left = type->fields[i - 1].count;
		uint64_t right = type->fields[i].count;
		uint64_t smaller = MIN(left, right);

		ratio += MAX(left, right) / (smaller ? smaller : 1);
	}
	return ratio;
}

static uint32_t get_alignment(struct wset_cursor *in)
{
	uint32_t alignment = wset_get_bounded(in, MAX_ALIGNMENT);

	if (!alignment || alignment & (alignment - 1))
		wset_cursor_fail(in);
	return alignment;
}

static void get_fields(struct wset_cursor *in, struct wset_struct *type)
{
	uint64_t previous = 0;

	for (size_t i = 0; i < type->field_count; i++) {
		struct wset_field *field = &type->fields[i];

		field->name = wset_get_string(in);
		field->type = wset_get_string(in);
		field->bit_offset = wset_get_bounded(in, type->size * 8);
		field->bits = wset_get_bounded(in, MAX_BYTES * 8);
		field->alignment = get_alignment(in);
		field->flags = wset_get_bounded(in, UINT32_MAX);
		if (field->bit_offset < previous)
			wset_cursor_fail(in);
		previous = field->bit_offset;
	}
}

struct wset_struct *wset_get_layout(struct wset_cursor *in)
{
	struct wset_struct head, *type;

	head.key = wset_get_number(in);
	head.name = wset_get_string(in);
	head.file = wset_get_string(in);
	head.line = wset_get_bounded(in, UINT32_MAX);
	head.size = wset_get_bounded(in, MAX_BYTES);
	head.alignment = get_alignment(in);
	head.flags = wset_get_bounded(in, UINT32_MAX);
	head.field_count = wset_get_count(in);
	type = g_malloc0(sizeof(head) +
			 head.field_count * sizeof(head.fields[0]));
	*type = head;
	get_fields(in, type);
	if (!in->bad)
		return type;
	g_free(type);
	return NULL;
}

void wset_put_struct(GByteArray *out, const struct wset_struct *type)
{
	wset_put_number(out, type->key);
	wset_put_string(out, type->name);
	wset_put_string(out, type->file);
	wset_put_number(out, type->line);
	wset_put_number(out, type->size);
	wset_put_number(out, type->alignment);
	wset_put_number(out, type->flags);
	wset_put_number(out, type->field_count);
	for (size_t i = 0; i < type->field_count; i++) {
		const struct wset_field *field = &type->fields[i];

		wset_put_string(out, field->name);
		wset_put_string(out, field->type);
		wset_put_number(out, field->bit_offset);
		wset_put_number(out, field->bits);
		wset_put_number(out, field->alignment);
		wset_put_number(out, field->flags);
	}
	for (size_t i = 0; i < type->field_count; i++) {
		wset_put_number(out, type->fields[i].count);
		wset_put_number(out, type->fields[i].address_taken);
	}
}

GPtrArray *wset_structs_load(const struct wset_recording *recording)
{
	GPtrArray *structs = g_ptr_array_new_with_free_func(g_free);
	struct wset_cursor in = {};
	size_t count;
	const struct wset_cursor *blocks =
		wset_recording_blocks(recording, WSET_BLOCK_FIELDS, &count);

	if (count)
		in = blocks[count - 1];
	while (wset_cursor_more(&in)) {
		struct wset_struct *type = wset_get_layout(&in);

		if (!type)
			break;
		for (size_t i = 0; i < type->field_count; i++) {
			type->fields[i].count = wset_get_number(&in);
			type->fields[i].address_taken = wset_get_number(&in);
		}
		g_ptr_array_add(structs, type);
	}
	if (!in.bad)
		return structs;
	g_ptr_array_unref(structs);
	return NULL;
}
