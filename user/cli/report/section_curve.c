// SPDX-License-Identifier: GPL-2.0
/* report --curve and --limit: what a smaller memory limit would cost. */
#include <inttypes.h>
#include <string.h>

#include "cli/errors.h"
#include "cli/options/parse.h"
#include "cli/render/json.h"
#include "cli/report/curves.h"

#define PPM 1000000

static bool wanted;
/* One of them, or neither. */
static uint64_t limit_bytes;
static uint32_t limit_ppm;

static bool take_limit(struct request *request G_GNUC_UNUSED, const char *text)
{
	bool is_share = strchr(text, '%');
	enum parse_result result;

	limit_bytes = limit_ppm = 0;
	result = is_share ? parse_budget(text, &limit_ppm) :
			    parse_bytes(text, &limit_bytes);
	if (result == PARSE_MALFORMED)
		complain(
			"--limit takes a size such as 512M, or a share of the peak such as 70%%, not '%s'",
			text);
	else if (result != PARSE_OK && is_share)
		complain(
			"--limit takes a share above 0 and up to 100%%, not '%s'; give more as a size",
			text);
	else if (result != PARSE_OK)
		complain(
			"--limit takes a size from 4K to 4096T, not '%s'; a bare number is bytes, so add a unit or %%",
			text);
	return result == PARSE_OK;
}

static const struct option_spec options[] = {
	{ "curve", NULL, "refaults a second against the memory limit",
	  .flag = &wanted },
	{ "limit", "SIZE", "the same for one limit, as in 512M or 70%",
	  .take = take_limit },
	{},
};

static enum section_mode mode(void)
{
	return wanted || limit_bytes || limit_ppm ? SECTION_ADDED : SECTION_OFF;
}

bool curve_report_load(struct curve_report *report, const struct view *view)
{
	const struct wset_curve *pools = report->curves.pools;
	struct wset_curve_basis basis;

	if (!sizing_charges(&report->charges, view))
		return false;
	basis = wset_charges_basis(&report->charges);
	if (!wset_recording_has_addresses(view->recording) ||
	    !wset_curves_compute(&report->curves, view->recording, &basis)) {
		sizing_complain_of_pages(view, "a curve");
		return false;
	}
	report->peak_bytes =
		report->charges.current ?:
			MAX(pools[WSET_POOL_FILES].seen_bytes, WSET_PAGE_SIZE);
	return true;
}

static void note_omissions(GPtrArray *notes, const struct curve_report *report)
{
	const struct wset_charges *charges = &report->charges;

	if (!report->curves.sees_cache)
		notes_add(
			notes,
			"The use of the page cache through read() could not be seen, and needs room besides%s.",
			charges->page_cache ?
				format_label(
					": the cgroup had %s of it",
					format_bytes(charges->page_cache).text)
					.text :
				"");
	if (charges->locked)
		notes_add(
			notes,
			"It had %s locked in memory, which the curve takes for reclaimable.",
			format_bytes(charges->locked).text);
	if (charges->limit_hits)
		notes_add(
			notes,
			"May be low: the cgroup met its present limit, and what went to swap seems freed.");
}

GPtrArray *curve_notes(const struct curve_report *report)
{
	const struct wset_curves *curves = &report->curves;
	GPtrArray *notes = notes_new();

	notes_add(
		notes,
		"These are the refaults of an exact LRU memory, over %s in steps of up to %s%s.",
		format_duration((double)curves->covered_ns).text,
		format_duration((double)curves->longest_step_ns).text,
		curves->sampling > 1 ?
			format_label(", from a sample of one page in %" PRIu64,
				     curves->sampling)
				.text :
			"");
	if (curves->pools[WSET_POOL_ALL].file_share > NOTABLE_SHARE)
		notes_add(
			notes,
			"Linux reads ahead when it misses a file's page, and counts those pages as refaults too: expect two or three times as many just under the knee.");
	if (curves->pools[WSET_POOL_ALL].file_share < 1 - NOTABLE_SHARE)
		notes_add(
			notes,
			"Even with swap, Linux can kill a service whose memory.max is under the knee. Try such a limit as memory.high.");
	if (curves->unsure_ns)
		notes_add(
			notes,
			"May be low: accesses may have been missed in %s of that, so the band has no high end.",
			format_duration((double)curves->unsure_ns).text);
	else
		notes_add(
			notes,
			"The band has no high end under what one step touched, as a page may then refault within a step. A shorter --period shows more.");
	if (curves->pools[WSET_POOL_ALL].unsettled ||
	    curves->pools[WSET_POOL_FILES].unsettled)
		notes_add(
			notes,
			"May be low: near its end, the recording still met pages that it had not seen, and a first touch is no refault. Record for longer.");
	note_omissions(notes, report);
	return notes;
}

static uint64_t limit_of(const struct curve_report *report)
{
	return limit_bytes ?: (__uint128_t)report->peak_bytes * limit_ppm / PPM;
}

static bool print_curve(FILE *out, const struct view *view)
{
	g_autoptr(GPtrArray) notes = NULL;
	struct curve_report report;

	if (!curve_report_load(&report, view))
		return false;
	notes = curve_notes(&report);
	if (wanted)
		curve_print_charts(out, &report);
	if (limit_bytes || limit_ppm)
		g_ptr_array_insert(notes, 0,
				   curve_limit_sentence(&report,
							limit_of(&report)));
	notes_print(out, notes);
	wset_curves_release(&report.curves);
	return true;
}

static bool put_curve(json_t *document, const struct view *view)
{
	struct curve_report report;

	if (!curve_report_load(&report, view))
		return false;
	json_put(document, "curve", json_of_curves(&report));
	if (limit_bytes || limit_ppm)
		json_put(document, "limit",
			 json_of_limit(&report, limit_of(&report)));
	wset_curves_release(&report.curves);
	return true;
}

const struct section curve_section = {
	.options = options,
	.parts = WSET_REPLAY_PARTS,
	.mode = mode,
	.has_data = wset_can_replay,
	.text = print_curve,
	.json = put_curve,
};
