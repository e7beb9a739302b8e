// SPDX-License-Identifier: GPL-2.0
#include "lib/symbols/symbols.h"

#include <string.h>

struct place {
	uint32_t first, count; /* of its frames */
};

struct wset_symbols {
	GArray *frames; /* of all places, end to end */
	GArray *places;
};

void wset_place_encode(GByteArray *out, struct wset_place place)
{
	wset_put_string(out, place.frames->object);
	wset_put_number(out, place.frames->address);
	wset_put_number(out, place.count);
	for (size_t i = 0; i < place.count; i++) {
		wset_put_string(out, place.frames[i].function);
		wset_put_string(out, place.frames[i].file);
		wset_put_number(out, place.frames[i].line);
	}
}

static struct place decode_place(struct wset_symbols *symbols,
				 struct wset_cursor *in)
{
	struct wset_frame frame = { 0 };
	size_t count, first = symbols->frames->len;

	frame.object = wset_get_string(in);
	frame.address = wset_get_number(in);
	count = wset_get_bounded(in, WSET_PLACE_MAX_FRAMES);
	if (!count)
		wset_cursor_fail(in);
	while (count--) {
		frame.function = wset_get_string(in);
		frame.file = wset_get_string(in);
		frame.line = wset_get_bounded(in, UINT32_MAX);
		frame.inlined = count;
		g_array_append_val(symbols->frames, frame);
	}
	return (struct place){ first, symbols->frames->len - first };
}

static bool load_blocks(struct wset_symbols *symbols,
			const struct wset_recording *recording,
			enum wset_block_type type)
{
	GArray *places = symbols->places;
	size_t count;
	const struct wset_cursor *blocks =
		wset_recording_blocks(recording, type, &count);

	for (size_t i = 0; i < count; i++) {
		struct wset_cursor in = blocks[i];

		while (wset_cursor_more(&in)) {
			bool renames = type == WSET_BLOCK_RENAMES;
			uint64_t number = renames ? wset_get_number(&in) : 0;
			struct place place = decode_place(symbols, &in);

			if (!renames)
				g_array_append_val(places, place);
			else if (number < places->len)
				g_array_index(places, struct place, number) =
					place;
		}
		if (in.bad)
			return false;
	}
	return true;
}

static void mark_incomplete(struct wset_symbols *symbols, uint64_t number)
{
	struct wset_frame *frames = (void *)symbols->frames->data;
	const struct place *places = (void *)symbols->places->data;

	if (number >= symbols->places->len)
		return;
	for (size_t i = 0; i < places[number].count; i++)
		frames[places[number].first + i].incomplete = true;
}

static bool load_incomplete(struct wset_symbols *symbols,
			    const struct wset_recording *recording)
{
	size_t count;
	const struct wset_cursor *blocks =
		wset_recording_blocks(recording, WSET_BLOCK_INCOMPLETE, &count);

	for (size_t i = 0; i < count; i++) {
		struct wset_cursor in = blocks[i];

		while (wset_cursor_more(&in))
			mark_incomplete(symbols, wset_get_number(&in));
		if (in.bad)
			return false;
	}
	return true;
}

struct wset_symbols *wset_symbols_load(const struct wset_recording *recording)
{
	struct wset_symbols *symbols = g_new(struct wset_symbols, 1);

	symbols->frames = g_array_new(FALSE, FALSE, sizeof(struct wset_frame));
	symbols->places = g_array_new(FALSE, FALSE, sizeof(struct place));
	if (load_blocks(symbols, recording, WSET_BLOCK_SYMBOLS) &&
	    load_incomplete(symbols, recording) &&
	    load_blocks(symbols, recording, WSET_BLOCK_RENAMES))
		return symbols;
	wset_symbols_free(symbols);
	return NULL;
}

void wset_symbols_free(struct wset_symbols *symbols)
{
	if (!symbols)
		return;
	g_array_unref(symbols->frames);
	g_array_unref(symbols->places);
	g_free(symbols);
}

size_t wset_symbols_count(const struct wset_symbols *symbols)
{
	return symbols->places->len;
}

struct wset_place wset_symbols_place(const struct wset_symbols *symbols,
				     uint64_t number)
{
	static const struct wset_frame blank = {
		.function = "",
		.file = "",
		.object = "",
	};
	const struct wset_frame *frames = (void *)symbols->frames->data;
	const struct place *places = (void *)symbols->places->data;

	if (number >= symbols->places->len)
		return (struct wset_place){ &blank, 1 };
	return (struct wset_place){ &frames[places[number].first],
				    places[number].count };
}

void wset_frame_append_name(GString *out, const struct wset_frame *frame)
{
	const char *object = wset_base_name(frame->object);

	if (*frame->function)
		g_string_append(out, frame->function);
	else if (*object == '[')
		g_string_append(out, object);
	else
		g_string_append_printf(out, "[%s]",
				       *object ? object : "unknown");
}

const char *wset_base_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}
