// SPDX-License-Identifier: GPL-2.0
#include "lib/symbols/symbols.h"

#include <string.h>

struct wset_symbols {
	GArray *frames; /* of all places, end to end */
	GArray *ends; /* a size_t per place */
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

static void decode_place(struct wset_symbols *symbols, struct wset_cursor *in)
{
	struct wset_frame frame;
	size_t count, end;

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
	end = symbols->frames->len;
	g_array_append_val(symbols->ends, end);
}

struct wset_symbols *wset_symbols_load(const struct wset_recording *recording)
{
	struct wset_symbols *symbols = g_new(struct wset_symbols, 1);
	size_t count;
	const struct wset_cursor *blocks =
		wset_recording_blocks(recording, WSET_BLOCK_SYMBOLS, &count);

	symbols->frames = g_array_new(FALSE, FALSE, sizeof(struct wset_frame));
	symbols->ends = g_array_new(FALSE, FALSE, sizeof(size_t));
	for (size_t i = 0; i < count; i++) {
		struct wset_cursor in = blocks[i];

		while (wset_cursor_more(&in))
			decode_place(symbols, &in);
		if (in.bad) {
			wset_symbols_free(symbols);
			return NULL;
		}
	}
	return symbols;
}

void wset_symbols_free(struct wset_symbols *symbols)
{
	if (!symbols)
		return;
	g_array_unref(symbols->frames);
	g_array_unref(symbols->ends);
	g_free(symbols);
}

size_t wset_symbols_count(const struct wset_symbols *symbols)
{
	return symbols->ends->len;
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
	const size_t *ends = (void *)symbols->ends->data;
	size_t first;

	if (number >= symbols->ends->len)
		return (struct wset_place){ &blank, 1 };
	first = number ? ends[number - 1] : 0;
	return (struct wset_place){ &frames[first], ends[number] - first };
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
