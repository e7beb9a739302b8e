/* SPDX-License-Identifier: GPL-2.0 */
/* A stretch of a recording, as a recording of its own. */
#ifndef WSET_LIB_RECORDING_NARROW_H
#define WSET_LIB_RECORDING_NARROW_H

#include "lib/recording/recording.h"

/*
 * Makes @part, with the windows that lie wholly in the stretch, and a total of
 * those. It shares all else with @whole, which needs its owners, and is freed later.
 * Returns 0,
 * -ENODATA if there is no such window, or -ENOMEM.
 */
int wset_recording_part(struct wset_recording **part,
			const struct wset_recording *whole, uint64_t from_ns,
			uint64_t to_ns);

#endif /* WSET_LIB_RECORDING_NARROW_H */
