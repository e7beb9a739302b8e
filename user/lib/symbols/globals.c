// SPDX-License-Identifier: GPL-2.0
#include "lib/symbols/globals.h"

#include <string.h>

#include "lib/symbols/spans.h"
#include "lib/util.h"

enum record {
	RECORD_IMAGE,
	RECORD_VARIABLE,
};

struct wset_globals {
	GArray *images; /* by time */
	GPtrArray *objects; /* for each, spans of struct wset_variable */
	GPtrArray *variables; /* only to be freed */
	/*
	 * The recording's address spaces, each under the same number, with one
	 * mapping per image, whose "inode" is its place in @images.
	 */
	struct wset_spaces *spaces;
};

void wset_image_encode(GByteArray *out, const struct wset_image *image)
{
	wset_put_number(out, RECORD_IMAGE);
	wset_put_number(out, image->object);
	wset_put_number(out, image->pid);
	wset_put_number(out, image->time_ns);
	wset_put_number(out, image->start);
	wset_put_number(out, image->end - image->start);
	wset_put_number(out, image->code - image->start);
}

void wset_variable_encode(GByteArray *out, uint32_t object,
			  const struct wset_variable *variable)
{
	wset_put_number(out, RECORD_VARIABLE);
	wset_put_number(out, object);
	wset_put_number(out, variable->offset);
	wset_put_number(out, variable->size);
	wset_put_string(out, variable->name);
}

static void decode_image(struct wset_globals *globals, struct wset_cursor *in)
{
	struct wset_image image;

	image.object = wset_get_bounded(in, globals->objects->len + 1);
	image.pid = wset_get_bounded(in, INT32_MAX);
	image.time_ns = wset_get_number(in);
	image.start = wset_get_number(in);
	image.end = image.start + wset_get_bounded(in, ~image.start);
	image.code = image.start + wset_get_bounded(in, ~image.start);
	if (!image.object || image.code >= image.end)
		wset_cursor_fail(in);
	if (image.object > globals->objects->len)
		g_ptr_array_add(globals->objects, wset_spans_new());
	g_array_append_val(globals->images, image);
}

static void decode_variable(struct wset_globals *globals,
			    struct wset_cursor *in)
{
	struct wset_variable *variable = g_new(struct wset_variable, 1);
	uint32_t object = wset_get_bounded(in, globals->objects->len);

	g_ptr_array_add(globals->variables, variable);
	variable->offset = wset_get_number(in);
	variable->size = wset_get_bounded(in, ~variable->offset);
	variable->name = wset_get_string(in);
	if (!object)
		wset_cursor_fail(in);
	else
		wset_spans_add(globals->objects->pdata[object - 1],
			       variable->offset,
			       variable->offset + variable->size, variable);
}

static bool decode_block(struct wset_globals *globals, struct wset_cursor in)
{
	while (wset_cursor_more(&in))
		if (wset_get_bounded(&in, RECORD_VARIABLE) == RECORD_IMAGE)
			decode_image(globals, &in);
		else
			decode_variable(globals, &in);
	return !in.bad;
}

static int by_time(const void *left, const void *right)
{
	const struct wset_image *a = left, *b = right;

	return WSET_ORDER(a->time_ns, b->time_ns);
}

static void place_image(struct wset_globals *globals,
			const struct wset_spaces *real, size_t number)
{
	const struct wset_image *image =
		&g_array_index(globals->images, struct wset_image, number);
	const struct wset_mapping *code = wset_space_lookup(
		wset_spaces_find(real, image->pid, image->time_ns), image->code,
		image->time_ns, NULL);

	if (code)
		wset_spaces_map(globals->spaces,
				&(struct wset_mapping){
					.time_ns = image->time_ns,
					.pid = image->pid,
					.start = image->start,
					.end = image->end,
					.inode = number,
					.path = code->path,
				});
}

