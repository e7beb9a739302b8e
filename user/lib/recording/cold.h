/* SPDX-License-Identifier: GPL-2.0 */
/* Cold memory: resident at the end of a window, and not touched in it. */
#ifndef WSET_LIB_RECORDING_COLD_H
#define WSET_LIB_RECORDING_COLD_H

#include "lib/recording/recording.h"

/*
 * Among the @windows of one level that end with a census, the one with the
 * median cold bytes. If only the last does, and the program had given its memory
 * back by then, the others serve: what they touched is taken to stay resident.
 * Nothing is known if @windows is 0.
 */
struct wset_cold {
	size_t windows;
	uint64_t window_ns, resident_bytes, cold_bytes;
	uint64_t overhead_bytes; /* in RSS, but not the program's */
	/* No regular window would do, so this is the last one, cut by the end. */
	bool partial;
	/* Over this many processes; what they share counts once for each. */
	size_t processes;
	bool exact; /* from a census of one process, with exact pages */
};

void wset_cold_compute(struct wset_cold cold[WSET_LEVEL_TOTAL],
		       const struct wset_recording *recording);

#endif /* WSET_LIB_RECORDING_COLD_H */
