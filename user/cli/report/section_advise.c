// SPDX-License-Identifier: GPL-2.0
/* report --advise: the limits to set on a cgroup, and the sum behind them. */
#include <inttypes.h>

#include "cli/errors.h"
#include "cli/render/format.h"
#include "cli/render/json.h"
#include "cli/report/section.h"
#include "lib/cgroup/advice.h"
#include "lib/util.h"

#define ROW "%-52s %11s %13s\n"
#define SHORT_RECORDING_NS (60 * NSEC_PER_SEC)

/* The advice, and what it rests on. */
struct sizing {
	struct wset_advice advice;
	const struct wset_recording *recording;
	const struct wset_series *series; /* NULL without the module */
	unsigned int level;
	size_t readings;
};

static const struct {
	const char *key, *title;
} terms[WSET_TERMS] = {
	[WSET_TERM_TOUCHED_MEMORY] = { "touched_memory_bytes",
				       "  Our peak: anonymous and shared memory touched" },
	[WSET_TERM_TOUCHED_FILES] = { "touched_file_bytes",
				      "+ Our peak: mapped files touched" },
	[WSET_TERM_COLD] = { "cold_bytes",
			     "+ Cold anonymous and shared memory" },
	[WSET_TERM_TMPFS] = { "tmpfs_bytes",
			      "+ Unseen: tmpfs files that are not mapped" },
	[WSET_TERM_PAGE_CACHE] = { "page_cache_bytes",
				   "+ Unseen: page cache of read() and write()" },
	[WSET_TERM_KERNEL] = { "kernel_bytes",
			       "+ Unseen: kernel memory and sockets" },
	[WSET_TERM_SPIKE] = { "spike_bytes",
			      "+ Unseen: a spike between two readings" },
};

static bool wanted;

static const struct option_spec options[] = {
	{ "advise", NULL, "recommend memory.high and memory.max for a cgroup",
	  .flag = &wanted },
	{},
};

static enum section_mode mode(void)
{
	return wanted ? SECTION_ADDED : SECTION_OFF;
}

static bool has_data(const struct wset_recording *recording)
{
	return recording->block_stats[WSET_BLOCK_CGROUP].bytes;
}

static bool runs_guest(const struct sizing *sizing)
{
	return sizing->recording->report.target.unseen & WSET_UNSEEN_GUEST;
}

/* A limit must hold what is used now and then, so the longest window counts. */
static bool choose_level(struct sizing *sizing, const struct view *view)
{
	const struct wset_series *series = view->recording->report.series;

	sizing->level = view->has_level ? view->level : WSET_LEVEL_TOTAL - 1;
	if (!view->has_level && !series[sizing->level].level.has_last)
		sizing->level = WSET_LEVEL_TOTAL;
	if (view->recording->has_levels && series[sizing->level].level.has_last)
		sizing->series = &series[sizing->level];
	if (sizing->series || !view->has_level)
		return true;
	complain(
		"cannot advise from level %u, which has no sample in '%s'; leave --level out",
		sizing->level, view->path);
	return false;
}

static bool size_cgroup(struct sizing *sizing, const struct view *view)
{
	g_autoptr(GArray) readings = wset_counters_load(view->recording);

	*sizing = (struct sizing){ .recording = view->recording };
	if (!readings) {
		complain(
			"'%s' is corrupt: its cgroup counters are malformed; record again",
			view->path);
		return false;
	}
	if (!readings->len) {
		complain(
			"cannot advise: '%s' has no counters of a cgroup; record one that has the memory controller, with 'wsetctl record --cgroup PATH'",
			view->path);
		return false;
	}
	if (!choose_level(sizing, view))
		return false;
	/* A guest's memory would all seem cold, and be sent to swap. */
	if (runs_guest(sizing))
		sizing->series = NULL;
	sizing->readings = readings->len;
	wset_advise(&sizing->advice, sizing->series, (void *)readings->data,
		    readings->len);
	return true;
}

static void note_pressure(GPtrArray *notes, const struct wset_advice *advice)
{
	if (advice->limit_hits || advice->oom_kills)
		g_ptr_array_add(
			notes,
			g_strdup_printf(
				"May be low: the cgroup met its present limit %s, with %s. Lift the limit and record again.",
				format_count(advice->limit_hits, "time").text,
				format_count(advice->oom_kills, "OOM kill")
					.text));
	else if (advice->refaults)
		g_ptr_array_add(
			notes,
			g_strdup_printf(
				"The cgroup read back %s that had been evicted. If that went on to the end, it needs more than this.",
				format_units(advice->refaults, WSET_UNIT_PAGES)
					.text));
}

