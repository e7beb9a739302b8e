// SPDX-License-Identifier: GPL-2.0
/* report --files: what is touched of each file, mapped or read, and written. */
#include "cli/errors.h"
#include "cli/render/json.h"
#include "cli/report/files.h"
#include "cli/report/tables.h"
#include "lib/util.h"

/* Unless --top asks for more: a million rows would take gigabytes. */
#define JSON_ROWS 1000

static bool wanted;

static const struct option_spec options[] = {
	{ "files", NULL, "touched and written bytes by file, mapped or read",
	  .flag = &wanted },
	{},
};

static enum section_mode mode(void)
{
	return wanted ? SECTION_ADDED : SECTION_OFF;
}

static bool has_data(const struct wset_recording *recording)
{
	return wset_recording_has_addresses(recording) &&
	       !(recording->report.target.options & WSET_OPT_NO_SNAPSHOTS);
}

const char *file_blind_spot(const struct wset_recording *recording)
{
	const struct wset_target *target = &recording->report.target;
	const struct wset_sample *total = wset_report_total(&recording->report);

	if (!total->has_cache && target->engine != WSET_ENGINE_MODULE)
		return "that takes the module";
	if (!total->has_cache)
		return target->options & WSET_OPT_NO_CACHE ?
			       "it was recorded with --no-cache" :
			       "that takes Linux 6.12 or later, and a wset that records it";
	if (target->unseen & WSET_UNSEEN_TMPFS)
		return "reads of tmpfs show nowhere";
	return total->cache.high == WSET_UNBOUNDED ?
		       "some reads were lost; 'wsetctl report' says why" :
		       NULL;
}

char *file_remark(const struct wset_entry *entry)
{
	g_autofree char *earlier =
		entry->earlier_path ?
			g_strconcat("was ", entry->earlier_path, NULL) :
			NULL;
	const struct wset_file *file = &entry->file;
	const char *remarks[4] = { NULL };
	size_t count = 0;

	if (file->fate != WSET_FATE_NAMED)
		remarks[count++] = file->fate == WSET_FATE_DELETED ?
					   "deleted" :
					   "deleted or renamed";
	if (earlier)
		remarks[count++] = earlier;
	if (file->unmounted && *file->path)
		remarks[count++] = file->path[0] == '/' ?
					   "within its file system" :
					   "the end of its path";
	return count ? g_strjoinv("; ", (char **)remarks) : NULL;
}

static uint64_t weight_of(const struct wset_file_row *row)
{
	return MAX(row->median[WSET_FILE_TOUCHED],
		   row->median[WSET_FILE_WRITTEN]);
}

/* By the level that is asked for, and then by the total. */
static int largest_first(const void *left, const void *right, void *asked)
{
	const struct wset_file_row *a =
		*(const struct wset_file_row *const *)left;
	const struct wset_file_row *b =
		*(const struct wset_file_row *const *)right;
	int order =
		asked ? WSET_ORDER(weight_of(wset_file_table_find(asked,
								  b->entry)),
				   weight_of(wset_file_table_find(asked,
								  a->entry))) :
			0;

	return order ?: WSET_ORDER(weight_of(b), weight_of(a));
}

void file_list_release(struct file_list *list)
{
	g_ptr_array_unref(list->rows);
	for (unsigned int k = 0; k < WSET_LEVELS; k++)
		if (list->tables[k])
			wset_file_table_free(list->tables[k]);
	wset_catalog_free(list->catalog);
}

static void explain_no_data(const struct view *view)
{
	complain(
		wset_recording_has_addresses(view->recording) ?
			"%s was recorded with --no-snapshots, so it does not say which files were touched. Record it again without." :
			"%s was recorded without the module, so it does not say which files were touched. Load wset.ko, and record again as root.",
		view->path);
}

