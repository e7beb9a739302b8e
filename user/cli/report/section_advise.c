// SPDX-License-Identifier: GPL-2.0
/* report --advise: the limits to set on a cgroup, and the sum behind them. */
#include "cli/errors.h"
#include "cli/options/parse.h"
#include "cli/render/json.h"
#include "cli/report/sizing.h"
#include "lib/cgroup/collectors.h"

#define ROW "%-52s %11s %13s\n"

static const struct {
	const char *key, *title;
} terms[WSET_TERMS] = {
	[WSET_TERM_TOUCHED_MEMORY] = { "touched_memory_bytes",
				       "  Anonymous and shared memory touched" },
	[WSET_TERM_TOUCHED_FILES] = { "touched_file_bytes",
				      "+ Mapped files touched" },
	[WSET_TERM_COLD] = { "cold_bytes",
			     "+ The rest of anonymous and shared memory" },
	[WSET_TERM_TMPFS] = { "tmpfs_bytes",
			      "+ tmpfs files that are not mapped" },
	[WSET_TERM_PAGE_CACHE] = { "page_cache_bytes",
				   "+ Page cache that is not mapped" },
	[WSET_TERM_KERNEL] = { "kernel_bytes", "+ Kernel memory and sockets" },
	[WSET_TERM_SPIKE] = { "spike_bytes", "+ A spike between two readings" },
	[WSET_TERM_HUGETLB] = { "hugetlb_bytes", "+ hugetlb pages" },
	[WSET_TERM_LOCKED] = { "locked_bytes", "+ Locked in memory" },
	[WSET_TERM_OTHER] = { "other_bytes",
			      "+ In memory.current, and not explained" },
	[WSET_TERM_REUSED] = { "reused_bytes", "+ More that the curve needs" },
	[WSET_TERM_START] = { "start_bytes",
			      "+ More that it had before, perhaps to start" },
	[WSET_TERM_SPARE] = { "spare_bytes",
			      "- What the curve shows that it can do without" },
	[WSET_TERM_LAZY_FREE] = { "lazy_free_bytes",
				  "- Given back with MADV_FREE" },
};

static bool wanted;
static const struct advice_format *format;
static const char *container;

static bool take_format(struct request *request G_GNUC_UNUSED, const char *text)
{
	for (format = advice_formats; format->name; format++)
		if (parse_is_word(text, format->name))
			return true;
	format = NULL;
	complain("--format takes systemd, docker or kubernetes, not '%s'%s",
		 text, parse_is_word(text, "json") ? "; use --json" : "");
	return false;
}

static const struct option_spec options[] = {
	{ "advise", NULL, "recommend memory.high and memory.max for a cgroup",
	  .flag = &wanted },
	{ "format", "TOOL", "only those, for systemd, docker or kubernetes",
	  .take = take_format },
	{ "container", "NAME", "the container that a Kubernetes patch is for",
	  .text = &container },
	{},
};

static enum section_mode mode(void)
{
	if (format)
		return SECTION_ALONE;
	return wanted ? SECTION_ADDED : SECTION_OFF;
}

static bool check(const struct request *request)
{
	if (container && !(format && format->names_container))
		complain(
			"--container is for --format kubernetes; give both, or leave it out");
	else if (format && request->json)
		complain(
			"--format and --json each choose the output; leave one out");
	else
		return true;
	return false;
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
	if (view->recording->has_levels && series[sizing->level].level.has_last)
		sizing->evidence.series = &series[sizing->level];
	if (sizing->evidence.series || !view->has_level)
		return true;
	complain(
		"cannot advise from level %u, which has no sample in '%s'; leave --level out",
		sizing->level, view->path);
	return false;
}

static bool size_cgroup(struct sizing *sizing, const struct view *view)
{
	const struct wset_recording *recording = view->recording;
	struct wset_evidence *evidence = &sizing->evidence;
	struct wset_curve_basis basis;

	*sizing = (struct sizing){ .recording = recording };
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
	    wset_curves_compute(&sizing->curves, recording, &basis))
		evidence->curves = &sizing->curves;
	evidence->collector = wset_find_collector(recording->spaces);
	wset_advise(&sizing->advice, evidence);
	wset_curves_release(&sizing->curves);
	return true;
}

/* A level's window may be far longer than the recording. */
static uint64_t longest_window_ns(const struct wset_series *series)
{
	const struct wset_sample *last = &series->level.last;
	uint64_t longest = wset_excess(last->end_ns, last->start_ns);

	for (size_t i = 0; i < series->count; i++)
		longest =
			MAX(longest, wset_excess(series->samples[i].end_ns,
						 series->samples[i].start_ns));
	return longest;
}

