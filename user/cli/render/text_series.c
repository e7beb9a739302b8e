// SPDX-License-Identifier: GPL-2.0
/* A row for each sample of one level. */
#include <inttypes.h>

#include "cli/render/format.h"
#include "cli/render/text.h"
#include "lib/util.h"

#define ROW "%6s %9s %9s %9s %10s %11s"
#define HINT_COLUMNS " %10s %8s"

static struct label marked_count(const struct wset_sample *sample,
				 const struct wset_figure *figure)
{
	return format_label("%s%" PRIu64,
			    format_mark(figure->kind, sample->flags),
			    figure->value);
}

static void print_hints(FILE *out, const struct wset_sample *sample)
{
	const char *mark = sample->shift ? "~" : "";
	struct label per_page = { "-" };

	if (sample->hinted_pages)
		per_page = format_label("%s%.1f", mark,
					(double)sample->hinted_lines /
						(double)sample->hinted_pages);
	fprintf(out, HINT_COLUMNS, per_page.text,
		format_label("%s%" PRIu64, mark, wset_sample_unhinted(sample))
			.text);
}

static void print_part(FILE *out, const char *name,
		       const struct wset_sample *sample, enum wset_part part)
{
	struct wset_figure figure = wset_sample_part(sample, part);

	fprintf(out, " %s=%s%" PRIu64, name,
		format_mark(figure.kind, wset_part_flags(sample, part)),
		figure.value);
}

static void print_parts(FILE *out, const struct wset_sample *sample)
{
	if (sample->cache.high) {
		print_part(out, "cache", sample, WSET_PART_CACHE);
		print_part(out, "sum", sample, WSET_PART_SUM);
	}
	if (sample->written.value)
		print_part(out, "written", sample, WSET_PART_WRITTEN);
	if (!sample->has_used)
		return;
	print_part(out, "used", sample, WSET_PART_USED);
	fprintf(out, ":%" PRIu64 "..", sample->used.low);
	if (sample->used.high != WSET_UNBOUNDED)
		fprintf(out, "%" PRIu64, sample->used.high);
}

static void print_remarks(FILE *out, const struct wset_sample *sample)
{
	for (unsigned int bit = 0; format_flag(bit); bit++)
		if (sample->flags & (1U << bit))
			fprintf(out, " %s", format_flag(bit));
	if (sample->huge_pages)
		fprintf(out, " huge-mapped=%" PRIu64, sample->huge_pages);
	if (!sample->shift && !(sample->flags & WSET_SAMPLE_WIDENED))
		return;
	fputc(' ', out);
	if (sample->shift)
		fprintf(out, "1/%llu:", 1ULL << sample->shift);
	fprintf(out, "%" PRIu64 "..", sample->pages.low);
	if (sample->pages.high != WSET_UNBOUNDED)
		fprintf(out, "%" PRIu64, sample->pages.high);
}

static void print_row(FILE *out, const struct wset_report *report,
		      const struct wset_sample *sample)
{
	int64_t end_ns = (int64_t)(sample->end_ns - report->target.start_ns);
	struct label size = format_touched(sample);

	fprintf(out, ROW, format_label("%" PRIu64, sample->index).text,
		format_label("%.3f", (double)end_ns / NSEC_PER_SEC).text,
		format_duration((double)(sample->end_ns - sample->start_ns))
			.text,
		marked_count(sample, &sample->pages).text, size.text,
		marked_count(sample, &sample->lines).text);
	if (wset_report_has_hints(report))
		print_hints(out, sample);
	print_remarks(out, sample);
	print_parts(out, sample);
	fputc('\n', out);
}

void text_series(FILE *out, const struct wset_report *report,
		 unsigned int level)
{
	const struct wset_series *series = &report->series[level];

	text_name(out, &report->target);
	fprintf(out, ", level %u (%s): %s, %" PRIu64 " dropped\n", level,
		format_window(&report->target, level).text,
		format_count(series->count, "sample").text,
		series->level.dropped);
	if (!series->count)
		return;
	fprintf(out, ROW, "SAMPLE", "END(s)", "LENGTH", "PAGES", "SIZE",
		"LINES");
	if (wset_report_has_hints(report))
		fprintf(out, HINT_COLUMNS "\n", "LINES/PAGE", "UNHINTED");
	else
		fputs(" NOTES\n", out);
	for (size_t i = 0; i < series->count; i++)
		print_row(out, report, &series->samples[i]);
	if (report->target.unseen & WSET_UNSEEN_READS)
		fputs("It reads files too, and their page cache is not seen.\n",
		      out);
}
