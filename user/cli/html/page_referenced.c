// SPDX-License-Identifier: GPL-2.0
/* The proc engine's sizes by mapping, as report --maps has them. */
#include "cli/html/packed.h"
#include "cli/html/page_data.h"
#include "cli/render/format.h"
#include "cli/render/json.h"
#include "lib/recording/referenced.h"

static json_t *json_of_row(const struct wset_referenced *row, uint32_t levels)
{
	json_t *touched = json_array();

	for (unsigned int k = 0; k < WSET_LEVEL_TOTAL; k++)
		if (levels & 1U << k)
			json_push(touched,
				  page_figure(row->touched[k] * WSET_PAGE_SIZE,
					      "~"));
	return json_pack("{s:o, s:f, s:o}", "name", json_text(row->name),
			 "resident", (double)row->resident * WSET_PAGE_SIZE,
			 "touched", touched);
}

bool page_put_referenced(json_t *run, const struct page_source *source)
{
	g_autoptr(GArray) all = wset_referenced_load(source->view->recording);
	const struct wset_recording *recording = source->view->recording;
	const struct wset_referenced *first;
	json_t *windows, *rows;

	if (!all || !all->len)
		return true;
	first = &g_array_index(all, struct wset_referenced, 0);
	windows = json_array();
	rows = json_array();
	for (unsigned int k = 0; k < WSET_LEVEL_TOTAL; k++)
		if (first->levels & 1U << k)
			json_push(windows,
				  json_text(
					  format_window(
						  &recording->report.target, k)
						  .text));
	for (size_t i = 0; i < all->len; i++)
		json_push(rows, json_of_row(&first[i], first->levels));
	json_put(run, "referenced",
		 json_pack("{s:o, s:o}", "windows", windows, "rows", rows));
	return true;
}
