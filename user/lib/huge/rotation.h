/* SPDX-License-Identifier: GPL-2.0 */
/*
 * User space's half of WSET_OPT_SPLIT_HUGE: it has the module split a sample of
 * huge pages, and maps them huge again.
 */
#ifndef WSET_LIB_HUGE_ROTATION_H
#define WSET_LIB_HUGE_ROTATION_H

#include "lib/netlink/client.h"
#include "lib/util.h"

/* How long to wait between two steps. */
#define WSET_ROTATION_STEP_NS (100 * NSEC_PER_MSEC)

/* Set the first two, and zero the rest. */
struct wset_rotation {
	struct wset_client *client;
	struct wset_selector target;
	struct wset_splits splits;
	unsigned int rests; /* steps to go until a failed collapse is retried */
	size_t abandoned; /* split pages that the module lists no more */
};

/* -ESRCH, -ENOENT and -ENODEV say that the target is over: end the rotation. */
int wset_rotation_step(struct wset_rotation *rotation);

/*
 * Stops the splitting for good, whoever else rotates, and maps huge again all
 * that is split. It works after the target has gone too, from the last step's
 * list. Returns how many huge pages are left mapped by small entries.
 */
size_t wset_rotation_end(struct wset_rotation *rotation);

#endif /* WSET_LIB_HUGE_ROTATION_H */
