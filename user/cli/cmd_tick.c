// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>

#include "cli/errors.h"
#include "cli/options/options.h"
#include "cli/options/targets.h"

/* A tick cannot be taken back, so refusals are foreseen where they can be. */
static bool all_can_tick(const struct wset_target *targets, size_t count)
{
	bool good = true;

	for (size_t i = 0; i < count; i++) {
		bool exited = targets[i].state != WSET_STATE_RUNNING;

		if (!exited && targets[i].period_ns == WSET_PERIOD_MANUAL)
			continue;
		explain_tick(NULL, exited ? -ESRCH : -EINVAL, &targets[i]);
		good = false;
	}
	return good;
}

static size_t tick_each(struct wset_client *client,
			const struct wset_target *targets, size_t count)
{
	size_t ticked = 0;

	for (size_t i = 0; i < count; i++) {
		int err = wset_client_tick(client, WSET_BY_ID(targets[i].id));

		if (err)
			explain_tick(client, err, &targets[i]);
		else
			ticked++;
	}
	return ticked;
}

static int tick(struct wset_client *client, const struct request *request)
{
	struct wset_target *targets;
	size_t count, ticked = 0;

	if (targets_resolve(client, request, &targets, &count)) {
		if (all_can_tick(targets, count))
			ticked = tick_each(client, targets, count);
		free(targets);
	}
	if (ticked == targets_named(request))
		return EXIT_SUCCESS;
	if (targets_named(request) > 1)
		complain("%zu of the %zu targets were ticked", ticked,
			 targets_named(request));
	return EXIT_FAILURE;
}

const struct command tick_command = {
	.name = "tick",
	.synopsis = "PID|CGROUP...",
	.summary = "Close a window of targets that have a manual period",
	.details =
		"Returns when the samples are taken. If one of the targets has exited, or was\n"
		"not tracked with '--period manual', none is ticked.\n",
	.options = OPTION_TABLES(cgroup_options),
	.operands = OPERANDS_SOME_TARGETS,
	.run = tick,
};
