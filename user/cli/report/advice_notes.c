// SPDX-License-Identifier: GPL-2.0
/* What may make the advice too low, or higher than the service needs. */
#include "cli/report/sizing.h"
#include "lib/util.h"

static const char *source_of(const struct sizing *sizing)
{
	if (sizing->is_stretch)
		return "stretch";
	return sizing->is_recorded ? "recording" : "tracking";
}

static const char *way_to_more(const struct sizing *sizing)
{
	if (sizing->is_stretch)
		return "Choose a longer one";
	return sizing->is_recorded ?
		       "Record for longer" :
		       "Ask again after a minute or more of its heaviest load";
}

static void note_sight(GPtrArray *notes, const struct sizing *sizing)
{
	const struct wset_series *series = sizing->evidence.series;

	if (sizing->target->unseen & WSET_UNSEEN_GUEST)
		notes_add(
			notes,
			"A virtual machine's guest is not seen, so all that was mapped counts as touched.");
	else if (!series)
		notes_add(
			notes,
			"The recording has no working set, so all that was mapped counts as touched.");
	else if (series->stats.flags & WSET_SAMPLE_MAY_BE_LOW ||
		 sizing->advice.doubts[WSET_POOL_ALL] == WSET_DOUBT_MISSED)
		notes_add(
			notes,
			"May be low: some windows missed accesses, as the notes on the levels say.");
}

static void note_pressure(GPtrArray *notes, const struct sizing *sizing)
{
	const struct wset_charges *charges = &sizing->evidence.charges;

	if (charges->limit_hits || charges->oom_kills)
		notes_add(
			notes,
			"May be low: the cgroup met its present limit %s, with %s. Lift the limit and %s.",
			format_count(charges->limit_hits, "time").text,
			format_count(charges->oom_kills, "OOM kill").text,
			sizing->is_recorded ? "record again" : "record it");
	else if (charges->refaults)
		notes_add(
			notes,
			"The cgroup read back %s that had been evicted. If that went on to the end, it needs more than this.",
			format_units(charges->refaults, WSET_UNIT_PAGES).text);
}

/* Both directions: an earlier peak that is in the sum, and one that is not. */
static void note_start(GPtrArray *notes, const struct sizing *sizing)
{
	const struct wset_limits *limits = &sizing->advice.without_swap;
	uint64_t peak = sizing->evidence.charges.earlier_peak;
	uint64_t lazy = limits->terms[WSET_TERM_LAZY_FREE];
	uint64_t steady =
		wset_max_for(limits->sum - limits->terms[WSET_TERM_START]);

	if (steady < limits->high)
		notes_add(
			notes,
			"Earlier, memory.peak reached %s, which the next start may need again. What was seen needs a memory.max of only %s without swap. To see what a start needs, record one in a new cgroup.",
			format_bytes(peak).text, format_limit(steady).text);
	if (limits->sum + lazy > limits->high)
		notes_add(
			notes,
			"May be low for a restart: %s that was given back with MADV_FREE is left out. If the service used all of that at once, as it may at its start, it needs a memory.max of %s without swap. To know, record it from its start.",
			format_bytes(lazy).text,
			format_limit(wset_max_for(limits->sum + lazy)).text);
	else if (peak > limits->max)
		notes_add(
			notes,
			"This is below the %s that memory.peak had reached earlier. The rest is taken to have been page cache. To be sure that a start needs no more, record one.",
			format_bytes(peak).text);
}

static void note_cache(GPtrArray *notes, const struct sizing *sizing)
{
	const struct wset_limits *limits = &sizing->advice.without_swap;

	if (!sizing->advice.weighs_cache)
		notes_add(
			notes,
			"The use of the page cache could not be seen, so all that this cgroup pays for counts.%s May be low if the service reads files that another cgroup read or wrote first.",
			limits->terms[WSET_TERM_PAGE_CACHE] > limits->sum / 4 ?
				" If much of it is used only once, as logs are, less will do." :
				"");
	else if (limits->terms[WSET_TERM_REUSED] > limits->sum / 4)
		notes_add(
			notes,
			"It uses %s more of files than it was charged for. Another cgroup may pay for those today, but not once they have been evicted.",
			format_bytes(limits->terms[WSET_TERM_REUSED]).text);
}

static void note_swap(GPtrArray *notes, const struct sizing *sizing)
{
	const struct wset_advice *advice = &sizing->advice;

	if (sizing->evidence.collector)
		notes_add(
			notes,
			"It runs %s, whose garbage collector walks even the idle parts of the heap, and would stall for seconds on any that are in swap. So none is left to swap, and the heap may grow further than was seen.",
			sizing->evidence.collector);
	else if (advice->with_swap.max < advice->without_swap.max)
		notes_add(
			notes,
			"With swap, memory.swap.max must allow at least the %s by which the sums differ.",
			format_bytes(advice->without_swap.sum -
				     advice->with_swap.sum)
				.text);
}

static void note_length(GPtrArray *notes, const struct sizing *sizing)
{
	const enum wset_doubt *doubts = sizing->advice.doubts;
	struct label run = format_duration((double)sizing->run_ns);

	if (doubts[WSET_POOL_ALL] == WSET_DOUBT_TOO_SHORT ||
	    doubts[WSET_POOL_FILES] == WSET_DOUBT_TOO_SHORT)
		notes_add(
			notes,
			"May be low: at %s, the %s is too short to show what is used again, so all that it saw in use counts. %s.",
			run.text, source_of(sizing), way_to_more(sizing));
	else if (sizing->is_stretch || sizing->run_ns < WSET_SHORT_RUN_NS)
		notes_add(
			notes,
			"The %s is only %s long. The limits hold for the load that it saw.",
			source_of(sizing), run.text);
	if (sizing->is_stretch)
		notes_add(
			notes,
			"The rest of the run may need more: a service must also get through that under its limit.");
	if (!sizing->is_recorded)
		notes_add(
			notes,
			"The cgroup's counters were read only now. A recording has their peaks, and a refault curve.");
}

GPtrArray *advice_notes(const struct sizing *sizing)
{
	const uint64_t *terms = sizing->advice.without_swap.terms;
	GPtrArray *notes = notes_new();

	note_sight(notes, sizing);
	note_pressure(notes, sizing);
	note_start(notes, sizing);
	if (sizing->advice.touched_bytes >
	    terms[WSET_TERM_TOUCHED_MEMORY] + terms[WSET_TERM_TOUCHED_FILES])
		notes_add(
			notes,
			"Of the %s touched, only what the cgroup held at one time is in the sum.",
			format_bytes(sizing->advice.touched_bytes).text);
	note_cache(notes, sizing);
	note_swap(notes, sizing);
	note_length(notes, sizing);
	return notes;
}