/* In the order of time, so that each image goes to the space of its day. */
static void place_images(struct wset_globals *globals,
			 const struct wset_spaces *real)
{
	const struct wset_image *images = (void *)globals->images->data;
	size_t next = 0;

	g_array_sort(globals->images, by_time);
	for (size_t i = 0; i < wset_spaces_count(real); i++) {
		const struct wset_process *process =
			&wset_spaces_at(real, i)->process;

		while (next < globals->images->len &&
		       images[next].time_ns < process->time_ns)
			place_image(globals, real, next++);
		wset_spaces_begin(globals->spaces, process);
	}
	while (next < globals->images->len)
		place_image(globals, real, next++);
}

struct wset_globals *wset_globals_load(const struct wset_recording *recording)
{
	struct wset_globals *globals = g_new(struct wset_globals, 1);
	size_t count;
	const struct wset_cursor *blocks =
		wset_recording_blocks(recording, WSET_BLOCK_GLOBALS, &count);

	globals->images = g_array_new(FALSE, FALSE, sizeof(struct wset_image));
	globals->objects =
		g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
	globals->variables = g_ptr_array_new_with_free_func(g_free);
	globals->spaces = wset_spaces_new();
	for (size_t i = 0; i < count; i++) {
		if (!decode_block(globals, blocks[i])) {
			wset_globals_free(globals);
			return NULL;
		}
	}
	for (unsigned int i = 0; i < globals->objects->len; i++)
		wset_spans_settle(globals->objects->pdata[i]);
	place_images(globals, recording->spaces);
	return globals;
}

void wset_globals_free(struct wset_globals *globals)
{
	if (!globals)
		return;
	wset_spaces_free(globals->spaces);
	g_ptr_array_unref(globals->variables);
	g_ptr_array_unref(globals->objects);
	g_array_unref(globals->images);
	g_free(globals);
}

static const struct wset_variable *
variable_at(const struct wset_globals *globals, const struct wset_image *image,
	    uint64_t address, uint64_t *end)
{
	uint64_t offset = address - image->start;
	const struct wset_span *span = wset_spans_from(
		globals->objects->pdata[image->object - 1], offset);
	bool inside = span && span->start <= offset;

	if (span)
		*end = image->start + MIN(*end - image->start,
					  inside ? span->end : span->start);
	return inside ? span->data : NULL;
}

static const struct wset_image *image_of(const struct wset_globals *globals,
					 const struct wset_mapping *placed)
{
	return &g_array_index(globals->images, struct wset_image,
			      placed->inode);
}

static const struct wset_mapping *placed_at(const struct wset_globals *globals,
					    const struct wset_space *space,
					    uint64_t address, uint64_t time_ns,
					    uint64_t *end)
{
	const struct wset_mapping *code,
		*placed = wset_space_lookup(
			space ? wset_spaces_at(globals->spaces, space->number) :
				NULL,
			address, time_ns, end);

	if (!placed)
		return NULL;
	/* What was here before it was loaded, or after dlclose(), is not its. */
	code = wset_space_lookup(space, image_of(globals, placed)->code,
				 time_ns, NULL);
	return code && !strcmp(code->path, placed->path) ? placed : NULL;
}

const char *wset_globals_image(const struct wset_globals *globals,
			       const struct wset_space *space, uint64_t address,
			       uint64_t time_ns, uint64_t *end)
{
	const struct wset_mapping *placed =
		placed_at(globals, space, address, time_ns, end);

	return placed ? placed->path : NULL;
}

struct wset_global wset_globals_lookup(const struct wset_globals *globals,
				       const struct wset_space *space,
				       uint64_t address, uint64_t time_ns,
				       uint64_t *end)
{
	const struct wset_mapping *placed =
		placed_at(globals, space, address, time_ns, end);

	if (!placed)
		return (struct wset_global){ 0 };
	return (struct wset_global){
		placed->path,
		variable_at(globals, image_of(globals, placed), address, end),
	};
}
