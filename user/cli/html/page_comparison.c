// SPDX-License-Identifier: GPL-2.0
/* What the text of a comparison has, in its order and in its words. */
#include <math.h>

#include "cli/diff/render.h"
#include "cli/html/page_data.h"
#include "cli/render/json.h"

static void put_label(json_t *row, const char *key, struct label label)
{
	json_put(row, key, json_text(label.text));
}

static json_t *json_of_row(const char *name, const struct wset_pair *pair,
			   enum table_unit unit, bool hist)
{
	const struct wset_change *change = &pair->change;
	json_t *row = json_object();

	json_put(row, "name", json_text(name));
	put_label(row, "a", format_side(&pair->sides[WSET_A], change->a, unit));
	put_label(row, "b", format_side(&pair->sides[WSET_B], change->b, unit));
	put_label(row, "difference", format_difference(pair, unit));
	put_label(row, "change", format_change(change));
	json_put(row, "verdict", json_text(pair_verdict(pair)));
	if (wset_change_was_judged(change) && isfinite(change->margin))
		put_label(row, "margin", format_amount(change->margin, unit));
	if (!isnan(pair->share))
		put_label(row, "share",
			  format_label("%.1f%%", 100 * pair->share));
	if (hist)
		put_label(row, "hist", format_hist(&pair->hist));
	return row;
}

static void add_table(json_t *tables, const struct change_list *list, bool hist)
{
	const GPtrArray *pairs = list->pairs;
	enum table_id id = list->id;
	json_auto_t *rows = json_array();

	for (size_t i = 0; i < pairs->len; i++) {
		g_autofree char *name = row_name(pairs->pdata[i], id, false);
		const struct wset_pair *pair = pairs->pdata[i];
		json_t *row;

		if (pair->unproven)
			continue;
		row = json_of_row(name, pair, table_forms[id].unit, hist);
		json_put(row, "path", json_text(pair->name));
		/* A lone run has one figure for an owner; the finding has the verdict. */
		if (list->are_owners &&
		    pair->change.verdict == WSET_TOO_FEW_SAMPLES)
			json_put(row, "verdict", json_string(""));
		json_push(rows, row);
	}
	if (json_array_size(rows))
		json_push(tables,
			  json_pack("{s:o, s:O}", "title",
				    json_text(list->title), "rows", rows));
}

/* The main figures, and the rows that changed most. */
static json_t *leading_tables(const struct comparison *comparison)
{
	g_autoptr(GArray) lists = change_lists(comparison);
	const struct change_list *list = (void *)lists->data;
	json_t *tables = json_array(), *rows = json_array();

	for (enum subject subject = 0; subject < SUBJECTS; subject++)
		if (comparison->findings.figures[subject])
			json_push(rows,
				  json_of_row(
					  format_subject(comparison, subject)
						  .text,
					  comparison->findings.figures[subject],
					  subject == SUBJECT_TIME ? UNIT_NS :
								    UNIT_BYTES,
					  false));
	json_push(tables, json_pack("{s:s, s:o}", "title", "", "rows", rows));
	for (size_t left = lists->len; left; left--, list++)
		add_table(tables, list, false);
	return tables;
}

static json_t *all_tables(const struct comparison *comparison, bool hist)
{
	json_t *tables = json_array();

	for (int id = 0; id < TABLES; id++) {
		g_autofree char *title = table_title(comparison, id);

		if (comparison->tables[id])
			add_table(
				tables,
				&(struct change_list){
					title, id,
					.pairs =
						comparison->tables[id]->pairs },
				hist);
	}
	return tables;
}

json_t *page_comparison(const struct comparison *comparison, bool hist)
{
	json_t *object = json_object();

	json_put(object, "runs",
		 json_pack("[I, I]", (json_int_t)comparison->counts[WSET_A],
			   (json_int_t)comparison->counts[WSET_B]));
	json_put(object, "gate", json_of_sentences(comparison->gate.sentences));
	json_put(object, "summary", json_of_sentences(comparison->summary));
	json_put_integer(object, "lead", comparison->lead);
	json_put(object, "notes", json_of_sentences(comparison->notes));
	json_put_integer(object, "cautions", comparison->cautions);
	json_put(object, "leading", leading_tables(comparison));
	json_put(object, "tables", all_tables(comparison, hist));
	return object;
}