static void add_table(struct file_list *list, unsigned int level,
		      GHashTable *entries)
{
	struct wset_file_table *table = wset_file_table_new(
		list->recording, list->catalog, level, entries);

	if (table->windows)
		list->tables[level] = table;
	else
		wset_file_table_free(table);
}

static void rank(struct file_list *list, struct wset_file_table *asked)
{
	const GArray *rows = list->total->rows;

	for (size_t i = 0; i < rows->len; i++)
		g_ptr_array_add(list->rows,
				&g_array_index(rows, struct wset_file_row, i));
	g_ptr_array_sort_with_data(list->rows, largest_first, asked);
}

void file_list_add_levels(struct file_list *list, unsigned int levels)
{
	g_autoptr(GHashTable) entries = g_hash_table_new(NULL, NULL);

	for (size_t i = 0; i < list->shown; i++) {
		const struct wset_file_row *row = list->rows->pdata[i];

		g_hash_table_add(entries, (void *)row->entry);
	}
	for (unsigned int k = 0; k < WSET_LEVEL_TOTAL; k++)
		if (levels & 1U << k)
			add_table(list, k, entries);
}

bool file_list_load(struct file_list *list, const struct view *view,
		    size_t shown)
{
	unsigned int level = view->has_level ? view->level : WSET_LEVEL_TOTAL;

	if (!has_data(view->recording)) {
		explain_no_data(view);
		return false;
	}
	*list = (struct file_list){ view->recording,
				    wset_catalog_new(view->recording),
				    .rows = g_ptr_array_new() };
	list->tables[WSET_LEVEL_TOTAL] = wset_file_table_new(
		list->recording, list->catalog, WSET_LEVEL_TOTAL, NULL);
	list->total = list->tables[WSET_LEVEL_TOTAL];
	if (level != WSET_LEVEL_TOTAL)
		add_table(list, level, NULL);
	if (!list->tables[level]) {
		complain(
			"%s has no whole window of level %u with its pages. Try a lower --level, or record for longer.",
			view->path, level);
		file_list_release(list);
		return false;
	}
	rank(list, level == WSET_LEVEL_TOTAL ? NULL : list->tables[level]);
	list->shown = MIN(shown, list->rows->len);
	if (!view->has_level)
		file_list_add_levels(list, WSET_ALL_LEVELS);
	return true;
}

static bool text(FILE *out, const struct view *view)
{
	struct file_list list;

	if (!file_list_load(&list, view, table_request.top))
		return false;
	text_files(out, &list);
	file_list_release(&list);
	return true;
}

static bool json(json_t *document, const struct view *view)
{
	struct file_list list;

	if (!file_list_load(&list, view, MAX(table_request.top, JSON_ROWS)))
		return false;
	json_put(document, "files", json_of_files(&list));
	file_list_release(&list);
	return true;
}

/* The other sentences are of mapped memory, which may be the lesser part. */
static void summary(GPtrArray *lines, const struct view *view)
{
	const struct wset_target *target = &view->recording->report.target;
	const struct wset_sample *total =
		wset_report_total(&view->recording->report);

	/* The answer has the gist of it. */
	if (!view->verbose && !view->json)
		return;
	if (!total->has_cache && target->unseen & WSET_UNSEEN_READS)
		g_ptr_array_add(
			lines,
			g_strdup_printf(
				"Page cache: it reads files, but that is not seen: %s.",
				file_blind_spot(view->recording)));
	else if (total->has_cache &&
		 total->cache.value > total->pages.value / 10)
		g_ptr_array_add(
			lines,
			g_strdup_printf(
				"Page cache: in all it read %s besides the %s that it touched in mappings, which makes %s.",
				format_part(total, WSET_PART_CACHE).text,
				format_touched(total).text,
				format_part(total, WSET_PART_SUM).text));
}

const struct section files_section = {
	.options = options,
	.parts = WSET_LOAD_OWNERS | WSET_LOAD_FILES,
	.mode = mode,
	.has_data = has_data,
	.text = text,
	.json = json,
	.summary = summary,
};
