// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "cli/errors.h"
#include "cli/options/options.h"
#include "cli/options/targets.h"
#include "cli/render/json.h"
#include "cli/render/text.h"

static int list(struct wset_client *client, const struct request *request)
{
	struct wset_target *targets;
	struct wset_status status;
	size_t count;
	int err;

	if (!targets_resolve(client, request, &targets, &count))
		return EXIT_FAILURE;
	err = wset_client_status(client, &status);
	if (err)
		explain(client, err, 0);
	else if (request->json)
		json_print_list(stdout, targets, count, &status);
	else
		text_list(stdout, targets, count, &status);
	free(targets);
	return err ? EXIT_FAILURE : EXIT_SUCCESS;
}

const struct command list_command = {
	.name = "list",
	.synopsis = "[--json]",
	.summary = "List the targets, and the module's limits",
	.details =
		"COST is all that tracking takes, measured and estimated, in percent of one CPU.\n"
		"A target that has exited stays until it is untracked or evicted.\n",
	.options = OPTION_TABLES(json_options),
	.operands = OPERANDS_NONE,
	.run = list,
};
