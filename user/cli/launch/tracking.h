/* SPDX-License-Identifier: GPL-2.0 */
/* Beginning and ending the tracking of a process, a tree or a cgroup. */
#ifndef WSET_CLI_LAUNCH_TRACKING_H
#define WSET_CLI_LAUNCH_TRACKING_H

#include "lib/netlink/client.h"

/*
 * Moves @child, which has not called exec yet, into the cgroup if @options has
 * one. Needs no module. Complains and returns false on failure.
 */
bool tracking_admit(const struct wset_track_options *options, pid_t child);

/*
 * Tracks @pid, its tree or the cgroup, as @options say; WSET_OPT_FROM_EXEC is
 * dropped for a cgroup. With WSET_OPT_SPLIT_HUGE, the rotator takes it on.
 * Complains and returns false on failure.
 */
bool tracking_begin(struct wset_client *client, pid_t pid,
		    const struct wset_track_options *options, uint64_t *id);

/* Ends it as an exit would, and leaves no huge page split. */
void tracking_stop(struct wset_client *client, uint64_t id);

/*
 * For when the command has exited: stops a group, whose other processes may run
 * on, and waits until the figures of any kind of target are final.
 */
void tracking_finish(struct wset_client *client, uint64_t id);

#endif /* WSET_CLI_LAUNCH_TRACKING_H */
