// SPDX-License-Identifier: GPL-2.0
/* report --idle: how long memory has gone untouched, by type, mapping and file. */
#include <inttypes.h>

#include "cli/render/json.h"
#include "cli/report/sizing.h"
#include "cli/report/tables.h"
#include "lib/curve/idle.h"
#include "lib/util.h"

static const struct {
	const char *key, *title;
	const char *suffix; /* tells the rows of one path apart */
} types[WSET_IDLE_TYPES] = {
	[WSET_IDLE_ANONYMOUS] = { "anonymous", "anonymous memory", " (bss)" },
	[WSET_IDLE_SHARED] = { "shared", "shared memory", "" },
	[WSET_IDLE_MAPPED_FILES] = { "file", "mapped files", "" },
	[WSET_IDLE_CACHE] = { "cache", "files, read or written", " (cache)" },
};

static bool wanted;

static const struct option_spec options[] = {
	{ "idle", NULL, "how long memory has gone untouched, at the end",
	  .flag = &wanted },
	{},
};

static enum section_mode mode(void)
{
	return wanted ? SECTION_ADDED : SECTION_OFF;
}

static bool is_exact(const struct wset_idle *idle)
{
	return idle->sampling == 1 && !idle->unsure_ns && !idle->has_huge_pages;
}

static GPtrArray *notes_of(const struct wset_idle *idle)
{
	GPtrArray *notes = notes_new();

	notes_add(
		notes,
		"An age runs from the end of the window that last had the page, and cannot exceed the %s that were recorded.",
		format_duration((double)idle->covered_ns).text);
	if (idle->sampling > 1)
		notes_add(
			notes,
			"These are estimates, from a sample of one page in %" PRIu64
			".",
			idle->sampling);
	if (idle->has_huge_pages)
		notes_add(
			notes,
			"One access touches all of a huge page, so more may be idle.");
	if (idle->unsure_ns)
		notes_add(
			notes,
			"Accesses may have been missed in %s of the recording, so less may be idle.",
			format_duration((double)idle->unsure_ns).text);
	if (!idle->sees_cache)
		notes_add(
			notes,
			"The use of the page cache through read() could not be seen.");
	else
		notes_add(
			notes,
			"Page cache that is not mapped is here only if the recording saw it used.");
	return notes;
}

static void print_row(FILE *out, const struct wset_idle *idle,
		      const struct wset_idle_row *row, const char *name)
{
	for (size_t i = 0; i < idle->ages; i++)
		fprintf(out, TABLE_CELL,
			format_label("%s%s", is_exact(idle) ? "" : "~",
				     format_bytes(row->bytes[i]).text)
				.text);
	fputs("  ", out);
	print_escaped(out, name);
	fprintf(out, "%s\n", *name == '/' ? types[row->type].suffix : "");
}

static void print_head(FILE *out, const struct wset_idle *idle,
		       const char *title)
{
	for (size_t i = 0; i < idle->ages; i++)
		fprintf(out, TABLE_CELL,
			i ? format_age(wset_age_seconds[i]).text : "ALL");
	fprintf(out, "  %s\n", title);
}

static void print_idle(FILE *out, const struct wset_idle *idle)
{
	g_autoptr(GPtrArray) notes = notes_of(idle);
	size_t shown = MIN(idle->rows->len, table_request.top);

	fputs("Memory at the end, and how much had gone untouched for at least:\n",
	      out);
	print_head(out, idle, "TYPE");
	for (size_t i = 0; i < WSET_IDLE_TYPES; i++)
		if (idle->types[i].bytes[0])
			print_row(out, idle, &idle->types[i], types[i].title);
	print_row(out, idle, &idle->all, "all");
	fputc('\n', out);
	print_head(out, idle, "MAPPING OR FILE");
	for (size_t i = 0; i < shown; i++) {
		const struct wset_idle_row *row = idle->rows->pdata[i];

		print_row(out, idle, row, row->name);
	}
	if (shown < idle->rows->len)
		fprintf(out, "And %s, which --top all shows.\n",
			format_count(idle->rows->len - shown, "more row").text);
	notes_print(out, notes);
}

/* An age that is longer than the recording is not known. */
static json_t *bytes_array(const struct wset_idle *idle,
			   const struct wset_idle_row *row)
{
	json_t *array = json_array();

	for (size_t i = 0; i < WSET_IDLE_AGES; i++)
		json_push(array,
			  json_integer_if(i < idle->ages, row->bytes[i]));
	return array;
}

static json_t *row_array(const struct wset_idle *idle)
{
	json_t *array = json_array();

	for (size_t i = 0; i < idle->rows->len; i++) {
		const struct wset_idle_row *row = idle->rows->pdata[i];
		json_t *object = json_object();

		json_put(object, "name", json_text(row->name));
		json_put(object, "type", json_text(types[row->type].key));
		json_put(object, "bytes", bytes_array(idle, row));
		json_push(array, object);
	}
	return array;
}

static json_t *idle_object(const struct wset_idle *idle)
{
	g_autoptr(GPtrArray) notes = notes_of(idle);
	json_t *object = json_object(), *ages = json_array();
	json_t *by_type = json_object();

	for (size_t i = 0; i < WSET_IDLE_AGES; i++)
		json_push(ages, json_integer((json_int_t)(wset_age_seconds[i] *
							  NSEC_PER_SEC)));
	for (size_t i = 0; i < WSET_IDLE_TYPES; i++)
		json_put(by_type, types[i].key,
			 i == WSET_IDLE_CACHE && !idle->sees_cache &&
					 !idle->types[i].bytes[0] ?
				 json_null() :
				 bytes_array(idle, &idle->types[i]));
	json_put(object, "kind",
		 json_kind(is_exact(idle) ? WSET_KIND_EXACT :
					    WSET_KIND_ESTIMATE));
	json_put(object, "ages_ns", ages);
	json_put(object, "bytes", bytes_array(idle, &idle->all));
	json_put(object, "types", by_type);
	json_put(object, "rows", row_array(idle));
	json_put(object, "notes", json_of_sentences(notes));
	return object;
}

/* To @out, or else into @document. */
static bool show(FILE *out, json_t *document, const struct view *view)
{
	struct wset_globals *globals = wset_globals_load(view->recording);
	struct wset_idle idle;
	bool has_pages;

	if (!globals) {
		table_complain_of_owners(view);
		return false;
	}
	has_pages = wset_recording_has_addresses(view->recording) &&
		    wset_idle_compute(&idle, view->recording, globals);
	if (!has_pages)
		sizing_complain_of_pages(view, "idle ages");
	else if (out)
		print_idle(out, &idle);
	else
		json_put(document, "idle", idle_object(&idle));
	if (has_pages)
		wset_idle_release(&idle);
	wset_globals_free(globals);
	return has_pages;
}

static bool print_section(FILE *out, const struct view *view)
{
	return show(out, NULL, view);
}

static bool put_section(json_t *document, const struct view *view)
{
	return show(NULL, document, view);
}

const struct section idle_section = {
	.options = options,
	.parts = WSET_REPLAY_PARTS,
	.mode = mode,
	.has_data = wset_can_replay,
	.text = print_section,
	.json = put_section,
};
