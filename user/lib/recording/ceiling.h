/* SPDX-License-Identifier: GPL-2.0 */
/* Touches do not tell what has been given back since a census, but RSS does. */
#ifndef WSET_LIB_RECORDING_CEILING_H
#define WSET_LIB_RECORDING_CEILING_H

#include "lib/recording/recording.h"

#define WSET_NO_CEILING UINT64_MAX

/* The target's RSS at that time, in bytes; in doubt, the lower reading. */
uint64_t wset_ceiling_at(const struct wset_recording *recording,
			 uint64_t time_ns);
/* What no sum over its processes can exceed. */
uint64_t wset_ceiling_peak(const struct wset_recording *recording);

/*
 * By PID, the bytes of a process's RSS that no census has: wset's buffers and
 * code, a shadow, Valgrind. For g_hash_table_unref().
 */
GHashTable *wset_overheads_new(const struct wset_recording *recording);
uint64_t wset_overhead_of(GHashTable *overheads, pid_t pid);

/* Processes that left before this are not resident at the end of @window. */
uint64_t wset_leavers_until(const struct wset_recording *recording,
			    const struct wset_sample *window);

#endif /* WSET_LIB_RECORDING_CEILING_H */
