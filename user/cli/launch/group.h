/* SPDX-License-Identifier: GPL-2.0 */
/* Targets of several processes: a process tree, or a cgroup. */
#ifndef WSET_CLI_LAUNCH_GROUP_H
#define WSET_CLI_LAUNCH_GROUP_H

#include "cli/command.h"

/*
 * --children, --no-children and --cgroup, for commands that start tracking.
 * The outcome is WSET_OPT_CHILDREN or the cgroup, in request->track.
 */
extern const struct option_spec group_options[];
/* --cgroup, for commands that name a target which exists. */
extern const struct option_spec cgroup_options[];

/* The parser's last step. Complains and returns false on a contradiction. */
bool group_settle(struct request *request);

/*
 * Moves @child, which has not called exec yet, into the cgroup if @options has
 * one. Needs no module. Complains and returns false on failure.
 */
bool group_admit(const struct wset_track_options *options, pid_t child);

/*
 * Tracks @pid, its tree or the cgroup, as @options say; WSET_OPT_FROM_EXEC is
 * dropped for a cgroup. Complains and returns false on failure.
 */
bool group_track(struct wset_client *client, pid_t pid,
		 const struct wset_track_options *options, uint64_t *id);

/*
 * For when the command has exited: stops a group, whose other processes may run
 * on, and waits until the figures of any kind of target are final.
 */
void group_finish(struct wset_client *client, uint64_t id);

#endif /* WSET_CLI_LAUNCH_GROUP_H */
