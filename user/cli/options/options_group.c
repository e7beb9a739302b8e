// SPDX-License-Identifier: GPL-2.0
/* The options for targets of several processes: a process tree, or a cgroup. */
#include "cli/errors.h"
#include "cli/options/options.h"
#include "cli/options/targets.h"

static bool take_children(struct request *request,
			  const char *text G_GNUC_UNUSED)
{
	request->children = CHILDREN_FOLLOWED;
	return true;
}

static bool take_no_children(struct request *request,
			     const char *text G_GNUC_UNUSED)
{
	request->children = CHILDREN_IGNORED;
	return true;
}

const struct option_spec group_options[] = {
	{ "children", NULL,
	  "count all descendants too (the default for a command)",
	  .take = take_children },
	{ "no-children", NULL, "count one process only (the default for a PID)",
	  .take = take_no_children },
	{ "cgroup", "PATH",
	  "count this cgroup and those below; commands run in it",
	  .take = targets_add_cgroup },
	{},
};

const struct option_spec cgroup_options[] = {
	{ "cgroup", "PATH", "the target that is this cgroup",
	  .take = targets_add_cgroup },
	{},
};

static bool take_processes(struct request *request,
			   const char *text G_GNUC_UNUSED)
{
	request->processes = true;
	return true;
}

const struct option_spec members_options[] = {
	{ "processes", NULL, "add a row for each process of a group",
	  .take = take_processes },
	{},
};

bool group_options_settle(struct request *request)
{
	if (request->cgroup_count && !request->pid_count) {
		request->track.cgroup = request->cgroups[0];
		if (request->children != CHILDREN_IGNORED)
			return true;
		complain(
			"--cgroup counts every process in the cgroup, which contradicts --no-children; give only one");
		return false;
	}
	if (request->children == CHILDREN_FOLLOWED ||
	    (request->children == CHILDREN_DEFAULT && request->program))
		request->track.options |= WSET_OPT_CHILDREN;
	return true;
}
