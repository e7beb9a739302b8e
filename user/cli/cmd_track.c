// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>

#include "cli/command.h"
#include "cli/errors.h"
#include "cli/options.h"

static void roll_back(struct wset_client *client, const struct request *request,
		      const uint64_t *ids, size_t count)
{
	bool undone = true;

	for (size_t i = 0; i < count; i++) {
		int err = wset_client_untrack(client, WSET_BY_ID(ids[i]));

		if (err && err != -ENOENT) {
			explain(client, err, request->pids[i]);
			complain("PID %d is still tracked", request->pids[i]);
			undone = false;
		}
	}
	if (undone && request->pid_count > 1)
		complain(
			"nothing was changed: tracking began for none of the %zu PIDs",
			request->pid_count);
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

static int track(struct wset_client *client, const struct request *request)
{
	uint64_t *ids =
		or_out_of_memory(calloc(request->pid_count, sizeof(*ids)));
	int err = 0;

	for (size_t i = 0; !err && i < request->pid_count; i++) {
		pid_t pid = request->pids[i];

		err = wset_client_track(client, pid, &request->track, &ids[i]);
		if (err) {
			explain_track(client, err, pid);
			roll_back(client, request, ids, i);
		} else {
			mention_thread(client, ids[i], pid);
		}
	}
	free(ids);
	return err ? EXIT_FAILURE : EXIT_SUCCESS;
}

const struct command track_command = {
	.name = "track",
	.synopsis = "[OPTION...] PID...",
	.summary = "Start measuring running processes, and return at once",
	.details =
		"Either all of them are tracked, or none. Tracking covers every thread and\n"
		"follows exec; child processes are not followed.\n",
	.options = OPTION_TABLES(track_options),
	.operands = OPERANDS_SOME_TARGETS,
	.run = track,
};