static void note_terms(GPtrArray *notes, const struct wset_advice *advice)
{
	const struct wset_limits *limits = &advice->without_swap;
	const uint64_t *bytes = limits->terms;

	if (advice->touched_bytes >
	    bytes[WSET_TERM_TOUCHED_MEMORY] + bytes[WSET_TERM_TOUCHED_FILES])
		g_ptr_array_add(
			notes,
			g_strdup_printf(
				"Of the %s touched, only what the cgroup held at one time is in the sum.",
				format_bytes(advice->touched_bytes).text));
	if (bytes[WSET_TERM_PAGE_CACHE] > limits->sum / 4)
		g_ptr_array_add(
			notes,
			g_strdup(
				"All of the page cache counts, since we cannot see its use. If much of it is used only once, as logs are, less will do."));
	if (advice->with_swap.max < limits->max)
		g_ptr_array_add(
			notes,
			g_strdup_printf(
				"With swap, memory.swap.max must allow the %s that is cold.",
				format_bytes(bytes[WSET_TERM_COLD]).text));
}

static GPtrArray *notes_of(const struct sizing *sizing)
{
	GPtrArray *notes = g_ptr_array_new_with_free_func(g_free);
	uint64_t run_ns = wset_recording_run_ns(sizing->recording);

	if (runs_guest(sizing))
		g_ptr_array_add(
			notes,
			g_strdup(
				"A virtual machine's guest is not seen, so all that was mapped counts as touched."));
	else if (!sizing->series)
		g_ptr_array_add(
			notes,
			g_strdup(
				"The recording has no working set, so all that was mapped counts as touched."));
	else if (sizing->series->stats.flags & WSET_SAMPLE_MAY_BE_LOW)
		g_ptr_array_add(
			notes,
			g_strdup(
				"May be low: some windows missed accesses, as the notes on the levels say."));
	note_pressure(notes, &sizing->advice);
	note_terms(notes, &sizing->advice);
	if (run_ns < SHORT_RECORDING_NS)
		g_ptr_array_add(
			notes,
			g_strdup_printf(
				"The recording is only %s long. The limits hold for the load that it saw.",
				format_duration((double)run_ns).text));
	return notes;
}

/* As cgroupfs, systemd and Docker all read it. */
static struct label format_limit(uint64_t bytes)
{
	return format_label("%" PRIu64 "M", bytes >> 20);
}

static void print_table(FILE *out, const struct wset_limits *with,
			const struct wset_limits *without)
{
	fprintf(out, ROW, "", "WITH SWAP", "WITHOUT SWAP");
	for (size_t i = 0; i < WSET_TERMS; i++)
		fprintf(out, ROW, terms[i].title,
			i == WSET_TERM_COLD ? "in swap" :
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
	fputs("Limits to set", out);
	if (sizing.series)
		fprintf(out, ", from level %u (%s)", sizing.level,
			format_window(&view->recording->report.target,
				      sizing.level)
				.text);
	fprintf(out, "; memory.current peaked at %s:\n",
		format_bytes(sizing.advice.peak_current_bytes).text);
	print_table(out, &sizing.advice.with_swap, &sizing.advice.without_swap);
	notes = notes_of(&sizing);
	for (size_t i = 0; i < notes->len; i++)
		print_wrapped(out, notes->pdata[i]);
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
	g_autoptr(GPtrArray) notes = notes_of(sizing);
	const struct wset_advice *advice = &sizing->advice;
	json_t *object = json_object(), *array = json_array();

	json_put(object, "level",
		 json_integer_if(sizing->series, sizing->level));
	json_put(object, "with_swap", limits_object(&advice->with_swap));
	json_put(object, "without_swap", limits_object(&advice->without_swap));
	json_put_integer(object, "peak_current_bytes",
			 advice->peak_current_bytes);
	json_put_integer(object, "readings", sizing->readings);
	json_put_integer(object, "refaults", advice->refaults);
	json_put_integer(object, "limit_hits", advice->limit_hits);
	json_put_integer(object, "oom_kills", advice->oom_kills);
	for (size_t i = 0; i < notes->len; i++)
		json_push(array, json_text(notes->pdata[i]));
	json_put(object, "notes", array);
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
	.mode = mode,
	.has_data = has_data,
	.text = print_advice,
	.json = put_advice,
};
