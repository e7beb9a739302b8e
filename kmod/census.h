/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _WSET_CENSUS_H
#define _WSET_CENSUS_H

#include "hints.h"
#include "space.h"
#include "stream.h"

/* One look at what an address space has mapped, touched or not. */
struct wset_census {
	struct wset_stream *stream; /* if set, it gets the resident pages */
	struct wset_label label;
	bool forked; /* note the frames of all that the total has */
};

int wset_census_run(const struct wset_census *census, struct wset_hold *hold,
		    struct wset_space *space, const struct wset_hints *hints);

#endif /* _WSET_CENSUS_H */
