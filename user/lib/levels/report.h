/* SPDX-License-Identifier: GPL-2.0 */
/* All that is known of one target: what every renderer draws from. */
#ifndef WSET_LIB_LEVELS_REPORT_H
#define WSET_LIB_LEVELS_REPORT_H

#include "lib/levels/stats.h"

struct wset_series {
	struct wset_level level;
	struct wset_sample *samples; /* oldest first, none after level.last */
	size_t count;
	struct wset_stats stats;
};

struct wset_report {
	struct wset_target target;
	struct wset_series series[WSET_LEVELS];
	struct wset_idle_ages
		idle; /* only if asked for: wset_idle_ages_fetch() */
};

#define WSET_ALL_LEVELS ((1U << WSET_LEVELS) - 1)

/* Fetches the samples of the levels in the mask @levels only. */
int wset_report_fetch(struct wset_report *report, struct wset_client *client,
		      uint64_t id, unsigned int levels);
/* The same for any selector, such as a member's. */
int wset_report_select(struct wset_report *report, struct wset_client *client,
		       struct wset_selector which, unsigned int levels);
void wset_report_free(struct wset_report *report);

/* Makes series->level say what its samples do, where nothing else is known. */
void wset_series_derive_level(struct wset_series *series);
/* Cuts the samples to those that series->level knew of, and sums them up. */
int wset_series_settle(struct wset_series *series);

const struct wset_sample *wset_report_total(const struct wset_report *report);
bool wset_report_has_hints(const struct wset_report *report);

/* Whether it is known to read files whose pages are in no figure. */
static inline bool wset_target_reads_unseen(const struct wset_target *target)
{
	return target->unseen & (WSET_UNSEEN_READS | WSET_UNSEEN_TMPFS);
}

/* Whether @level's pages are told apart as anonymous, file and shared. */
static inline bool wset_target_has_split(const struct wset_target *target,
					 unsigned int level)
{
	return target->is_group && (target->engine != WSET_ENGINE_PROC ||
				    level != WSET_LEVEL_TOTAL);
}

uint64_t wset_window_ticks(const struct wset_target *target,
			   unsigned int level);
/* A double, since the longest windows overflow 64 bits of nanoseconds. */
double wset_window_ns(const struct wset_target *target, unsigned int level);

/* @ns as a percentage of the time for which @target has been tracked. */
double wset_target_percent(const struct wset_target *target, uint64_t ns);

#endif /* WSET_LIB_LEVELS_REPORT_H */
