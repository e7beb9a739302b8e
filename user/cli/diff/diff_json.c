// SPDX-License-Identifier: GPL-2.0
/* docs/reference/json.md lists the keys, which are promised. */
#include <math.h>

#include "cli/diff/render.h"
#include "cli/render/json.h"

static const char *const bases[] = {
	[WSET_BASIS_SAMPLES] = "samples",
	[WSET_BASIS_RUNS] = "runs",
	[WSET_BASIS_PHASE] = "phase",
	[WSET_BASIS_EXACT] = "exact",
};

static json_t *number_or_null(double value)
{
	return fabs(value) < 0x1p63 ? json_number(value) : json_null();
}

static json_t *json_of_side(const struct wset_pair_side *side, double mean)
{
	json_t *object;
	size_t samples = 0;

	if (!side->present)
		return json_null();
	for (size_t i = 0; i < side->runs.count; i++)
		samples += side->runs.digests[i].count;
	object = json_object();
	json_put(object, "mean", number_or_null(mean));
	json_put(object, "kind",
		 side->kind == WSET_KIND_LOW_END ? json_string("lower_bound") :
						   json_kind(side->kind));
	json_put(object, "may_be_low",
		 json_boolean(side->flags & WSET_SAMPLE_MAY_BE_LOW));
	if (side->may_be_high)
		json_put(object, "may_be_high", json_true());
	json_put_integer(object, "samples", samples);
	if (side->level >= 0)
		json_put_integer(object, "level", side->level);
	return object;
}

static json_t *json_of_hist(const struct wset_hist *hist)
{
	struct label column = format_hist(hist);

	if (!hist->pairs)
		return json_null();
	return json_pack("{s:I, s:o, s:s}", "pairs", (json_int_t)hist->pairs,
			 "error_percent", json_number(hist->error_percent),
			 "column", g_strchomp(column.text));
}

static void put_source(json_t *row, const struct wset_source *source)
{
	json_put(row, "object", json_text(source->object));
	json_put(row, "symbol", json_text(source->symbol));
	json_put(row, "file", json_text(source->file));
	json_put(row, "first_line",
		 json_integer_if(source->first_line, source->first_line));
	json_put(row, "last_line",
		 json_integer_if(source->last_line, source->last_line));
}

static void put_ruling(json_t *row, const struct ruling *ruling)
{
	json_t *object = json_null();

	json_put(row, "fails_gate",
		 json_boolean(ruling && ruling->outcome == OUTCOME_FAILED));
	if (ruling && ruling->outcome) {
		const struct wset_window_size *means = ruling->growth.means;

		object = json_object();
		json_put(object, "outcome",
			 json_text(format_outcome(ruling->outcome)));
		json_put(object, "from", json_number(ruling->phase.from));
		json_put(object, "to", json_number(ruling->phase.to));
		json_put(object, "a", number_or_null(means[WSET_A].value));
		json_put(object, "b", number_or_null(means[WSET_B].value));
		json_put(object, "margin",
			 number_or_null(ruling->growth.margin));
	}
	json_put(row, "gate", object);
}

static json_t *json_of_pair(const struct wset_pair *pair,
			    const struct gate *gate, bool hist)
{
	const struct wset_change *change = &pair->change;
	bool judged = wset_change_was_judged(change);
	json_t *row = json_object();

	json_put(row, "name", json_text(pair->name));
	put_source(row, &pair->source);
	json_put(row, "share_percent", number_or_null(100 * pair->share));
	json_put(row, "a", json_of_side(&pair->sides[WSET_A], change->a));
	json_put(row, "b", json_of_side(&pair->sides[WSET_B], change->b));
	json_put(row, "difference", number_or_null(change->b - change->a));
	json_put(row, "change_percent",
		 number_or_null(100 * (change->b - change->a) / change->a));
	json_put(row, "margin", number_or_null(judged ? change->margin : NAN));
	json_put(row, "basis", json_text(judged ? bases[change->basis] : NULL));
	json_put(row, "verdict", json_string(format_verdict(change->verdict)));
	if (pair->unproven)
		json_put(row, "unproven", json_true());
	if (gate->asked)
		put_ruling(row, gate_ruling(gate, pair));
	if (hist)
		json_put(row, "hist", json_of_hist(&pair->hist));
	return row;
}

