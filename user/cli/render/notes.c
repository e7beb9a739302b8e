// SPDX-License-Identifier: GPL-2.0
#include "cli/render/notes.h"

#include <inttypes.h>

#include "cli/errors.h"
#include "cli/render/engine_notes.h"
#include "cli/render/format.h"
#include "lib/util.h"

static const struct {
	uint32_t flag;
	const char *text;
} flag_notes[] = {
	{ WSET_SAMPLE_DISTURBED,
	  "May be low: accessed bits were cleared unannounced, by clear_refs or by MGLRU before Linux 6.12." },
	{ WSET_SAMPLE_INCOMPLETE,
	  "May be low: an allocation failed in the module, or memory or hints were out of its reach." },
	{ WSET_SAMPLE_LIMITED,
	  "May be low: the module reached its memory limit. Raise max_target_mb or max_memory_mb in /sys/module/wset/parameters." },
	{ WSET_SAMPLE_THINNED,
	  "Sampled more thinly to stay within the module's memory limit. Raise max_target_mb or max_memory_mb in /sys/module/wset/parameters." },
	{ WSET_SAMPLE_SHARED_TABLES,
	  "May be low or high: hugetlb page tables are shared with other processes, and show their accesses too." },
	{ WSET_SAMPLE_GIGANTIC,
	  "Some huge pages are of 1 GiB: one access counts all of it." },
};

/* A note lists the levels for which such a function returns a text. */
typedef struct label (*level_detail)(const struct wset_series *series);

static const struct label no_detail;

/* False if no level has any, so that it printed nothing. */
static bool note_levels(FILE *out, const struct wset_report *report,
			const char *subject, level_detail detail)
{
	bool any = false;

	for (unsigned int k = 0; k < WSET_LEVELS; k++) {
		struct label label = detail(&report->series[k]);

		if (!label.text[0])
			continue;
		fprintf(out, "%s level %u: %s", any ? ";" : subject, k,
			label.text);
		any = true;
	}
	if (any)
		fputs(".\n", out);
	return any;
}

static struct label sampled_windows(const struct wset_series *series)
{
	if (!series->stats.sampled)
		return no_detail;
	return format_label("%zu of %s", series->stats.sampled,
			    format_count(series->count, "window").text);
}

static struct label sampled_interval(const struct wset_series *series)
{
	const struct wset_sample *last = &series->level.last;

	if (!last->shift)
		return no_detail;
	return format_label(
		"%s %s%s (1 page in %llu)",
		format_units(last->pages.low, WSET_UNIT_PAGES).text,
		last->pages.high == WSET_UNBOUNDED ? "or more" : "to ",
		last->pages.high == WSET_UNBOUNDED ?
			"" :
			format_units(last->pages.high, WSET_UNIT_PAGES).text,
		1ULL << last->shift);
}

static uint64_t most_missed(const struct wset_series *series)
{
	uint64_t most = 0;

	for (size_t i = 0; i <= series->count; i++) {
		const struct wset_sample *sample = i < series->count ?
							   &series->samples[i] :
							   &series->level.last;
		const struct wset_figure *pages = &sample->pages;

		if (sample->flags & WSET_SAMPLE_WIDENED &&
		    pages->high != WSET_UNBOUNDED &&
		    pages->high > pages->value + most)
			most = pages->high - pages->value;
	}
	return most;
}

static struct label widened_by(const struct wset_series *series)
{
	uint64_t most = most_missed(series);

	return most ? format_units(most, WSET_UNIT_PAGES) : no_detail;
}

static struct label huge_mapped(const struct wset_series *series)
{
	uint64_t pages = series->level.peak_pages.huge_pages;

	return pages ? format_units(pages, WSET_UNIT_PAGES) : no_detail;
}

static struct label recounted(const struct wset_series *series)
{
	uint64_t pages = series->level.peak_pages.recounted_pages;

	return pages ? format_units(pages, WSET_UNIT_PAGES) : no_detail;
}

static struct label dropped_samples(const struct wset_series *series)
{
	if (!series->level.dropped)
		return no_detail;
	return format_label("%" PRIu64, series->level.dropped);
}

