// SPDX-License-Identifier: GPL-2.0
#include "lib/attribution/stack_rows.h"

#include <string.h>

#include "lib/symbols/languages.h"

struct wset_stack_rows {
	const struct wset_owners *owners;
	struct wset_tallies *tallies;
	uint32_t stacks;
	struct wset_tally **by_id; /* and one more, for all other ids */
	GHashTable *by_frames;
};

/* The compiler may have made several calls of one line. */
static uint64_t position(const struct wset_frame *frame)
{
	return frame->line ?: frame->address;
}

static unsigned int row_hash(const void *key)
{
	const struct wset_row *row = key;
	unsigned int hash = row->cut;

	for (size_t i = 0; i < row->depth; i++)
		hash = hash * 1000003 + g_str_hash(row->frames[i]->function) +
		       position(row->frames[i]);
	return hash;
}

static bool same_frame(const struct wset_frame *a, const struct wset_frame *b)
{
	return position(a) == position(b) &&
	       !strcmp(a->function, b->function) && !strcmp(a->file, b->file) &&
	       !strcmp(a->object, b->object);
}

static gboolean same_row(const void *left, const void *right)
{
	const struct wset_row *a = left, *b = right;

	if (a->depth != b->depth || a->cut != b->cut)
		return false;
	for (size_t i = 0; i < a->depth; i++)
		if (!same_frame(a->frames[i], b->frames[i]))
			return false;
	return true;
}

struct wset_stack_rows *wset_stack_rows_new(const struct wset_owners *owners,
					    struct wset_tallies *tallies)
{
	struct wset_stack_rows *rows = g_new(struct wset_stack_rows, 1);

	rows->owners = owners;
	rows->tallies = tallies;
	rows->stacks = wset_stack_store_count(owners->heap.stacks);
	rows->by_id = g_new0(struct wset_tally *, rows->stacks + 1UL);
	rows->by_frames = g_hash_table_new(row_hash, same_row);
	return rows;
}

void wset_stack_rows_free(struct wset_stack_rows *rows)
{
	g_hash_table_unref(rows->by_frames);
	g_free(rows->by_id);
	g_free(rows);
}

static bool is_of_machine(const struct wset_frame *frame)
{
	const char *name = wset_base_name(frame->object);

	return !*name || !strcmp(name, WSET_GENERATED_OBJECT) ||
	       g_str_has_prefix(name, "libc.so") || wset_language_run_by(name);
}

/* One function of a script would have a row for each path through its machine. */
static void keep_to_script(GPtrArray *frames)
{
	bool has_script = false;
	unsigned int kept = 0;

	for (unsigned int i = 0; i < frames->len && !has_script; i++)
		has_script = wset_language_of(frames->pdata[i]);
	if (!has_script)
		return;
	for (unsigned int i = 0; i < frames->len; i++)
		if (!is_of_machine(frames->pdata[i]))
			frames->pdata[kept++] = frames->pdata[i];
	g_ptr_array_set_size(frames, (int)kept);
}

static struct wset_row read_row(const struct wset_owners *owners, uint32_t id)
{
	struct wset_row row = { .cut = true };
	GPtrArray *frames = g_ptr_array_new();
	struct wset_stack stack;

	if (wset_stack_store_get(owners->heap.stacks, id, &stack))
		row.cut = stack.cut;
	else
		stack.depth = 0;
	for (uint32_t i = 0; i < stack.depth; i++) {
		struct wset_place place =
			wset_symbols_place(owners->symbols, stack.frames[i]);

		for (size_t j = 0; j < place.count; j++)
			g_ptr_array_add(frames, (void *)&place.frames[j]);
	}
	keep_to_script(frames);
	row.depth = frames->len;
	row.frames = (void *)g_ptr_array_free(frames, FALSE);
	return row;
}

static struct wset_tally *find_or_add(struct wset_stack_rows *rows, uint32_t id)
{
	struct wset_row row = read_row(rows->owners, id);
	struct wset_tally *tally = g_hash_table_lookup(rows->by_frames, &row);

	if (tally) {
		g_free(row.frames);
		return tally;
	}
	tally = wset_tallies_add(rows->tallies, WSET_ROW_STACK, "", "");
	tally->row.frames = row.frames;
	tally->row.depth = row.depth;
	tally->row.cut = row.cut;
	g_hash_table_add(rows->by_frames, tally);
	return tally;
}

struct wset_tally *wset_stack_rows_get(struct wset_stack_rows *rows,
				       uint32_t id)
{
	struct wset_tally **tally = &rows->by_id[MIN(id, rows->stacks)];

	if (!*tally)
		*tally = find_or_add(rows, id);
	return *tally;
}
