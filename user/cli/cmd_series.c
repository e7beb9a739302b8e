// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "cli/errors.h"
#include "cli/options/options.h"
#include "cli/options/targets.h"
#include "cli/render/format.h"
#include "cli/render/json.h"
#include "cli/render/text.h"

static int series(struct wset_client *client, const struct request *request)
{
	struct wset_target *target;
	struct wset_report report;
	size_t count;
	int err;

	if (!targets_resolve(client, request, &target, &count))
		return EXIT_FAILURE;
	err = wset_report_fetch(&report, client, target->id,
				1U << request->level);
	if (err)
		explain_target(client, err, target);
	else if (request->json)
		json_print_series(stdout, &report, request->level);
	else
		text_series(stdout, &report, request->level);
	if ((report.target.options & WSET_OPT_NO_SNAPSHOTS) &&
	    request->level != WSET_LEVEL_TOTAL)
		complain(
			"%s is tracked with --no-snapshots, so only '--level total' has samples",
			format_target(target).text);
	wset_report_free(&report);
	free(target);
	return err ? EXIT_FAILURE : EXIT_SUCCESS;
}

static const struct option_spec series_options[] = {
	{ "level", "K", "0 to 6, or 7 or 'total' (default 0)",
	  .take = take_level },
	{},
};

const struct command series_command = {
	.name = "series",
	.synopsis = "[--json] PID|CGROUP [--level K]",
	.summary = "List the samples of one level, oldest first",
	.details =
		"END is in seconds since tracking began. Before a figure, ~ marks an estimate,\n"
		"<= an upper bound, and >~ one that may be low. '1/16:900..1100' says that one\n"
		"page in 16 was watched, and gives the 95% interval of PAGES. Notes such as\n"
		"cache=, sum=, written= and used= are in pages too.\n",
	.options = OPTION_TABLES(series_options, cgroup_options, json_options),
	.operands = OPERANDS_ONE_TARGET,
	.run = series,
};