static struct label stretched_windows(const struct wset_series *series)
{
	size_t count =
		series->stats.flag_counts[__builtin_ctz(WSET_SAMPLE_STRETCHED)];

	return count ? format_label("%zu", count) : no_detail;
}

/* The flags of a sample explain the others that have no high end. */
static struct label lost_reads(const struct wset_series *series)
{
	size_t count = 0;

	for (size_t i = 0; i < series->count; i++)
		count += series->samples[i].cache.high == WSET_UNBOUNDED &&
			 !(series->samples[i].flags & WSET_SAMPLE_MAY_BE_LOW);
	return count ? format_count(count, "window") : no_detail;
}

static void note_cache(FILE *out, const struct wset_report *report)
{
	const struct wset_target *target = &report->target;
	const struct wset_sample *total = wset_report_total(report);

	if (target->unseen & WSET_UNSEEN_READS)
		fprintf(out,
			"Not seen: the page cache that it uses through read() and its kin, so it may need far more memory than this. %s\n",
			target->engine != WSET_ENGINE_MODULE ?
				"Counting it takes the module." :
			target->options & WSET_OPT_NO_CACHE ?
				"Leave out --no-cache to count it." :
				"Counting it takes Linux 6.12 or later.");
	if (target->unseen & WSET_UNSEEN_TMPFS) {
		fputs("Not seen: it has had a file of tmpfs open to read, and such reads show nowhere, so the page cache may be low.\n",
		      out);
		return;
	}
	if (!note_levels(
		    out, report,
		    "The page cache may be low: reads came too fast for the module's buffer, at",
		    lost_reads) &&
	    total->cache.high == WSET_UNBOUNDED &&
	    !(total->flags & WSET_SAMPLE_MAY_BE_LOW))
		fputs("The page cache may be low: reads came too fast for the module's buffer.\n",
		      out);
}

static void note_huge_options(FILE *out, const struct wset_report *report)
{
	bool mostly_huge = false, estimated = false;

	for (unsigned int k = 0; k < WSET_LEVELS; k++) {
		const struct wset_series *series = &report->series[k];

		mostly_huge |=
			wset_sample_is_mostly_huge(&series->level.peak_pages);
		estimated |= series->stats.parts[WSET_PART_USED].known;
	}
	if (!mostly_huge || estimated)
		return;
	if (report->target.engine != WSET_ENGINE_MODULE)
		fputs("Mostly a bound from huge pages. --no-huge-pages runs a command without transparent ones, and --lines sees inside them.\n",
		      out);
	else if (report->target.options & WSET_OPT_SPLIT_HUGE)
		fputs("Mostly a bound from huge pages: --split-huge has no estimate yet, as no whole window had a split one, and it cannot split hugetlb or a file's. Measure for longer, or run a command with --no-huge-pages.\n",
		      out);
	else
		fputs("Mostly a bound from huge pages. If they are transparent ones, --split-huge estimates how much of them is used, and --no-huge-pages runs a command without them.\n",
		      out);
}

static void note_flags(FILE *out, const struct wset_report *report)
{
	uint32_t flags = 0;

	for (unsigned int k = 0; k < WSET_LEVELS; k++)
		flags |= report->series[k].stats.flags;
	if (report->target.engine != WSET_ENGINE_MODULE) {
		if (flags & WSET_SAMPLE_INCOMPLETE)
			fprintf(out, "%s\n", engine_notes_why_low(report));
		return;
	}
	for (size_t i = 0; i < ARRAY_SIZE(flag_notes); i++)
		if (flags & flag_notes[i].flag)
			fprintf(out, "%s\n", flag_notes[i].text);
}

/* Whether @pages are too few to change how the total is read. */
static bool is_minor(const struct wset_report *report, uint64_t pages)
{
	return pages <= wset_report_total(report)->pages.value / 10;
}

