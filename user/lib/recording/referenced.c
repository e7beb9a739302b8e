// SPDX-License-Identifier: GPL-2.0
#include "lib/recording/referenced.h"

#include "lib/recording/records.h"

void wset_write_referenced(struct wset_writer *writer, const GArray *rows)
{
	for (size_t i = 0; i < rows->len; i++) {
		const struct wset_referenced *row =
			&g_array_index(rows, struct wset_referenced, i);
		GByteArray *out =
			wset_writer_record(writer, WSET_BLOCK_REFERENCED);

		wset_put_string(out, row->name);
		wset_put_number(out, row->resident);
		wset_put_number(out, row->levels);
		for (unsigned int k = 0; k < WSET_LEVEL_TOTAL; k++)
			wset_put_number(out, row->touched[k]);
	}
}

static void get_row(struct wset_cursor *in, GArray *rows)
{
	struct wset_referenced row = { .name = g_strdup(wset_get_string(in)) };

	row.resident = wset_get_bounded(in, WSET_MAX_PAGES);
	row.levels = wset_get_bounded(in, (1U << WSET_LEVEL_TOTAL) - 1);
	for (unsigned int k = 0; k < WSET_LEVEL_TOTAL; k++)
		row.touched[k] = wset_get_bounded(in, WSET_MAX_PAGES);
	g_array_append_val(rows, row);
}

GArray *wset_referenced_load(const struct wset_recording *recording)
{
	g_autoptr(GArray) rows = wset_referenced_new();
	size_t count;
	const struct wset_cursor *blocks =
		wset_recording_blocks(recording, WSET_BLOCK_REFERENCED, &count);

	for (size_t i = 0; i < count; i++) {
		struct wset_cursor in = blocks[i];

		while (wset_cursor_more(&in))
			get_row(&in, rows);
		if (in.bad)
			return NULL;
	}
	return g_steal_pointer(&rows);
}
