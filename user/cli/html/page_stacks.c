// SPDX-License-Identifier: GPL-2.0
#include "cli/html/page_stacks.h"

#include <inttypes.h>

#include "cli/html/packed.h"
#include "cli/render/json.h"

struct page_stacks {
	/* Each gives one more than a number. */
	GHashTable *by_frame, *by_text, *by_path;
	json_t *names, *places;
	struct column depths, sites, frames, allocated;
};

struct page_stacks *page_stacks_new(void)
{
	struct page_stacks *stacks = g_new0(struct page_stacks, 1);

	stacks->by_frame = g_hash_table_new(NULL, NULL);
	stacks->by_text =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	stacks->by_path = g_hash_table_new_full(g_bytes_hash, g_bytes_equal,
						(GDestroyNotify)g_bytes_unref,
						NULL);
	stacks->names = json_array();
	stacks->places = json_array();
	return stacks;
}

static uint32_t number_text(struct page_stacks *stacks, const char *name,
			    const char *place)
{
	char *key = g_strconcat(name, "\n", place, NULL);
	size_t known = (uintptr_t)g_hash_table_lookup(stacks->by_text, key);

	if (!known) {
		json_push(stacks->names, json_text(name));
		json_push(stacks->places, json_text(place));
		known = json_array_size(stacks->names);
	}
	g_hash_table_insert(stacks->by_text, key, GSIZE_TO_POINTER(known));
	return known - 1;
}

static char *place_of(const struct wset_frame *frame)
{
	const char *object = wset_base_name(frame->object);

	if (frame->line)
		return g_strdup_printf("%s:%u", wset_base_name(frame->file),
				       frame->line);
	if (!frame->address)
		return g_strdup(*frame->file ? wset_base_name(frame->file) :
					       object);
	return g_strdup_printf("%s+%#" PRIx64, object, frame->address);
}

static uint32_t number_frame(struct page_stacks *stacks,
			     const struct wset_frame *frame)
{
	size_t known = (uintptr_t)g_hash_table_lookup(stacks->by_frame, frame);

	if (!known) {
		g_autoptr(GString) name = g_string_new(NULL);
		g_autofree char *place = place_of(frame);

		wset_frame_append_name(name, frame);
		known = 1 + number_text(stacks, name->str, place);
		g_hash_table_insert(stacks->by_frame, (void *)frame,
				    GSIZE_TO_POINTER(known));
	}
	return known - 1;
}

/* Outermost first. A heading and a mapping stand as frames too. */
static GBytes *path_of(struct page_stacks *stacks, const struct wset_row *row)
{
	uint32_t *path = g_new(uint32_t, row->depth + 2);
	const char *heading = wset_row_heading(row);
	size_t count = 0;

	if (heading)
		path[count++] = number_text(stacks, heading, "");
	if (*row->object || (!heading && !row->depth))
		path[count++] =
			number_text(stacks, wset_base_name(row->object),
				    *row->object == '/' ? row->object : "");
	for (size_t i = row->depth; i--;)
		path[count++] = number_frame(stacks, row->frames[i]);
	return g_bytes_new_take(path, count * sizeof(*path));
}

size_t page_stacks_number(struct page_stacks *stacks,
			  const struct wset_row *row)
{
	g_autoptr(GBytes) path = path_of(stacks, row);
	size_t known = (uintptr_t)g_hash_table_lookup(stacks->by_path, path);
	size_t size, count;
	const uint32_t *frames = g_bytes_get_data(path, &size);

	if (known)
		return known - 1;
	count = size / sizeof(*frames);
	for (size_t i = 0; i < count; i++)
		column_add(&stacks->frames, frames[i]);
	column_add(&stacks->depths, (int64_t)count);
	column_add(&stacks->sites,
		   (int64_t)(count - 1 -
			     (row->depth ? wset_row_site(row) : 0)));
	column_add(&stacks->allocated, (int64_t)row->usage.allocated);
	g_hash_table_insert(stacks->by_path, g_steal_pointer(&path),
			    GSIZE_TO_POINTER(stacks->depths.count));
	return stacks->depths.count - 1;
}

void page_stacks_finish(struct page_stacks *stacks, json_t *owners)
{
	json_put(owners, "frames",
		 json_pack("{s:o, s:o}", "names", stacks->names, "places",
			   stacks->places));
	json_put(owners, "stacks",
		 json_pack("{s:o, s:o, s:o, s:o}", "depth",
			   column_finish(&stacks->depths, 1), "site",
			   column_finish(&stacks->sites, 1), "frames",
			   column_finish(&stacks->frames, 1), "allocated",
			   column_finish(&stacks->allocated, 1)));
	g_hash_table_unref(stacks->by_frame);
	g_hash_table_unref(stacks->by_text);
	g_hash_table_unref(stacks->by_path);
	g_free(stacks);
}
