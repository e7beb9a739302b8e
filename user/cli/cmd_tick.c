// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>

#include "cli/errors.h"
#include "cli/options.h"
#include "cli/targets.h"

/* A tick cannot be taken back, so refusals are foreseen where they can be. */
static bool all_can_tick(const struct wset_target *targets, size_t count)
{
	bool good = true;

	for (size_t i = 0; i < count; i++) {
		bool exited = targets[i].state != WSET_STATE_RUNNING;

		if (!exited && targets[i].period_ns == WSET_PERIOD_MANUAL)
			continue;
		explain_tick(NULL, exited ? -ESRCH : -EINVAL, targets[i].pid);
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
			explain_tick(client, err, targets[i].pid);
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
	if (ticked == request->pid_count)
		return EXIT_SUCCESS;
	if (request->pid_count > 1)
		complain("%zu of the %zu PIDs were ticked", ticked,
			 request->pid_count);
	return EXIT_FAILURE;
}

const struct command tick_command = {
	.name = "tick",
	.synopsis = "PID...",
	.summary = "Close a window of targets that have a manual period",
	.details =
		"Returns when the samples are taken. If one of the PIDs has exited, or was not\n"
		"tracked with '--period manual', none is ticked.\n",
	.operands = OPERANDS_SOME_TARGETS,
	.run = tick,
};
