/* SPDX-License-Identifier: GPL-2.0 */
/* From the PIDs and cgroups on a command line to the targets that they name. */
#ifndef WSET_CLI_OPTIONS_TARGETS_H
#define WSET_CLI_OPTIONS_TARGETS_H

#include "cli/command.h"

/*
 * Adds @words, which end with NULL, to @request. One with a slash is a cgroup,
 * and so is a unit or a container's ID, which gets no slash if none has that name.
 * Another may hold a list of PIDs, as pgrep and pidof print them. Both complain
 * and return false on bad input.
 */
bool targets_parse(struct request *request, const char *const *words);
bool targets_add_cgroup(struct request *request, const char *text);

static inline size_t targets_named(const struct request *request)
{
	return request->pid_count + request->cgroup_count;
}

/*
 * The targets that @request names, or all if it names none. If any is missing,
 * complains of each and returns false; else the caller frees *@targets.
 */
bool targets_resolve(struct wset_client *client, const struct request *request,
		     struct wset_target **targets, size_t *count);

#endif /* WSET_CLI_OPTIONS_TARGETS_H */
