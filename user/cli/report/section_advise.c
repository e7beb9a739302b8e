// SPDX-License-Identifier: GPL-2.0
/* report --advise: the limits to set on a cgroup, and the sum behind them. */
#include "cli/errors.h"
#include "cli/render/json.h"
#include "cli/report/sizing.h"
#include "lib/cgroup/collectors.h"

static bool wanted;

static const struct option_spec options[] = {
	{ "advise", NULL, "recommend memory.high and memory.max for a cgroup",
	  .flag = &wanted },
	{},
};

static enum section_mode mode(void)
{
	if (advice_has_format())
		return SECTION_ALONE;
	return wanted ? SECTION_ADDED : SECTION_OFF;
}

static bool has_data(const struct wset_recording *recording)
{
	return recording->block_stats[WSET_BLOCK_CGROUP].bytes;
}

/* A limit must hold what is used now and then, so the longest window counts. */
static bool choose_level(struct sizing *sizing, const struct view *view)
{
	const struct wset_series *series = view->recording->report.series;

	sizing->level = view->has_level ? view->level : WSET_LEVEL_TOTAL - 1;
	if (!view->has_level && !series[sizing->level].level.has_last)
		sizing->level = WSET_LEVEL_TOTAL;
	/* Another engine misses too much to set a limit by. */
	if (view->recording->has_levels &&
	    view->recording->report.target.engine == WSET_ENGINE_MODULE &&
	    series[sizing->level].level.has_last)
		sizing->evidence.series = &series[sizing->level];
	if (sizing->evidence.series || !view->has_level)
		return true;
	complain(
		"cannot advise from level %u, which has no sample in '%s'; leave --level out",
		sizing->level, view->path);
	return false;
}

bool sizing_advise(struct sizing *sizing, const struct view *view,
		   const struct wset_curves *known)
{
	const struct wset_recording *recording = view->recording;
	struct wset_evidence *evidence = &sizing->evidence;
	struct wset_curve_basis basis;

	*sizing =
		(struct sizing){ .target = &recording->report.target,
				 .run_ns = wset_recording_stretch_ns(recording),
				 .is_recorded = true,
				 .is_stretch = recording->narrowed };
	if (!sizing_charges(&evidence->charges, view))
		return false;
	if (!evidence->charges.readings) {
		complain(
			"cannot advise: '%s' has no counters of a cgroup; record one that has the memory controller, with 'wsetctl record --cgroup PATH'",
			view->path);
		return false;
	}
	if (!choose_level(sizing, view))
		return false;
	/* A guest's memory would all seem cold, and be sent to swap. */
	if (recording->report.target.unseen & WSET_UNSEEN_GUEST)
		evidence->series = NULL;
	basis = wset_charges_basis(&evidence->charges);
	if (evidence->series && !view->has_level &&
	    (known || wset_curves_compute(&sizing->curves, recording, &basis)))
		evidence->curves = known ?: &sizing->curves;
	evidence->collector = wset_find_collector(recording->spaces);
	wset_advise(&sizing->advice, evidence);
	wset_curves_release(&sizing->curves);
	return true;
}

static bool print_advice(FILE *out, const struct view *view)
{
	struct sizing sizing;

	if (!sizing_advise(&sizing, view, NULL))
		return false;
	advice_print(out, &sizing);
	return true;
}

static bool put_advice(json_t *document, const struct view *view)
{
	struct sizing sizing;

	if (!sizing_advise(&sizing, view, NULL))
		return false;
	json_put(document, "advice", advice_object(&sizing));
	return true;
}

const struct section advise_section = {
	.options = options,
	.more_options = advice_format_options,
	.parts = WSET_REPLAY_PARTS,
	.mode = mode,
	.check = advice_check_format,
	.has_data = has_data,
	.text = print_advice,
	.json = put_advice,
};
