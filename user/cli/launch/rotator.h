/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The background process that rotates the split huge pages of a command's
 * targets. It lasts as long as they do, so that it can map those pages huge
 * again whatever has become of wsetctl. Those that return false have complained.
 */
#ifndef WSET_CLI_LAUNCH_ROTATOR_H
#define WSET_CLI_LAUNCH_ROTATOR_H

#include "lib/netlink/client.h"

/* Before any tracking, lest it be born into a tree. Only the first call acts. */
bool rotator_start(void);
bool rotator_add(uint64_t id);

/*
 * For any target, before it is stopped or untracked. Maps its pages huge again
 * if they were split, and says how many are not.
 */
void rotator_end(struct wset_client *client, uint64_t id);

#endif /* WSET_CLI_LAUNCH_ROTATOR_H */
