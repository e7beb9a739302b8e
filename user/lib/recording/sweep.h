/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One sweep through time keeps the last census of each living process, so that
 * a window costs what it touched, however much is resident.
 */
#ifndef WSET_LIB_RECORDING_SWEEP_H
#define WSET_LIB_RECORDING_SWEEP_H

#include "lib/recording/cold.h"

struct wset_sweep {
	const struct wset_recording *recording;
	GHashTable *residents; /* by PID */
	uint64_t pages; /* in all of those */
	GHashTable *overheads;
	uint64_t overhead_bytes; /* in their RSS besides */
	size_t next_census, next_leaver;
};

struct wset_sweep wset_sweep_begin(const struct wset_recording *recording);
void wset_sweep_end(struct wset_sweep *sweep);

/* Moves on to the end of @window, which is no earlier than the last. */
void wset_sweep_advance(struct wset_sweep *sweep,
			const struct wset_window *window);
/* Takes what @window touched after a census for resident too. */
void wset_sweep_absorb(struct wset_sweep *sweep,
		       const struct wset_window *window);
/* False if nothing is resident, or a process has run since its last census. */
bool wset_sweep_measure(const struct wset_sweep *sweep,
			const struct wset_window *window,
			struct wset_cold *cold);
/* What is over @resident_bytes had been given back, and so was not cold. */
void wset_cold_limit(struct wset_cold *cold, uint64_t resident_bytes);

#endif /* WSET_LIB_RECORDING_SWEEP_H */
