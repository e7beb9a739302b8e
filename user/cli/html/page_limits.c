// SPDX-License-Identifier: GPL-2.0
/* The refault curve; and a cgroup's memory.current, and the limits to set on it. */
#include "cli/html/packed.h"
#include "cli/html/page_data.h"
#include "cli/render/json.h"
#include "cli/report/curves.h"

/* A tenth of a second's work. */
#define FEW_PAGES 30000000

static json_t *current_of(const struct wset_recording *recording)
{
	g_autoptr(GArray) all = wset_counters_load(recording);
	struct readings readings = { 0 };

	for (size_t i = 0; all && i < all->len; i++) {
		const struct wset_counters *counters =
			&g_array_index(all, struct wset_counters, i);

		readings_add(&readings, recording, counters->time_ns,
			     counters->values[WSET_COUNTER_CURRENT]);
	}
	return readings_finish(&readings);
}

static json_t *json_of_advice(const struct sizing *sizing)
{
	g_autoptr(GArray) rows = advice_rows(&sizing->advice);
	g_autoptr(GPtrArray) notes = advice_notes(sizing);
	g_autofree char *heading = advice_heading(sizing);
	const struct advice_row *row = (void *)rows->data;
	json_t *cells = json_array();

	for (size_t left = rows->len; left; left--, row++)
		json_push(cells, json_pack("[s, s, s]", row->title.text,
					   row->with_swap.text,
					   row->without_swap.text));
	return json_pack("{s:s, s:o, s:o}", "heading", heading, "rows", cells,
			 "notes", json_of_sentences(notes));
}

static bool put_sizing(json_t *run, const char *key, const struct view *view,
		       const struct wset_curves *curves)
{
	struct sizing sizing;

	if (!sizing_advise(&sizing, view, curves))
		return false;
	json_put(run, key, json_of_advice(&sizing));
	return true;
}

/* Where --advise would refuse, the page still has the whole run's. */
static bool can_advise(const struct view *view)
{
	const struct wset_report *report = &view->recording->report;
	struct wset_charges charges;

	if (view->has_level && (report->target.engine != WSET_ENGINE_MODULE ||
				!report->series[view->level].level.has_last))
		return false;
	return wset_charges_load(&charges, view->recording) && charges.readings;
}

/* The text's, for what was chosen; and the whole run's, which a limit must hold. */
static bool put_advice(json_t *run, const struct view *view,
		       const struct wset_curves *curves)
{
	const struct wset_recording *whole = view->recording->uncut;
	struct view all = { .recording = whole ?: view->recording,
			    .path = view->path };

	if (!advise_section.has_data(all.recording))
		return true;
	if ((whole || view->has_level) && can_advise(view) &&
	    !put_sizing(run, "chosen_advice", view, curves))
		return false;
	return put_sizing(run, "advice", &all, whole ? NULL : curves);
}

/* The curve takes a step for each page of each shortest window. */
static bool is_curve_worth_it(const struct view *view)
{
	const struct wset_recording *recording = view->recording;
	uint64_t pages = 0;

	for (size_t i = 0; i < recording->report.series[0].count; i++)
		pages += recording->windows[0][i].pages;
	return pages < FEW_PAGES || view->verbose ||
	       advise_section.has_data(recording) ||
	       curve_section.mode() != SECTION_OFF;
}

bool page_put_limits(json_t *run, const struct page_source *source)
{
	const struct view *view = source->view;
	struct curve_report report;
	bool has_advice;

	json_put(run, "current", current_of(view->recording));
	if (!curve_section.has_data(view->recording))
		return put_advice(run, view, NULL);
	if (!is_curve_worth_it(view)) {
		json_put(run, "lacks_curve", json_true());
		return true;
	}
	if (!curve_report_load(&report, view))
		return false;
	json_put(run, "curve", json_of_curves(&report));
	has_advice = put_advice(run, view, &report.curves);
	wset_curves_release(&report.curves);
	return has_advice;
}
