// SPDX-License-Identifier: GPL-2.0
/* pprof's format: a gzipped protocol buffer, whose varints are our LEB128. */
#include <string.h>
#include <zlib.h>

#include "cli/errors.h"
#include "cli/report/stacks.h"

/* The numbers of fields, by message. */
enum {
	PROFILE_SAMPLE_TYPE = 1,
	PROFILE_SAMPLE = 2,
	PROFILE_MAPPING = 3,
	PROFILE_LOCATION = 4,
	PROFILE_FUNCTION = 5,
	PROFILE_STRING = 6,
	PROFILE_COMMENT = 13,
	PROFILE_DEFAULT_TYPE = 14,
	TYPE_NAME = 1,
	TYPE_UNIT = 2,
	SAMPLE_LOCATION = 1,
	SAMPLE_VALUE = 2,
	ANY_ID = 1,
	MAPPING_FILE = 5,
	MAPPING_HAS_FUNCTIONS = 7,
	MAPPING_HAS_INLINE_FRAMES = 10,
	LOCATION_MAPPING = 2,
	LOCATION_ADDRESS = 3,
	LOCATION_LINE = 4,
	LINE_FUNCTION = 1,
	LINE_NUMBER = 2,
	FUNCTION_NAME = 2,
	FUNCTION_FILE = 4,
};

#define WIRE_BYTES 2
#define GZIP_WINDOW_BITS (16 + MAX_WBITS)

static const struct value_type {
	const char *name, *unit;
	size_t figure;
	bool needs_windows;
} value_types[] = {
	{ "touched", "bytes", WSET_USAGE(touched), true },
	{ "cold", "bytes", WSET_USAGE(cold), true },
	{ "held", "bytes", WSET_USAGE(held), true },
	{ "allocated", "bytes", WSET_USAGE(allocated), false },
	{ "allocations", "count", WSET_USAGE(allocations), false },
};

/* Each table gives the ID of something that @out has already. */
struct profile {
	GByteArray *out;
	bool has_windows;
	GHashTable *strings, *mappings, *functions, *locations;
};

static void put_number(GByteArray *out, unsigned int field, uint64_t value)
{
	wset_put_number(out, field << 3);
	wset_put_number(out, value);
}

static void put_bytes(GByteArray *out, unsigned int field, const void *data,
		      size_t size)
{
	wset_put_number(out, field << 3 | WIRE_BYTES);
	wset_put_number(out, size);
	g_byte_array_append(out, data, size);
}

/* Takes @message over. */
static void put_message(GByteArray *out, unsigned int field,
			GByteArray *message)
{
	put_bytes(out, field, message->data, message->len);
	g_byte_array_unref(message);
}

/* Returns a message that has its ID, from 1, if @key is new. */
static GByteArray *intern(GHashTable *ids, uint64_t key, uint64_t *id)
{
	GByteArray *message;

	*id = (uintptr_t)g_hash_table_lookup(ids, GSIZE_TO_POINTER(key));
	if (*id)
		return NULL;
	*id = g_hash_table_size(ids) + 1;
	g_hash_table_insert(ids, GSIZE_TO_POINTER(key), GSIZE_TO_POINTER(*id));
	message = g_byte_array_new();
	put_number(message, ANY_ID, *id);
	return message;
}

static uint64_t string_id(struct profile *profile, const char *text)
{
	g_autofree char *valid = NULL;
	void *id = GSIZE_TO_POINTER(g_hash_table_size(profile->strings));
	void *known;

	if (g_hash_table_lookup_extended(profile->strings, text, NULL, &known))
		return (uintptr_t)known;
	g_hash_table_insert(profile->strings, g_strdup(text), id);
	valid = g_utf8_make_valid(text, -1);
	/* pprof prints names as they are. */
	for (char *at = valid; *at; at++)
		if (g_ascii_iscntrl(*at))
			*at = '_';
	put_bytes(profile->out, PROFILE_STRING, valid, strlen(valid));
	return (uintptr_t)id;
}

static uint64_t mapping_id(struct profile *profile, const char *path)
{
	uint64_t file = string_id(profile, path), id;
	GByteArray *mapping = intern(profile->mappings, file, &id);

	if (!mapping)
		return id;
	put_number(mapping, MAPPING_FILE, file);
	/* With these four, pprof does not go looking for the binary. */
	for (int field = MAPPING_HAS_FUNCTIONS;
	     field <= MAPPING_HAS_INLINE_FRAMES; field++)
		put_number(mapping, field, true);
	put_message(profile->out, PROFILE_MAPPING, mapping);
	return id;
}

static uint64_t function_id(struct profile *profile,
			    const struct wset_frame *frame)
{
	g_autoptr(GString) text = g_string_new(NULL);
	uint64_t file = string_id(profile, frame->file), name, id;
	GByteArray *function;

	wset_frame_append_name(text, frame);
	name = string_id(profile, text->str);
	function = intern(profile->functions, file << 32 | name, &id);
	if (!function)
		return id;
	put_number(function, FUNCTION_NAME, name);
	put_number(function, FUNCTION_FILE, file);
	put_message(profile->out, PROFILE_FUNCTION, function);
	return id;
}

