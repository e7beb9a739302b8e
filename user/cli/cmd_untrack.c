// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>

#include "cli/errors.h"
#include "cli/launch/rotator.h"
#include "cli/options/options.h"
#include "cli/options/targets.h"
#include "cli/render/format.h"

static int untrack(struct wset_client *client, const struct request *request)
{
	struct wset_target *targets;
	int status = EXIT_SUCCESS;
	size_t count;

	if (!targets_resolve(client, request, &targets, &count)) {
		if (targets_named(request) > 1)
			complain("nothing was untracked");
		return EXIT_FAILURE;
	}
	for (size_t i = 0; i < count; i++) {
		int err;

		rotator_end(client, targets[i].id);
		err = wset_client_untrack(client, WSET_BY_ID(targets[i].id));
		/* One that went meanwhile is as good as untracked. */
		if (err && err != -ENOENT) {
			explain_target(client, err, &targets[i]);
			complain("%s was not untracked",
				 format_target(&targets[i]).text);
			status = EXIT_FAILURE;
		}
	}
	free(targets);
	return status;
}

static bool take_all(struct request *request, const char *text G_GNUC_UNUSED)
{
	request->all = true;
	return true;
}

static const struct option_spec untrack_options[] = {
	{ "all", NULL, "every target", .take = take_all },
	{},
};

const struct command untrack_command = {
	.name = "untrack",
	.synopsis = "PID|CGROUP... | --all",
	.summary = "Stop measuring processes, and forget their figures",
	.details =
		"If one of them is not tracked, nothing is changed. What --split-huge has split\n"
		"is mapped huge again first.\n",
	.options = OPTION_TABLES(untrack_options, cgroup_options),
	.operands = OPERANDS_SOME_TARGETS,
	.run = untrack,
};
