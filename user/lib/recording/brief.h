/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A brief member comes and goes between two rounds of censuses. It has left by
 * the end of every window that cold memory is measured in, so only the tables of
 * owners need its ranges.
 */
#ifndef WSET_LIB_RECORDING_BRIEF_H
#define WSET_LIB_RECORDING_BRIEF_H

#include "lib/recording/ranges.h"

/* Moves the brief ones of recording->leavers to its end, and counts them out. */
size_t wset_brief_split(struct wset_recording *recording);
/* Whether @run is of one of the @count that follow the other leavers. */
bool wset_brief_owns(const struct wset_recording *recording, size_t count,
		     const struct wset_run *run);

#endif /* WSET_LIB_RECORDING_BRIEF_H */