/* @frame is a place's first. @key is any address that stands for that place. */
static uint64_t location_id(struct profile *profile,
			    const struct wset_frame *frame, const void *key)
{
	uint64_t id;
	GByteArray *location = intern(profile->locations, (uintptr_t)key, &id);

	if (!location)
		return id;
	put_number(location, LOCATION_MAPPING,
		   mapping_id(profile, frame->object));
	put_number(location, LOCATION_ADDRESS, frame->address);
	do {
		GByteArray *line = g_byte_array_new();

		put_number(line, LINE_FUNCTION, function_id(profile, frame));
		put_number(line, LINE_NUMBER, frame->line);
		put_message(location, LOCATION_LINE, line);
	} while (frame++->inlined);
	put_message(profile->out, PROFILE_LOCATION, location);
	return id;
}

static void put_label_frame(struct profile *profile, GByteArray *sample,
			    const char *label)
{
	struct wset_frame frame = { .function = label,
				    .file = "",
				    .object = "" };

	if (label && *label)
		put_number(sample, SAMPLE_LOCATION,
			   location_id(profile, &frame, label));
}

static void put_sample(struct profile *profile, const struct wset_row *row)
{
	GByteArray *sample = g_byte_array_new();

	for (size_t i = 0; i < row->depth; i++)
		if (!i || !row->frames[i - 1]->inlined)
			put_number(sample, SAMPLE_LOCATION,
				   location_id(profile, row->frames[i],
					       row->frames[i]));
	put_label_frame(profile, sample, row->object);
	put_label_frame(profile, sample, wset_row_heading(row));
	for (size_t i = 0; i < G_N_ELEMENTS(value_types); i++)
		if (profile->has_windows || !value_types[i].needs_windows)
			put_number(sample, SAMPLE_VALUE,
				   wset_row_figure(row, value_types[i].figure));
	put_message(profile->out, PROFILE_SAMPLE, sample);
}

static void put_types(struct profile *profile, size_t default_figure)
{
	for (size_t i = 0; i < G_N_ELEMENTS(value_types); i++) {
		const struct value_type *type = &value_types[i];
		GByteArray *message;
		uint64_t name;

		if (type->needs_windows && !profile->has_windows)
			continue;
		name = string_id(profile, type->name);
		message = g_byte_array_new();
		put_number(message, TYPE_NAME, name);
		put_number(message, TYPE_UNIT, string_id(profile, type->unit));
		put_message(profile->out, PROFILE_SAMPLE_TYPE, message);
		if (type->figure == default_figure)
			put_number(profile->out, PROFILE_DEFAULT_TYPE, name);
	}
}

/* pprof names a profile after its first mapping, which should be the program. */
static void put_program(struct profile *profile, const GPtrArray *rows)
{
	for (unsigned int i = 0; i < rows->len; i++) {
		const struct wset_row *row = rows->pdata[i];

		if (row->depth && !row->cut) {
			mapping_id(profile,
				   row->frames[row->depth - 1]->object);
			return;
		}
	}
}

static void print_gzipped(FILE *out, const GByteArray *data)
{
	z_stream stream = { .next_in = data->data, .avail_in = data->len };
	uint8_t buffer[BUFSIZ];
	int status;

	status = deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED,
			      GZIP_WINDOW_BITS, MAX_MEM_LEVEL,
			      Z_DEFAULT_STRATEGY);
	or_out_of_memory(status == Z_OK ? &stream : NULL);
	while (status == Z_OK) {
		stream.next_out = buffer;
		stream.avail_out = sizeof(buffer);
		status = deflate(&stream, Z_FINISH);
		fwrite(buffer, 1, sizeof(buffer) - stream.avail_out, out);
	}
	deflateEnd(&stream);
}

void stacks_print_pprof(FILE *out, const struct stacks *stacks)
{
	const struct wset_table *table = stacks->table;
	struct profile profile = {
		.out = g_byte_array_new(),
		.has_windows = table->windows->len,
		.strings = g_hash_table_new_full(g_str_hash, g_str_equal,
						 g_free, NULL),
		.mappings = g_hash_table_new(NULL, NULL),
		.functions = g_hash_table_new(NULL, NULL),
		.locations = g_hash_table_new(NULL, NULL),
	};

	string_id(&profile, "");
	put_types(&profile, stacks->figure);
	if (profile.has_windows)
		put_number(profile.out, PROFILE_COMMENT,
			   string_id(&profile,
				     table_scope(table, stacks->view).text));
	put_program(&profile, table->rows);
	for (unsigned int i = 0; i < table->rows->len; i++)
		put_sample(&profile, table->rows->pdata[i]);
	print_gzipped(out, profile.out);

	g_hash_table_unref(profile.locations);
	g_hash_table_unref(profile.functions);
	g_hash_table_unref(profile.mappings);
	g_hash_table_unref(profile.strings);
	g_byte_array_unref(profile.out);
}
