// SPDX-License-Identifier: GPL-2.0
#include "lib/levels/report.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

int wset_series_settle(struct wset_series *series)
{
	struct wset_level *level = &series->level;

	while (series->count &&
	       series->samples[series->count - 1].index >= level->taken)
		series->count--;
	/* A full series drops more between the two dumps. */
	level->dropped = level->taken - series->count;
	return wset_stats_compute(&series->stats, level, series->samples,
				  series->count);
}

void wset_series_derive_level(struct wset_series *series)
{
	struct wset_level *level = &series->level;

	*level = (struct wset_level){ .has_last = series->count };
	for (size_t i = 0; i < series->count; i++) {
		const struct wset_sample *sample = &series->samples[i];

		level->taken = sample->index + 1;
		level->last = *sample;
		if (sample->pages.value >= level->peak_pages.pages.value)
			level->peak_pages = *sample;
		if (sample->lines.value >= level->peak_lines.lines.value)
			level->peak_lines = *sample;
		if (!sample->has_cache)
			continue;
		level->peak_cache = MAX(level->peak_cache, sample->cache.value);
		level->peak_sum =
			MAX(level->peak_sum,
			    sample->pages.value + sample->cache.value);
	}
}

static int fetch_series(struct wset_series *series, struct wset_client *client,
			struct wset_selector which)
{
	int err = 0;

	if (series->level.taken)
		err = wset_client_samples(client, which, series->level.number,
					  0, &series->samples, &series->count);
	return err ? err : wset_series_settle(series);
}

int wset_report_select(struct wset_report *report, struct wset_client *client,
		       struct wset_selector which, unsigned int levels)
{
	struct wset_level snapshot[WSET_LEVELS];
	int err;

	memset(report, 0, sizeof(*report));
	/* The target comes first: if it says exited, the levels are final. */
	err = wset_client_target(client, which, &report->target);
	if (!err)
		err = wset_client_levels(client, which, snapshot);
	for (unsigned int k = 0; !err && k < WSET_LEVELS; k++) {
		report->series[k].level = snapshot[k];
		if (levels & (1U << k))
			err = fetch_series(&report->series[k], client, which);
	}
	if (err)
		wset_report_free(report);
	return err;
}

int wset_report_fetch(struct wset_report *report, struct wset_client *client,
		      uint64_t id, unsigned int levels)
{
	return wset_report_select(report, client, WSET_BY_ID(id), levels);
}

void wset_report_free(struct wset_report *report)
{
	for (unsigned int k = 0; k < WSET_LEVELS; k++)
		free(report->series[k].samples);
	memset(report, 0, sizeof(*report));
}

const struct wset_sample *wset_report_total(const struct wset_report *report)
{
	return &report->series[WSET_LEVEL_TOTAL].level.last;
}

bool wset_report_has_hints(const struct wset_report *report)
{
	return wset_report_total(report)->hinted_pages ||
	       report->target.producer != WSET_PRODUCER_NONE;
}

uint64_t wset_window_ticks(const struct wset_target *target, unsigned int level)
{
	return 1ULL << (target->step * level);
}

double wset_window_ns(const struct wset_target *target, unsigned int level)
{
	return (double)target->period_ns *
	       (double)wset_window_ticks(target, level);
}

double wset_target_percent(const struct wset_target *target, uint64_t ns)
{
	if (target->end_ns <= target->start_ns)
		return 0;
	return 100.0 * (double)ns / (double)(target->end_ns - target->start_ns);
}
