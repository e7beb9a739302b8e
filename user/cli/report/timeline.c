// SPDX-License-Identifier: GPL-2.0
/* The levels and RSS, each as a line of bars along one axis of time. */
#include "cli/render/format.h"
#include "cli/render/text.h"
#include "cli/report/parts.h"

#define COLUMNS 56
#define ROW "%10s %11s  "

/* Each column has the most of what overlaps it. */
struct row {
	uint64_t start_ns, span_ns;
	struct wset_sample columns[COLUMNS];
	size_t used;
};

static struct row new_row(const struct wset_recording *recording)
{
	return (struct row){
		.start_ns = recording->from_ns,
		.span_ns = MAX(wset_recording_stretch_ns(recording), 1),
	};
}

static size_t column_of(const struct row *row, uint64_t time_ns)
{
	uint64_t ns = time_ns - MIN(time_ns, row->start_ns);

	if (ns >= row->span_ns)
		return COLUMNS - 1;
	return (__uint128_t)ns * COLUMNS / row->span_ns;
}

static void add_span(struct row *row, uint64_t start_ns, uint64_t end_ns,
		     uint64_t value)
{
	size_t last = column_of(row, end_ns > start_ns ? end_ns - 1 : start_ns);

	for (size_t i = column_of(row, start_ns); i <= last; i++)
		row->columns[i].pages.value =
			MAX(row->columns[i].pages.value, value);
	row->used = MAX(row->used, last + 1);
}

static void print_row(FILE *out, struct row *row, const char *name,
		      const char *peak)
{
	struct wset_series bars = { .samples = row->columns,
				    .count = row->used };

	fprintf(out, ROW, name, peak);
	print_sparkline(out, &bars, COLUMNS);
	fputc('\n', out);
}

static void print_level(FILE *out, const struct wset_recording *recording,
			unsigned int level)
{
	const struct wset_series *series = &recording->report.series[level];
	const struct wset_sample *peak = &series->level.peak_pages;
	struct row row = new_row(recording);
	struct label size = format_touched(peak);

	/* One sample has no course. */
	if (series->count < 2)
		return;
	for (size_t i = 0; i < series->count; i++) {
		const struct wset_sample *sample = &series->samples[i];

		/* Every sample of the total starts with the tracking. */
		add_span(&row,
			 i && level == WSET_LEVEL_TOTAL ? sample[-1].end_ns :
							  sample->start_ns,
			 sample->end_ns, sample->pages.value);
	}
	print_row(out, &row,
		  format_window(&recording->report.target, level).text,
		  size.text);
}

static void print_rss(FILE *out, const struct wset_recording *recording)
{
	struct row row = new_row(recording);
	uint64_t peak = 0;

	for (size_t i = 0; i < recording->rss_count; i++) {
		const struct wset_rss *rss = &recording->rss[i];

		add_span(&row, rss->time_ns,
			 i + 1 < recording->rss_count ? rss[1].time_ns :
							recording->to_ns,
			 rss->bytes / WSET_PAGE_SIZE);
		peak = MAX(peak, rss->bytes);
	}
	if (recording->rss_count)
		print_row(out, &row, "RSS", format_bytes(peak).text);
}

static void print_timeline(FILE *out, const struct view *view)
{
	const struct wset_recording *recording = view->recording;
	unsigned int phase_level = view->answer.phases.level;
	struct label end =
		format_duration((double)wset_recording_stretch_ns(recording));

	if (!recording->rss_count && recording->report.series[0].count < 2)
		return;
	fprintf(out, "\nOver time, each row up to its own peak:\n" ROW "0%*s\n",
		"WINDOW", "PEAK", COLUMNS - 1, end.text);
	for (unsigned int k = 0; k < WSET_LEVELS; k++)
		if (view->verbose || k == phase_level ||
		    k == view->answer.level)
			print_level(out, recording, k);
	print_rss(out, recording);
}

void report_print_levels(FILE *out, const struct view *view)
{
	const struct wset_recording *recording = view->recording;

	if (recording->has_levels && view->verbose) {
		fputc('\n', out);
		text_heading(out, &recording->report.target, 0);
	}
	if (recording->has_levels)
		text_levels(out, &recording->report, &view->answer,
			    view->verbose);
	print_timeline(out, view);
}
