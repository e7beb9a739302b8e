// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>

#include "cli/errors.h"
#include "cli/pids.h"

static int untrack(struct wset_client *client, const struct request *request)
{
	struct wset_target *targets;
	int status = EXIT_SUCCESS;
	size_t count;

	if (!pids_resolve(client, request, &targets, &count)) {
		if (request->pid_count > 1)
			complain("nothing was untracked");
		return EXIT_FAILURE;
	}
	for (size_t i = 0; i < count; i++) {
		int err =
			wset_client_untrack(client, WSET_BY_ID(targets[i].id));

		/* One that went meanwhile is as good as untracked. */
		if (err && err != -ENOENT) {
			explain(client, err, targets[i].pid);
			complain("PID %d was not untracked", targets[i].pid);
			status = EXIT_FAILURE;
		}
	}
	free(targets);
	return status;
}

const struct command untrack_command = {
	.name = "untrack",
	.synopsis = "PID... | --all",
	.summary = "Stop measuring processes, and forget their figures",
	.details = "If one of the PIDs is not tracked, nothing is changed.\n",
	.options = OPTIONS_ALL,
	.operands = OPERANDS_SOME_PIDS,
	.run = untrack,
};
