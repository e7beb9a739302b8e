// SPDX-License-Identifier: GPL-2.0
/* The values and the envelope that every document is made of. */
#include "cli/render/json.h"

#include <inttypes.h>

#include "cli/errors.h"

#define SCHEMA_VERSION 1

void json_push(json_t *array, json_t *value)
{
	or_out_of_memory(json_array_append_new(array, value) ? NULL : array);
}

void json_put(json_t *object, const char *key, json_t *value)
{
	or_out_of_memory(json_object_set_new(object, key, value) ? NULL :
								   object);
}

json_t *json_address(uint64_t address)
{
	return json_sprintf("0x%" PRIx64, address);
}

json_t *json_integer_if(bool known, uint64_t value)
{
	return known ? json_integer((json_int_t)value) : json_null();
}

void json_put_integer(json_t *object, const char *key, uint64_t value)
{
	json_put(object, key, json_integer_if(true, value));
}

json_t *json_number(double value)
{
	json_int_t whole = (json_int_t)value;

	return (double)whole == value ? json_integer(whole) : json_real(value);
}

json_t *json_text(const char *text)
{
	g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;

	return valid ? json_string(valid) : json_null();
}

json_t *json_of_sentences(const GPtrArray *sentences)
{
	json_t *array = json_array();

	for (size_t i = 0; i < sentences->len; i++)
		json_push(array, json_text(sentences->pdata[i]));
	return array;
}

json_t *json_document_new(void)
{
	json_t *document = json_object();

	json_put_integer(document, "version", SCHEMA_VERSION);
	return document;
}

void json_document_print(FILE *out, json_t *document)
{
	json_dumpf(document, out, JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15));
	fputc('\n', out);
	json_decref(document);
}

json_t *json_span(uint64_t start_ns, uint64_t end_ns)
{
	json_t *object = json_object();

	json_put_integer(object, "start_ns", start_ns);
	json_put_integer(object, "end_ns", end_ns);
	return object;
}
