/* SPDX-License-Identifier: GPL-2.0 */
/* Sorts a recording's runs of ranges into its windows and censuses. */
#ifndef WSET_LIB_RECORDING_WINDOWS_H
#define WSET_LIB_RECORDING_WINDOWS_H

#include "lib/recording/ranges.h"
#include "lib/util.h"

/* One for each sample, with no ranges yet. */
void wset_windows_create(struct wset_recording *recording);
/* Counts the pages of a window's @run, and those that it has @written. */
void wset_windows_count(struct wset_recording *recording,
			const struct wset_run *run, uint64_t written);

/* Both take struct wset_run, sort them, and need them for good. */
void wset_windows_build(struct wset_recording *recording,
			GArray *const touched[WSET_RUN_KINDS]);
/* Windows that cover the recording once, by time: the longest that fit. */
GPtrArray *wset_windows_cover(const struct wset_recording *recording);

/* Returns the censuses by address space, for wset_censuses_find(). */
GPtrArray *wset_censuses_build(struct wset_recording *recording,
			       GArray *resident);

const struct wset_census *wset_censuses_find(const GPtrArray *by_space,
					     pid_t pid, uint32_t execs,
					     uint64_t time_ns);

#endif /* WSET_LIB_RECORDING_WINDOWS_H */
