/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_COMMIT_H
#define _WSET_COMMIT_H

#include "hints.h"
#include "space.h"

/* How a space's fresh bits become levels. The target's lock guards it. */
struct wset_commit {
	struct wset_hints hints;
	bool hinted_only; /* as if the hints were complete, header or not */
	u64 number; /* of the last commit */
	u64 lines[WSET_WORD_PAGES]; /* scratch, too large for the stack */
};

void wset_commit_run(struct wset_commit *commit, struct wset_space *space,
		     struct wset_hold *hold);

#endif /* _WSET_COMMIT_H */