static void print_heading(FILE *out, const struct sizing *sizing)
{
	g_autoptr(GString) line = g_string_new("Limits to set");
	const struct wset_evidence *evidence = &sizing->evidence;

	if (evidence->series)
		g_string_append_printf(
			line, ", from what was touched in %s%s",
			format_duration(
				(double)longest_window_ns(evidence->series))
				.text,
			evidence->curves ? " and from the refault curve" : "");
	g_string_append_printf(line, "; memory.current peaked at %s:",
			       format_bytes(evidence->charges.current).text);
	print_wrapped(out, line->str);
}

static void print_table(FILE *out, const struct wset_limits *with,
			const struct wset_limits *without)
{
	fprintf(out, ROW, "", "WITH SWAP", "WITHOUT SWAP");
	for (size_t i = 0; i < WSET_TERMS; i++)
		if (!i || with->terms[i] || without->terms[i])
			fprintf(out, ROW, terms[i].title,
				i == WSET_TERM_COLD && !with->terms[i] ?
					"in swap" :
					format_bytes(with->terms[i]).text,
				format_bytes(without->terms[i]).text);
	fprintf(out, ROW, "= Sum", format_bytes(with->sum).text,
		format_bytes(without->sum).text);
	fprintf(out, ROW,
		format_label("memory.high (the sum and %d%%)",
			     WSET_HIGH_MARGIN_PERCENT)
			.text,
		format_limit(with->high).text,
		format_limit(without->high).text);
	fprintf(out, ROW,
		format_label("memory.max (the sum and %d%%)",
			     WSET_MAX_MARGIN_PERCENT)
			.text,
		format_limit(with->max).text, format_limit(without->max).text);
}

static bool print_advice(FILE *out, const struct view *view)
{
	g_autoptr(GPtrArray) notes = NULL;
	struct sizing sizing;

	if (!size_cgroup(&sizing, view))
		return false;
	notes = advice_notes(&sizing);
	/* Whether the machine has swap is not known, and these hold either way. */
	if (format) {
		notes_print(stderr, notes);
		format->print(out, &sizing.advice.without_swap, container);
		return true;
	}
	print_heading(out, &sizing);
	print_table(out, &sizing.advice.with_swap, &sizing.advice.without_swap);
	notes_print(out, notes);
	return true;
}

static json_t *limits_object(const struct wset_limits *limits)
{
	json_t *object = json_object();

	for (size_t i = 0; i < WSET_TERMS; i++)
		json_put_integer(object, terms[i].key, limits->terms[i]);
	json_put_integer(object, "sum_bytes", limits->sum);
	json_put_integer(object, "memory_high_bytes", limits->high);
	json_put_integer(object, "memory_max_bytes", limits->max);
	return object;
}

static json_t *advice_object(const struct sizing *sizing)
{
	g_autoptr(GPtrArray) notes = advice_notes(sizing);
	const struct wset_evidence *evidence = &sizing->evidence;
	const struct wset_charges *charges = &evidence->charges;
	const struct wset_advice *advice = &sizing->advice;
	const struct wset_series *series = evidence->series;
	json_t *object = json_object();

	json_put(object, "level", json_integer_if(series, sizing->level));
	json_put(object, "window_ns",
		 json_integer_if(series,
				 series ? longest_window_ns(series) : 0));
	json_put(object, "from_curve", json_boolean(evidence->curves));
	json_put(object, "with_swap", limits_object(&advice->with_swap));
	json_put(object, "without_swap", limits_object(&advice->without_swap));
	json_put_integer(object, "peak_current_bytes", charges->current);
	json_put_integer(object, "earlier_peak_bytes", charges->earlier_peak);
	json_put(object, "collector", json_text(evidence->collector));
	json_put_integer(object, "readings", charges->readings);
	json_put_integer(object, "refaults", charges->refaults);
	json_put_integer(object, "limit_hits", charges->limit_hits);
	json_put_integer(object, "oom_kills", charges->oom_kills);
	json_put(object, "notes", json_of_sentences(notes));
	return object;
}

static bool put_advice(json_t *document, const struct view *view)
{
	struct sizing sizing;

	if (!size_cgroup(&sizing, view))
		return false;
	json_put(document, "advice", advice_object(&sizing));
	return true;
}

const struct section advise_section = {
	.options = options,
	.parts = WSET_REPLAY_PARTS,
	.mode = mode,
	.check = check,
	.has_data = has_data,
	.text = print_advice,
	.json = put_advice,
};
