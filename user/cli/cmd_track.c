// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>

#include "cli/command.h"
#include "cli/errors.h"
#include "cli/launch/tracking.h"
#include "cli/options/options.h"
#include "cli/options/targets.h"

static void roll_back(struct wset_client *client, const struct request *request,
		      const uint64_t *ids, size_t count)
{
	bool undone = true;

	for (size_t i = 0; i < count; i++) {
		int err = wset_client_untrack(client, WSET_BY_ID(ids[i]));

		if (err && err != -ENOENT) {
			explain(client, err, 0);
			undone = false;
		}
	}
	if (!undone)
		complain("some of them are still tracked; see 'wsetctl list'");
	else if (targets_named(request) > 1)
		complain(
			"nothing was changed: tracking began for none of the %zu targets",
			targets_named(request));
}

/* Later commands know the target by its process's ID only. */
static void mention_thread(struct wset_client *client, uint64_t id, pid_t pid)
{
	struct wset_target target;

	if (!wset_client_target(client, WSET_BY_ID(id), &target) &&
	    target.pid != pid)
		complain(
			"%d is a thread, so its whole process is tracked, as PID %d",
			pid, target.pid);
}

/* The request's targets are numbered PIDs first, then cgroups. */
static bool track_one(struct wset_client *client, const struct request *request,
		      size_t number, uint64_t *id)
{
	struct wset_track_options options = request->track;

	if (number >= request->pid_count) {
		options.cgroup = request->cgroups[number - request->pid_count];
		return tracking_begin(client, 0, &options, id);
	}
	if (!tracking_begin(client, request->pids[number], &options, id))
		return false;
	mention_thread(client, *id, request->pids[number]);
	return true;
}

static int track(struct wset_client *client, const struct request *request)
{
	g_autofree uint64_t *ids = g_new(uint64_t, targets_named(request));

	for (size_t i = 0; i < targets_named(request); i++)
		if (!track_one(client, request, i, &ids[i])) {
			roll_back(client, request, ids, i);
			return EXIT_FAILURE;
		}
	return EXIT_SUCCESS;
}

const struct command track_command = {
	.name = "track",
	.synopsis = "[OPTION...] PID|CGROUP...",
	.summary = "Start measuring processes or cgroups, and return at once",
	.details =
		"Either all of them are tracked, or none. Tracking covers every thread and\n"
		"follows exec. An argument with a slash is a cgroup, as after --cgroup; so is a\n"
		"unit such as db.service, and 12 or more digits of a container's ID. In a group,\n"
		"a page that several processes use counts once.\n\n"
		"--split-huge changes the target's page tables, and copies 2 MiB to map a page\n"
		"huge again. A process named wset-rotator does that until the target ends.\n",
	.options =
		OPTION_TABLES(group_options, track_options, split_huge_options),
	.operands = OPERANDS_SOME_TARGETS,
	.run = track,
};
