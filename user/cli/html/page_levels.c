// SPDX-License-Identifier: GPL-2.0
/* Every window of every level, so that the page can sum up any stretch. */
#include "cli/html/packed.h"
#include "cli/html/page_data.h"
#include "cli/render/answer.h"
#include "cli/render/json.h"
#include "lib/util.h"

/* Each is a quantity of the answer's, or else a part. */
static const struct measure {
	const char *key;
	enum wset_quantity quantity;
	enum wset_part part;
} measures[] = {
	{ "needs", WSET_QUANTITY_NEEDED, WSET_PARTS },
	{ "holds", WSET_QUANTITY_RESIDENT, WSET_PARTS },
	{ "cold", WSET_QUANTITY_COLD, WSET_PARTS },
	{ "live", WSET_QUANTITY_LIVE, WSET_PARTS },
	{ "pages", WSET_QUANTITY_TOUCHED, WSET_PARTS },
	{ "cache", WSET_QUANTITY_CACHE, WSET_PARTS },
	{ "used", WSET_QUANTITY_USED, WSET_PARTS },
	{ "lines", WSET_QUANTITY_LINES, WSET_PARTS },
	{ "pages_and_cache", WSET_QUANTITIES, WSET_PART_SUM },
	{ "written", WSET_QUANTITIES, WSET_PART_WRITTEN },
};

static bool is_wanted(const struct measure *measure,
		      const struct wset_report *report)
{
	if (measure->quantity == WSET_QUANTITY_LINES)
		return wset_report_has_hints(report);
	/* A guest's memory all looks cold. */
	return measure->quantity != WSET_QUANTITY_COLD ||
	       !(report->target.unseen & WSET_UNSEEN_GUEST);
}

static unsigned int unit_of(const struct measure *measure)
{
	return measure->quantity == WSET_QUANTITY_LINES ? WSET_LINE_SIZE :
							  WSET_PAGE_SIZE;
}

/* Returns the mark, or NULL if @sample has no such figure. */
static const char *read_figure(const struct measure *measure,
			       const struct wset_sample *sample, uint64_t *size)
{
	struct wset_typical one = { 0 };

	if (measure->part == WSET_PARTS)
		one = wset_typical_of(sample, measure->quantity);
	else if (wset_sample_has(sample, measure->part))
		one = (struct wset_typical){
			.windows = 1,
			.figure = wset_sample_part(sample, measure->part),
			.flags = wset_part_flags(sample, measure->part),
		};
	*size = one.figure.value;
	return one.windows ? answer_mark(&one, measure->quantity) : NULL;
}

/* In ticks if the period is manual, and else in ms. The total's is the run's. */
static double window_length(const struct wset_recording *recording,
			    unsigned int level)
{
	const struct wset_target *target = &recording->report.target;
	bool is_total = level == WSET_LEVEL_TOTAL;

	if (target->period_ns == WSET_PERIOD_MANUAL)
		return (double)(is_total ? target->ticks + 1 :
					   wset_window_ticks(target, level));
	return (is_total ? (double)wset_recording_stretch_ns(recording) :
			   wset_window_ns(target, level)) /
	       NSEC_PER_MSEC;
}

static json_t *new_level(const struct wset_recording *recording, unsigned int k,
			 json_t *figures)
{
	return json_pack("{s:i, s:s, s:f, s:o}", "level", k, "window",
			 format_window(&recording->report.target, k).text,
			 "length", window_length(recording, k), "figures",
			 figures);
}

static json_t *figures_of(const struct wset_report *report, unsigned int k)
{
	const struct wset_series *series = &report->series[k];
	struct figures all[ARRAY_SIZE(measures)] = { 0 };
	json_t *object = json_object();

	for (size_t i = 0; i < series->count; i++) {
		for (size_t m = 0; m < ARRAY_SIZE(measures); m++) {
			uint64_t size;
			const char *mark = read_figure(
				&measures[m], &series->samples[i], &size);

			figures_add(&all[m], size, mark);
		}
	}
	for (size_t m = 0; m < ARRAY_SIZE(measures); m++) {
		bool is_kept = all[m].any && is_wanted(&measures[m], report);
		json_auto_t *packed =
			figures_finish(&all[m], unit_of(&measures[m]));

		if (is_kept)
			json_put(object, measures[m].key, json_incref(packed));
	}
	return object;
}

static json_t *level_of(const struct wset_recording *recording, unsigned int k)
{
	const struct wset_series *series = &recording->report.series[k];
	json_t *level =
		new_level(recording, k, figures_of(&recording->report, k));
	struct column irregular = { 0 };
	struct spans spans = { 0 };

	for (size_t i = 0; i < series->count; i++) {
		const struct wset_sample *sample = &series->samples[i];

		spans_add(&spans, recording, sample->start_ns, sample->end_ns);
		column_add(&irregular,
			   !!(sample->flags & WSET_SAMPLE_IRREGULAR));
	}
	spans_finish(&spans, level);
	json_put(level, "irregular", column_finish(&irregular, 1));
	return level;
}

/* What is live or cold at the very end says nothing of the run. */
static json_t *total_of(const struct wset_recording *recording)
{
	struct wset_sample total = *wset_report_total(&recording->report);
	json_t *figures = json_object();

	total.has_live = false;
	for (size_t m = 0; m < ARRAY_SIZE(measures); m++) {
		uint64_t size;
		const char *mark = read_figure(&measures[m], &total, &size);

		if (mark && is_wanted(&measures[m], &recording->report))
			json_put(figures, measures[m].key,
				 page_figure(size * unit_of(&measures[m]),
					     mark));
	}
	return new_level(recording, WSET_LEVEL_TOTAL, figures);
}

static json_t *rss_of(const struct wset_recording *recording)
{
	struct readings readings = { 0 };

	for (size_t i = 0; i < recording->rss_count; i++)
		readings_add(&readings, recording, recording->rss[i].time_ns,
			     recording->rss[i].bytes);
	return readings_finish(&readings);
}

static json_t *caches_of(const struct wset_info *info)
{
	json_t *caches = json_array();

	for (size_t i = 0; i < info->cache_count; i++)
		json_push(caches,
			  json_pack("{s:I, s:f}", "level",
				    (json_int_t)info->caches[i].level, "bytes",
				    (double)info->caches[i].bytes));
	return caches;
}

bool page_put_levels(json_t *run, const struct page_source *source)
{
	const struct wset_recording *recording = source->view->recording;
	const struct wset_report *report = &recording->report;
	json_t *levels = json_array();

	for (unsigned int k = 0; k < WSET_LEVEL_TOTAL; k++)
		if (report->series[k].stats.regular ||
		    (!k && report->series[k].count))
			json_push(levels, level_of(recording, k));
	json_put(run, "levels", levels);
	json_put(run, "total",
		 recording->has_levels ? total_of(recording) : json_null());
	json_put(run, "manual",
		 json_boolean(recording->has_levels &&
			      report->target.period_ns == WSET_PERIOD_MANUAL));
	json_put(run, "rss", rss_of(recording));
	json_put(run, "caches", caches_of(&recording->info));
	return true;
}
