/* SPDX-License-Identifier: GPL-2.0 */
/* What the tests of overlapping targets share. */
#ifndef GROUPS_OVERLAP_H
#define GROUPS_OVERLAP_H

#include "groups.h"

#define SIZE (8 * MIB)
#define PAGES (SIZE / PAGE)

/* Only an owned target can have the PID of another. The test is its owner. */
#define track_owned(pid, more_options, ...)                           \
	track_manual(pid, .options = WSET_OPT_OWNED | (more_options), \
		     __VA_ARGS__)

static inline void await_windows(uint64_t id, uint64_t count)
{
	uint64_t taken = level_of(id, 0).taken;

	WAIT_UNTIL(level_of(id, 0).taken >= taken + count);
}

#endif /* GROUPS_OVERLAP_H */
