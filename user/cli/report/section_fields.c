// SPDX-License-Identifier: GPL-2.0
/* report --fields: which structs are shown, and in what order. */
#include <inttypes.h>
#include <string.h>

#include "cli/errors.h"
#include "cli/options/options.h"
#include "cli/render/format.h"
#include "cli/render/json.h"
#include "cli/report/fields.h"
#include "cli/report/section.h"

/* Unless --threshold is given, the text has so many structs at most. */
#define SHOWN_STRUCTS 10

static bool wanted, all, has_threshold;
static uint64_t threshold = 1024;

struct ranking {
	GPtrArray *structs;
	struct struct_row *rows; /* by falling gain */
	size_t count;
	uint64_t total;
};

static bool take_threshold(struct request *request G_GNUC_UNUSED,
			   const char *text)
{
	has_threshold = true;
	return take_integer("threshold", text, 0, INT64_MAX, &threshold);
}

static const struct option_spec options[] = {
	{ "fields", NULL, "struct layouts, field counts and what to change",
	  .flag = &wanted },
	{ "threshold", "N", "show the structs whose ratio reaches N",
	  .flag = &wanted, .take = take_threshold },
	{ "all", NULL, "with --fields, show every struct", .flag = &all },
	{},
};

static enum section_mode mode(void)
{
	return wanted ? SECTION_ADDED : SECTION_OFF;
}

static bool has_data(const struct wset_recording *recording)
{
	return recording->block_stats[WSET_BLOCK_FIELDS].blocks;
}

static int compare_rows(const void *a, const void *b)
{
	const struct struct_row *left = a, *right = b;

	if (left->proposal.gain != right->proposal.gain)
		return left->proposal.gain > right->proposal.gain ? -1 : 1;
	if (left->count != right->count)
		return left->count > right->count ? -1 : 1;
	return strcmp(left->type->name, right->type->name) ?:
		       (left->type->key > right->type->key) -
			       (left->type->key < right->type->key);
}

static bool rank(struct ranking *ranking, const struct view *view)
{
	GPtrArray *structs = wset_structs_load(view->recording);

	if (!structs)
		return false;
	*ranking = (struct ranking){
		.structs = structs,
		.rows = g_new(struct struct_row, structs->len + 1),
		.count = structs->len,
	};
	for (size_t i = 0; i < ranking->count; i++) {
		struct struct_row *row = &ranking->rows[i];

		row->type = structs->pdata[i];
		row->count = wset_struct_count(row->type);
		row->ratio = wset_struct_ratio(row->type);
		wset_propose(&row->proposal, row->type);
		ranking->total += row->count;
	}
	qsort(ranking->rows, ranking->count, sizeof(ranking->rows[0]),
	      compare_rows);
	return true;
}

static bool rank_or_complain(struct ranking *ranking, const struct view *view)
{
	if (!has_data(view->recording))
		complain(
			"%s has no field counts; build with $(pkg-config --cflags --libs wset) -fplugin-arg-wset-fields, and run that under wsetctl record -o FILE -- CMD",
			view->path);
	else if (!rank(ranking, view))
		complain(
			"%s is corrupt: its field counts are malformed; record it again",
			view->path);
	else
		return true;
	return false;
}

static void ranking_clear(struct ranking *ranking)
{
	for (size_t i = 0; i < ranking->count; i++)
		wset_proposal_clear(&ranking->rows[i].proposal);
	g_free(ranking->rows);
	g_ptr_array_unref(ranking->structs);
}

/* Nobody can reorder the fields of the system's types, or the C++ library's. */
static bool is_foreign(const struct wset_struct *type)
{
	return type->flags & LAYOUT_SYSTEM ||
	       g_str_has_prefix(type->name, "std::") ||
	       g_str_has_prefix(type->name, "__gnu_cxx::");
}

static bool has_advice(const struct struct_row *row)
{
	return row->proposal.action != WSET_ACTION_NONE &&
	       !is_foreign(row->type);
}

/* By default those with advice; or, if none has any, those that are used unevenly. */
static bool is_shown(const struct struct_row *row, size_t shown, size_t advised)
{
	if (all || has_threshold)
		return all || row->ratio >= threshold;
	if (shown == SHOWN_STRUCTS)
		return false;
	return advised ? has_advice(row) :
			 row->ratio >= threshold && !is_foreign(row->type);
}

/* Returns how many have advice. */
static size_t print_advised(FILE *out, const struct ranking *ranking)
{
	size_t advised = 0, listed = 0;

	for (size_t i = 0; i < ranking->count; i++)
		advised += has_advice(&ranking->rows[i]);
	if (!advised) {
		fprintf(out, "No struct, of %zu, gains much by a change.\n\n",
			ranking->count);
		return 0;
	}
	fprintf(out, "Advice for %zu of %s, the best first:\n", advised,
		format_count(ranking->count, "struct").text);
	struct_print_headings(out);
	for (size_t i = 0; i < ranking->count && listed < SHOWN_STRUCTS; i++) {
		if (!has_advice(&ranking->rows[i]))
			continue;
		struct_print_line(out, &ranking->rows[i], ranking->total);
		listed++;
	}
	print_wrapped(
		out,
		"GAIN estimates the touches of a cache line that are saved, and SHARE is that over all accesses to fields. It pays only if there are many objects. A new order changes the ABI, positional initialisers and, in C++, the order of construction.");
	fputc('\n', out);
	return advised;
}

static bool text(FILE *out, const struct view *view)
{
	size_t advised, shown = 0, shown_advised = 0;
	struct ranking ranking;

	if (!rank_or_complain(&ranking, view))
		return false;
	advised = print_advised(out, &ranking);
	for (size_t i = 0; i < ranking.count; i++) {
		const struct struct_row *row = &ranking.rows[i];

		if (!is_shown(row, shown, advised))
			continue;
		if (!shown++)
			fprintf(out,
				"* marks a hot field, used at least 1/%d as often as the hottest.\n"
				"(& N): its address was taken N times, which counts as use.\n\n",
				WSET_HOT_FACTOR);
		shown_advised += has_advice(row);
		struct_print(out, row);
		fputc('\n', out);
	}
	if (shown < ranking.count)
		fprintf(out, "Not shown without --all: %s, %zu with advice.\n",
			format_count(ranking.count - shown, "struct").text,
			advised - shown_advised);
	fprintf(out, "Total count over all structs: %" PRIu64 "\n",
		ranking.total);
	ranking_clear(&ranking);
	return true;
}

static bool json(json_t *document, const struct view *view)
{
	struct ranking ranking;
	json_t *structs;

	if (!rank_or_complain(&ranking, view))
		return false;
	structs = json_array();
	for (size_t i = 0; i < ranking.count; i++) {
		bool above = ranking.rows[i].ratio >= threshold;
		json_t *entry;

		/* A diff and a page get every struct, and choose for themselves. */
		if (wanted && !all && !above)
			continue;
		entry = struct_json(&ranking.rows[i]);
		json_put(entry, "above_threshold", json_boolean(above));
		json_push(structs, entry);
	}
	json_put_integer(document, "threshold", threshold);
	json_put(document, "structs", structs);
	json_put_integer(document, "total_count", ranking.total);
	ranking_clear(&ranking);
	return true;
}

const struct section fields_section = {
	.options = options,
	.mode = mode,
	.has_data = has_data,
	.text = text,
	.json = json,
	.mention = "Struct fields were counted: see report --fields.",
};
