// SPDX-License-Identifier: GPL-2.0
#include "lib/attribution/table.h"

#include <errno.h>
#include <string.h>

#include "lib/symbols/globals.h"
#include "lib/symbols/languages.h"
#include "lib/symbols/standard.h"
#include "lib/util.h"

int wset_owners_load(struct wset_owners *owners,
		     const struct wset_recording *recording, bool stacks)
{
	*owners = (struct wset_owners){ .recording = recording };
	owners->globals = wset_globals_load(recording);
	if (!owners->globals)
		return -EBADMSG;
	if (!stacks)
		return 0;
	owners->symbols = wset_symbols_load(recording);
	if (!owners->symbols)
		return -EBADMSG;
	return wset_heap_load(&owners->heap, recording);
}

void wset_owners_release(struct wset_owners *owners)
{
	if (owners->symbols)
		wset_heap_release(&owners->heap);
	wset_symbols_free(owners->symbols);
	wset_globals_free(owners->globals);
}

void wset_table_free(struct wset_table *table)
{
	for (unsigned int i = 0; i < table->rows->len; i++) {
		struct wset_row *row = table->rows->pdata[i];

		if (row->points)
			g_array_unref(row->points);
		g_free(row->frames);
		g_free(row);
	}
	g_ptr_array_unref(table->rows);
	g_ptr_array_unref(table->windows);
	g_string_chunk_free(table->names);
	g_free(table);
}

uint64_t wset_row_figure(const struct wset_row *row, size_t offset)
{
	return G_STRUCT_MEMBER(uint64_t, &row->usage, offset);
}

static int largest_first(const void *left, const void *right, void *offset)
{
	const struct wset_row *const *a = left, *const *b = right;
	uint64_t of_a = wset_row_figure(*a, *(size_t *)offset);
	uint64_t of_b = wset_row_figure(*b, *(size_t *)offset);

	return WSET_ORDER(of_b, of_a);
}

void wset_table_rank(struct wset_table *table, size_t offset)
{
	g_ptr_array_sort_with_data(table->rows, largest_first, &offset);
}

const char *wset_row_heading(const struct wset_row *row)
{
	switch (row->kind) {
	case WSET_ROW_STACK:
		return row->cut || !row->depth ? "[cut]" : NULL;
	case WSET_ROW_UNOWNED:
		return "[no allocation]";
	case WSET_ROW_BEFORE_ATTACH:
		return "[before attach]";
	case WSET_ROW_UNFAULTED:
		return "[no fault seen]";
	case WSET_ROW_LOST:
		return "[ranges lost]";
	case WSET_ROW_REPLACED:
		return "[replaced pages]";
	default:
		return NULL;
	}
}

const char *wset_row_short_name(const struct wset_row *row)
{
	if (*row->object)
		return wset_base_name(row->object);
	return wset_row_heading(row) ?: "?";
}

/* A semicolon divides the parts, and a line break the stacks of a file. */
static void end_part(GString *name, size_t from)
{
	for (char *at = name->str + from; *at; at++)
		if (*at == ';' || g_ascii_iscntrl(*at))
			*at = '_';
	if (name->len > from)
		g_string_append_c(name, ';');
}

char *wset_row_name(const struct wset_row *row)
{
	GString *name;
	size_t from;

	if (row->kind == WSET_ROW_MAPPING)
		return g_strdup(row->object);
	if (row->kind == WSET_ROW_GLOBAL)
		return g_strdup(row->symbol);

	name = g_string_new(wset_row_heading(row));
	end_part(name, 0);
	from = name->len;
	g_string_append(name, row->object);
	end_part(name, from);
	for (size_t i = row->depth; i--;) {
		from = name->len;
		wset_frame_append_name(name, row->frames[i]);
		end_part(name, from);
	}
	return g_string_free(g_string_truncate(name, name->len - 1), FALSE);
}

static bool is_wrapper(const struct wset_frame *frame)
{
	static const char *const words[] = {
		"malloc",	 "calloc", "realloc", "operator new",
		"aligned_alloc", "strdup", "strndup",
	};

	if (!strcmp(frame->function, "main"))
		return false;
	if (g_str_has_suffix(frame->file, "malloc.c") ||
	    wset_frame_is_standard(frame))
		return true;
	for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
		if (strcasestr(frame->function, words[i]))
			return true;
	return false;
}

size_t wset_row_site(const struct wset_row *row)
{
	size_t first = 0;

	for (size_t i = 0; i < row->depth; i++)
		if (wset_language_of(row->frames[i]) &&
		    !wset_frame_is_standard(row->frames[i]))
			return i;
	while (first + 1 < row->depth && is_wrapper(row->frames[first]))
		first++;
	/* In a stripped object, the nearest exported caller says more. */
	for (size_t i = first;
	     i < row->depth &&
	     !strcmp(row->frames[i]->object, row->frames[first]->object);
	     i++)
		if (*row->frames[i]->function && !is_wrapper(row->frames[i]))
			return i;
	return first;
}