static void note_target(FILE *out, const struct wset_report *report, bool all)
{
	const struct wset_target *target = &report->target;

	if (target->unseen & WSET_UNSEEN_GUEST)
		fputs("Not seen: this is a KVM virtual machine, and what its guest touches is in no figure, so its memory looks cold. Do not size it by these figures; run wset inside the guest.\n",
		      out);
	if (target->options & WSET_OPT_NO_SNAPSHOTS)
		fputs("Snapshots are off, so only the total is kept.\n", out);
	if (target->processes > 1 && target->engine != WSET_ENGINE_MODULE)
		fputs("A page that several processes use can count once for each, in RSS too. The low ends allow for that.\n",
		      out);
	else if (all && target->processes > 1)
		fputs("RSS is a plain sum over the processes, so it counts a shared page once for each. The touched figures count it once.\n",
		      out);
	else if (all && target->execs)
		fprintf(out,
			"The process called exec %s. The total goes on across it, and the series mark its windows.\n",
			format_count(target->execs, "time").text);
	if (target->zero_pages &&
	    (all || !is_minor(report, target->zero_pages)))
		fprintf(out,
			"Not counted: %s that was only read as the shared zero page.\n",
			format_units(target->zero_pages, WSET_UNIT_PAGES).text);
	if (all && target->excluded_bytes)
		fprintf(out,
			"Left out on the process's own word, as a hint shadow, a runtime's own memory or memory without hints: %s resident.\n",
			format_bytes(target->excluded_bytes).text);
	if (target->stranded && (all || !is_minor(report, target->stranded)))
		fprintf(out,
			"Counted late: %s in page tables that seemed idle. --no-idle-skip reads every table.\n",
			format_count(target->stranded, "page").text);
	if (target->tick_instructions)
		fputs("Windows are of instructions (ins), not of time. Only data is counted, not code. RSS includes Valgrind's own memory.\n",
		      out);
	else if (target->producer == WSET_PRODUCER_VALGRIND)
		fputs("The program ran slower under Valgrind, typically 4 to 10 times, so a window holds that much less work; the total is unaffected. To allow for it, time the program natively and multiply --period by the ratio, or read the level whose window is that much longer. Only data is counted, not code. RSS includes Valgrind's own memory.\n",
		      out);
}

static void note_widening(FILE *out, const struct wset_report *report)
{
	note_levels(
		out, report,
		report->target.options & WSET_OPT_SPLIT_HUGE ?
			"Mapping a page huge again, reclaim or another monitor took accessed bits. The most that a window can have missed, at" :
			"Reclaim or another monitor, such as DAMON, took accessed bits. The most that a window can have missed, at",
		widened_by);
}

/* The marks in the tables already say that these figures are not exact. */
static void note_details(FILE *out, const struct wset_report *report)
{
	note_levels(out, report,
		    "Sampled, so estimates (--exact avoids it), at",
		    sampled_windows);
	note_levels(out, report, "95% interval of the last sample at",
		    sampled_interval);
	note_widening(out, report);
	note_levels(
		out, report,
		"Huge-mapped part of the peak (one access counts a whole huge page) at",
		huge_mapped);
	note_huge_options(out, report);
	note_levels(
		out, report,
		"Memory that went and came back, or that could not be told from another process's, may count twice. The most of that in the peak, at",
		recounted);
	note_levels(out, report, "Oldest samples dropped (the peak is kept) at",
		    dropped_samples);
	note_levels(out, report,
		    "Stretched windows, left out of median and p95, at",
		    stretched_windows);
}

static void note_causes(FILE *out, const struct wset_report *report)
{
	bool sampled = false, widened = false;

	for (unsigned int k = 0; k < WSET_LEVELS; k++) {
		const struct wset_series *series = &report->series[k];

		sampled |= series->stats.sampled > 0;
		widened |= !is_minor(report, most_missed(series));
	}
	if (sampled)
		fputs("Sampled to fit the budget, so some are estimates; --exact avoids that.\n",
		      out);
	if (widened)
		note_widening(out, report);
	note_huge_options(out, report);
}

char *notes_of_report(const struct wset_report *report, bool all)
{
	char *notes = NULL;
	size_t size;
	FILE *out = or_out_of_memory(open_memstream(&notes, &size));

	if (all)
		note_details(out, report);
	else
		note_causes(out, report);
	note_flags(out, report);
	note_cache(out, report);
	note_target(out, report, all);
	engine_notes_print(out, report, all);
	fclose(out);
	return or_out_of_memory(notes);
}
