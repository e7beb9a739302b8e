// SPDX-License-Identifier: GPL-2.0
/* The largest files: in the whole run, and window by window. */
#include "cli/html/packed.h"
#include "cli/html/page_data.h"
#include "cli/render/json.h"
#include "cli/report/files.h"

#define MAX_FILES 100

static const char *mark_of(const struct wset_file_table *table,
			   const struct wset_file_row *whole,
			   enum wset_file_figure figure)
{
	struct wset_file_trust trust = wset_file_trust(table, whole, figure);

	return format_mark(trust.kind,
			   trust.may_be_low ? WSET_SAMPLE_INCOMPLETE : 0);
}

static json_t *json_of_row(const struct wset_file_table *total,
			   const struct wset_file_row *whole)
{
	g_autofree char *remark = file_remark(whole->entry);
	const struct wset_file *file = &whole->entry->file;
	json_t *figures = json_array();

	for (int i = 0; i < WSET_FILE_FIGURES; i++)
		json_push(figures,
			  i <= WSET_FILE_MAPPED || total->sees_cache ?
				  page_figure(whole->median[i] * WSET_PAGE_SIZE,
					      mark_of(total, whole, i)) :
				  json_null());
	return json_pack("{s:o, s:o, s:f, s:o}", "path", json_text(file->path),
			 "remark", json_text(remark), "size",
			 (double)file->size, "total", figures);
}

static json_t *history_of(const struct wset_file_table *table,
			  const struct wset_file_row *whole)
{
	const struct wset_file_row *row =
		wset_file_table_find(table, whole->entry);
	json_t *history =
		page_figure(0, mark_of(table, whole, WSET_FILE_TOUCHED));
	struct column windows = { 0 }, pages = { 0 };

	for (size_t i = 0; i < row->point_count; i++) {
		column_add(&windows, row->points[i].window);
		column_add(&pages,
			   (int64_t)row->points[i].pages[WSET_FILE_TOUCHED]);
	}
	json_put(history, "windows", column_finish(&windows, 1));
	json_put(history, "bytes", column_finish(&pages, WSET_PAGE_SIZE));
	return history;
}

static json_t *json_of_level(const struct file_list *list,
			     const struct wset_file_table *table)
{
	const struct wset_recording *recording = list->recording;
	json_t *object, *rows = json_array();
	struct spans spans = { 0 };

	for (size_t i = 0; i < list->shown; i++)
		json_push(rows, history_of(table, list->rows->pdata[i]));
	for (size_t i = 0; i < table->chosen->len; i++) {
		const struct wset_window *window = table->chosen->pdata[i];

		spans_add(&spans, recording, window->sample->start_ns,
			  window->sample->end_ns);
	}
	object = json_pack(
		"{s:i, s:s, s:o}", "level", table->level, "window",
		format_window(&recording->report.target, table->level).text,
		"rows", rows);
	spans_finish(&spans, object);
	return object;
}

bool page_put_files(json_t *run, const struct page_source *source)
{
	struct view view = *source->view;
	json_t *rows, *tables;
	struct file_list list;

	if (!files_section.has_data(view.recording))
		return true;
	view.has_level = true;
	view.level = WSET_LEVEL_TOTAL;
	if (!file_list_load(&list, &view, MAX_FILES))
		return false;
	file_list_add_levels(&list, source->levels);
	rows = json_array();
	tables = json_array();
	for (size_t i = 0; i < list.shown; i++)
		json_push(rows, json_of_row(list.total, list.rows->pdata[i]));
	for (unsigned int k = 0; k < WSET_LEVEL_TOTAL; k++)
		if (list.tables[k])
			json_push(tables, json_of_level(&list, list.tables[k]));
	json_put(run, "files",
		 json_pack("{s:o, s:o, s:I, s:o}", "rows", rows, "tables",
			   tables, "count", (json_int_t)list.rows->len,
			   "blind_spot",
			   json_text(file_blind_spot(view.recording))));
	file_list_release(&list);
	return true;
}
