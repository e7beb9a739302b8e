// SPDX-License-Identifier: GPL-2.0
/* docs/reference/json.md lists the keys, which are promised. */
#include "cli/render/json.h"
#include "cli/report/tables.h"

static json_t *text_or_null(const char *text)
{
	return json_text(*text ? text : NULL);
}

static json_t *json_of_frame(const struct wset_frame *frame)
{
	json_t *object = json_object();

	json_put(object, "function", text_or_null(frame->function));
	json_put(object, "file", text_or_null(frame->file));
	json_put(object, "line", json_integer_if(frame->line, frame->line));
	json_put(object, "object", text_or_null(frame->object));
	json_put(object, "address", json_address(frame->address));
	json_put(object, "inlined", json_boolean(frame->inlined));
	json_put(object, "incomplete", json_boolean(frame->incomplete));
	return object;
}

static void put_identity(json_t *object, const struct wset_row *row)
{
	static const char *const types[] = {
		[WSET_ROW_MAPPING] = "mapping",
		[WSET_ROW_GLOBAL] = "global",
		[WSET_ROW_STACK] = "stack",
		[WSET_ROW_UNOWNED] = "unowned",
		[WSET_ROW_BEFORE_ATTACH] = "before_attach",
		[WSET_ROW_UNFAULTED] = "unfaulted",
		[WSET_ROW_LOST] = "lost",
		[WSET_ROW_REPLACED] = "replaced",
	};
	struct wset_frame site = {
		.function = row->symbol,
		.file = "",
		.object = row->object,
	};
	g_autofree char *name = wset_row_name(row);

	if (row->depth)
		site = *row->frames[wset_row_site(row)];
	json_put(object, "name", json_text(name));
	json_put(object, "type", json_text(types[row->kind]));
	json_put(object, "object", text_or_null(site.object));
	json_put(object, "symbol", text_or_null(site.function));
	json_put(object, "file", text_or_null(site.file));
	json_put(object, "first_line", json_integer_if(site.line, site.line));
	json_put(object, "last_line", json_integer_if(site.line, site.line));
	if (row->kind == WSET_ROW_GLOBAL)
		json_put_integer(object, "size", row->size);
}

static void put_usage(json_t *object, const struct wset_table *table,
		      const struct wset_usage *usage)
{
	bool known = table->windows->len;

	json_put(object, "touched_bytes",
		 json_integer_if(known, usage->touched));
	json_put(object, "median_bytes", json_integer_if(known, usage->median));
	json_put(object, "huge_bytes", json_integer_if(known, usage->huge));
	json_put(object, "line_bytes",
		 json_integer_if(table->has_hints, usage->lines));
	json_put(object, "resident_bytes",
		 json_integer_if(known && table->has_resident,
				 usage->resident));
	json_put(object, "resident_cold_bytes",
		 json_integer_if(known && table->has_resident,
				 usage->resident_cold));
	json_put(object, "cold_bytes", json_integer_if(known, usage->cold));
}

static void put_stack(json_t *object, const struct wset_table *table,
		      const struct wset_row *row)
{
	const struct wset_usage *usage = &row->usage;
	bool known = table->windows->len;
	json_t *frames = json_array();

	json_put(object, "held_bytes", json_integer_if(known, usage->held));
	json_put_integer(object, "allocated_bytes", usage->allocated);
	json_put_integer(object, "allocations", usage->allocations);
	json_put(object, "peak_bytes", json_integer_if(!known, usage->peak));
	json_put(object, "cut", json_boolean(row->cut));
	for (size_t i = 0; i < row->depth; i++)
		json_push(frames, json_of_frame(row->frames[i]));
	json_put(object, "frames", frames);
}

static json_t *json_of_points(const GArray *points)
{
	json_t *series = json_array();

	for (unsigned int i = 0; points && i < points->len; i++) {
		const struct wset_point *point =
			&g_array_index(points, struct wset_point, i);

		json_push(series, json_pack("[II]", (json_int_t)point->window,
					    (json_int_t)point->bytes));
	}
	return series;
}

static json_t *json_of_row(const struct wset_table *table,
			   const struct wset_row *row, bool stacks)
{
	json_t *object = json_object();

	put_identity(object, row);
	put_usage(object, table, &row->usage);
	if (row->kind == WSET_ROW_GLOBAL)
		json_put(object, "unproven", json_boolean(row->usage.unproven));
	if (stacks)
		put_stack(object, table, row);
	json_put(object, "series", json_of_points(row->points));
	return object;
}

static json_t *resident_kind(const struct wset_table *table)
{
	if (!table->windows->len || !table->has_resident)
		return json_null();
	if (table->resident_stale)
		return json_kind(WSET_KIND_ESTIMATE);
	return json_kind(table->resident_summed ? WSET_KIND_BOUND :
						  WSET_KIND_EXACT);
}

json_t *json_of_table(const struct wset_table *table, bool stacks)
{
	json_t *object = json_object(), *ends = json_array();
	json_t *rows = json_array();
	bool known = table->windows->len;

	for (unsigned int i = 0; i < table->windows->len; i++) {
		const struct wset_sample *window = table->windows->pdata[i];

		json_push(ends, json_integer_if(true, window->end_ns));
	}
	for (unsigned int i = 0; i < table->rows->len; i++)
		json_push(rows,
			  json_of_row(table, table->rows->pdata[i], stacks));
	json_put_integer(object, "level", table->level);
	json_put(object, "kind", known ? json_kind(table->kind) : json_null());
	json_put(object, "resident_kind", resident_kind(table));
	json_put_integer(object, "windows", table->windows->len);
	json_put_integer(object, "sampled_windows", table->sampled);
	json_put_integer(object, "thinned_windows", table->thinned);
	json_put(object, "irregular", json_boolean(table->irregular));
	json_put(object, "touched_bytes",
		 json_integer_if(known, table->touched));
	json_put(object, "end_ns", ends);
	json_put(object, "rows", rows);
	return object;
}
