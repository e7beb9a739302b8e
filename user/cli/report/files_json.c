// SPDX-License-Identifier: GPL-2.0
/* docs/reference/json.md lists the keys, which are promised. */
#include <inttypes.h>
#include <sys/sysmacros.h>

#include "cli/render/json.h"
#include "cli/report/files.h"

static json_t *json_of_level(const struct wset_file_table *table,
			     const struct wset_file_row *whole)
{
	static const char *const keys[WSET_FILE_FIGURES] = {
		[WSET_FILE_TOUCHED] = "touched_bytes",
		[WSET_FILE_MAPPED] = "mapped_bytes",
		[WSET_FILE_CACHE] = "cache_bytes",
		[WSET_FILE_WRITTEN] = "written_bytes",
	};
	struct wset_file_trust trust =
		wset_file_trust(table, whole, WSET_FILE_TOUCHED);
	const struct wset_file_row *row =
		wset_file_table_find(table, whole->entry);
	json_t *object = json_object();

	json_put_integer(object, "level", table->level);
	json_put_integer(object, "windows", table->windows);
	json_put(object, "kind", json_kind(trust.kind));
	json_put(object, "may_be_low", json_boolean(trust.may_be_low));
	for (int figure = 0; figure < WSET_FILE_FIGURES; figure++)
		json_put(object, keys[figure],
			 json_integer_if(figure <= WSET_FILE_MAPPED ||
						 table->sees_cache,
					 row->median[figure] * WSET_PAGE_SIZE));
	json_put_integer(object, "peak_bytes",
			 row->most[WSET_FILE_TOUCHED] * WSET_PAGE_SIZE);
	return object;
}

/* Every level has its place, so that the total is always number 7. */
static json_t *json_of_levels(const struct file_list *list,
			      const struct wset_file_row *whole)
{
	json_t *levels = json_array();

	for (unsigned int k = 0; k < WSET_LEVELS; k++)
		json_push(levels,
			  list->tables[k] ?
				  json_of_level(list->tables[k], whole) :
				  json_null());
	return levels;
}

static json_t *json_of_file(const struct file_list *list,
			    const struct wset_file_row *whole)
{
	static const char *const fates[] = {
		[WSET_FATE_NAMED] = "named",
		[WSET_FATE_DELETED] = "deleted",
		[WSET_FATE_GONE] = "gone",
	};
	const struct wset_file *file = &whole->entry->file;
	struct label device =
		format_label("%u:%u", major(file->device), minor(file->device));
	struct label inode = format_label("%" PRIu64, file->inode);
	json_t *object = json_object();

	json_put(object, "path", json_text(*file->path ? file->path : NULL));
	json_put(object, "earlier_path", json_text(whole->entry->earlier_path));
	json_put(object, "state", json_text(fates[file->fate]));
	json_put(object, "unmounted", json_boolean(file->unmounted));
	json_put(object, "device",
		 json_text(file->device ? device.text : NULL));
	json_put(object, "inode", json_text(file->inode ? inode.text : NULL));
	json_put(object, "size_bytes", json_integer_if(file->size, file->size));
	json_put(object, "levels", json_of_levels(list, whole));
	return object;
}

json_t *json_of_files(const struct file_list *list)
{
	json_t *object = json_object(), *rows = json_array();

	for (size_t i = 0; i < list->shown; i++)
		json_push(rows, json_of_file(list, list->rows->pdata[i]));
	json_put(object, "cache_seen", json_boolean(list->total->sees_cache));
	json_put_integer(object, "count", list->rows->len);
	json_put(object, "levels", json_of_levels(list, &list->total->all));
	json_put(object, "rows", rows);
	return object;
}
