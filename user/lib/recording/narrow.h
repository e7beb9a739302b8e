/* SPDX-License-Identifier: GPL-2.0 */
/* Makes a recording tell of one stretch of its run. */
#ifndef WSET_LIB_RECORDING_NARROW_H
#define WSET_LIB_RECORDING_NARROW_H

#include "lib/recording/recording.h"

/*
 * Leaves @recording, which needs WSET_LOAD_OWNERS, with the windows that lie between
 * two times, and a total of those. -ENODATA: there is none, and nothing has changed.
 */
int wset_recording_narrow(struct wset_recording *recording, uint64_t from_ns,
			  uint64_t to_ns);

#endif /* WSET_LIB_RECORDING_NARROW_H */
