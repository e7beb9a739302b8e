// SPDX-License-Identifier: GPL-2.0
#include "cli/render/referenced.h"

#include "cli/render/format.h"
#include "cli/render/json.h"
#include "cli/render/table.h"

static const struct wset_referenced *row_at(const GArray *rows, size_t i)
{
	return &g_array_index(rows, struct wset_referenced, i);
}

void referenced_print(FILE *out, const struct wset_target *target,
		      const GArray *rows, size_t top)
{
	uint32_t levels = rows->len ? row_at(rows, 0)->levels : 0;

	if (!levels) {
		fputs("Mappings: no whole window was read.\n", out);
		return;
	}
	fprintf(out,
		"Mappings: the most that was resident, and the median touched per window\n" CELL,
		"RESIDENT");
	for (unsigned int k = 0; k < WSET_LEVEL_TOTAL; k++)
		if (levels & 1U << k)
			fprintf(out, CELL, format_window(target, k).text);
	fputs("  MAPPING\n", out);
	for (size_t i = 0; i < MIN(rows->len, top); i++) {
		const struct wset_referenced *row = row_at(rows, i);

		fprintf(out, CELL,
			format_units(row->resident, WSET_UNIT_PAGES).text);
		for (unsigned int k = 0; k < WSET_LEVEL_TOTAL; k++)
			if (levels & 1U << k)
				fprintf(out, CELL,
					format_label(
						"~%s",
						format_units(row->touched[k],
							     WSET_UNIT_PAGES)
							.text)
						.text);
		fputs("  ", out);
		print_escaped(out, row->name);
		fputc('\n', out);
	}
	if (rows->len > top)
		fprintf(out, "and %zu smaller, which --json lists\n",
			rows->len - top);
}

json_t *json_of_referenced(const GArray *rows)
{
	json_t *array = json_array();

	for (size_t i = 0; i < rows->len; i++) {
		const struct wset_referenced *row = row_at(rows, i);
		json_t *object = json_object(), *touched = json_array();

		for (unsigned int k = 0; k < WSET_LEVEL_TOTAL; k++)
			json_push(touched,
				  json_integer_if(row->levels & 1U << k,
						  row->touched[k] *
							  WSET_PAGE_SIZE));
		json_put(object, "name", json_text(row->name));
		json_put(object, "kind", json_kind(WSET_KIND_ESTIMATE));
		json_put_integer(object, "resident_bytes",
				 row->resident * WSET_PAGE_SIZE);
		json_put(object, "touched_bytes", touched);
		json_push(array, object);
	}
	return array;
}
