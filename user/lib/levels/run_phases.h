/* SPDX-License-Identifier: GPL-2.0 */
/* The stretches of one run in which its working set stays level. */
#ifndef WSET_LIB_LEVELS_RUN_PHASES_H
#define WSET_LIB_LEVELS_RUN_PHASES_H

#include "lib/levels/phases.h"
#include "lib/levels/report.h"

struct wset_run_phase {
	uint64_t from_ns, to_ns;
	uint64_t length; /* what it counts for: in ns, or with manual ticks in windows */
	uint64_t pages; /* touched or read: the median of its windows */
	bool is_exact;
	bool is_whole; /* it has every regular window of the run */
};

struct wset_run_phases {
	unsigned int level; /* whose windows tell them apart */
	size_t count; /* 0 if the run is steady for under half of its time */
	struct wset_run_phase at[WSET_MAX_PHASES];
};

/* The longest level with enough windows to tell phases apart; or else level 0. */
unsigned int wset_phase_level(const struct wset_report *report);
/* Whether there are gaps between them, as the proc engine leaves. */
bool wset_windows_are_sparse(const struct wset_report *report);
struct wset_run_phases wset_run_phases_of(const struct wset_report *report);
/* NULL if there is none. */
const struct wset_run_phase *
wset_longest_phase(const struct wset_run_phases *phases);

#endif /* WSET_LIB_LEVELS_RUN_PHASES_H */