static json_t *json_of_runs(const struct comparison *comparison,
			    enum wset_side side)
{
	json_t *runs = json_array();

	for_each_run(run, comparison)
		if (run->side == side)
			json_push(runs,
				  json_pack("{s:o, s:o}", "path",
					    json_text(run->path), "command",
					    json_text(run->recording->info
							      .command)));
	return runs;
}

static json_t *json_of_gate(const struct gate *gate)
{
	json_int_t judged = 0;
	json_t *reasons;

	if (!gate->asked)
		return json_null();
	reasons = json_array();
	for (size_t i = 0; i < gate->rulings->len; i++)
		judged += g_array_index(gate->rulings, struct ruling, i)
				  .outcome != OUTCOME_NONE;
	for (size_t i = 0; i < gate->reasons->len; i++) {
		const struct reason *reason =
			&g_array_index(gate->reasons, struct reason, i);

		json_push(reasons, json_pack("{s:o, s:o}", "cause",
					     json_text(reason->cause), "remedy",
					     json_text(reason->remedy)));
	}
	return json_pack("{s:o, s:s, s:b, s:I, s:o}", "percent",
			 json_number(gate->percent), "outcome",
			 format_outcome(gate->outcome), "failed",
			 gate->outcome == OUTCOME_FAILED, "judged", judged,
			 "reasons", reasons);
}

static json_t *json_of_rows(const struct wset_pairing *table,
			    const struct gate *gate, bool hist)
{
	json_t *rows = json_array();

	for (size_t i = 0; table && i < table->pairs->len; i++)
		json_push(rows,
			  json_of_pair(table->pairs->pdata[i], gate, hist));
	return rows;
}

static json_t *json_of_findings(const struct comparison *comparison)
{
	static const char *const subjects[SUBJECTS] = {
		[SUBJECT_NEEDS] = "needs", [SUBJECT_HOLDS] = "holds",
		[SUBJECT_COLD] = "cold",   [SUBJECT_WINDOW] = "window",
		[SUBJECT_TOTAL] = "total", [SUBJECT_CACHE] = "cache",
		[SUBJECT_LINES] = "lines", [SUBJECT_PEAK] = "peak_rss",
	};
	const struct gate *gate = &comparison->gate;
	json_t *array = json_array();

	for (size_t i = 0; i < comparison->findings.count; i++) {
		const struct finding *finding =
			&comparison->findings.largest[i];

		json_push(
			array,
			json_pack("{s:s, s:o, s:o}", "subject",
				  subjects[finding->subject], "row",
				  json_of_pair(finding->pair, gate, false),
				  "owners",
				  json_of_rows(finding->owners, gate, false)));
	}
	return array;
}

json_t *json_of_comparison(const struct comparison *comparison, bool hist)
{
	json_t *document = json_document_new();
	json_t *summary = json_of_sentences(comparison->summary);

	for (size_t i = 0; i < comparison->gate.sentences->len; i++)
		json_push(summary,
			  json_text(comparison->gate.sentences->pdata[i]));
	json_put(document, "a", json_of_runs(comparison, WSET_A));
	json_put(document, "b", json_of_runs(comparison, WSET_B));
	json_put(document, "summary", summary);
	json_put(document, "notes", json_of_sentences(comparison->notes));
	json_put(document, "gate", json_of_gate(&comparison->gate));
	json_put(document, "window", json_text(comparison->window));
	for (int id = 0; id < TABLES; id++)
		json_put(document, table_forms[id].key,
			 json_of_rows(comparison->tables[id], &comparison->gate,
				      hist));
	json_put(document, "findings", json_of_findings(comparison));
	return document;
}
