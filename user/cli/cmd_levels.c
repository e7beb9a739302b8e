// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "cli/errors.h"
#include "cli/options/options.h"
#include "cli/options/targets.h"
#include "cli/render/answer.h"
#include "cli/render/json.h"
#include "cli/render/members.h"
#include "cli/render/text.h"
#include "lib/levels/idle_ages.h"

/* Reports are rendered one by one, since each can hold 10 MiB of samples. */
struct rendering {
	json_t *array; /* NULL for text */
	bool processes, verbose, any, any_without_hints;
};

static void print_report(const struct wset_report *report, bool verbose)
{
	g_autofree char *operand =
		answer_quote(format_operand(&report->target).text);
	const struct wset_target *target = &report->target;
	const char *purpose = "whose it is";
	char *next;

	if (target->state != WSET_STATE_RUNNING) {
		next = g_strdup_printf("wsetctl series %s", operand);
		purpose = "window by window";
	} else if (target->cgroup[0]) {
		next = g_strdup_printf("wsetctl advise %s", operand);
		purpose = "which limits to set";
	} else {
		next = g_strdup_printf(
			"wsetctl record --stacks --duration 1min -o run.wset -p %s",
			operand);
	}
	text_report(stdout, report, 0, next, purpose, verbose);
}

static int render(struct rendering *rendering, struct wset_client *client,
		  const struct wset_report *report)
{
	if (rendering->array) {
		json_t *object = json_of_answered(report, false);

		json_push(rendering->array, object);
		return rendering->processes ?
			       members_put(object, client, &report->target) :
			       0;
	}
	if (rendering->any)
		putchar('\n');
	if (wset_target_is_owned(&report->target))
		printf("Owned by a 'run' or a 'record', as ID %" PRIu64 ":\n",
		       report->target.id);
	print_report(report, rendering->verbose);
	rendering->any = true;
	rendering->any_without_hints |= !wset_report_has_hints(report);
	return rendering->processes ?
		       members_print(stdout, client, &report->target) :
		       0;
}

static int levels(struct wset_client *client, const struct request *request)
{
	struct rendering rendering = { .processes = request->processes,
				       .verbose = request->verbose };
	struct wset_target *targets;
	int status = EXIT_SUCCESS;
	size_t count;

	if (!targets_resolve(client, request, &targets, &count))
		return EXIT_FAILURE;
	if (request->json)
		rendering.array = or_out_of_memory(json_array());
	for (size_t i = 0; i < count; i++) {
		struct wset_report report;
		int err = wset_report_fetch(&report, client, targets[i].id,
					    WSET_ALL_LEVELS);

		if (!err)
			err = wset_idle_ages_fetch(&report.idle, client,
						   targets[i].id);
		if (!err)
			err = render(&rendering, client, &report);
		wset_report_free(&report);
		if (err && (err != -ENOENT || targets_named(request))) {
			explain_target(client, err, &targets[i]);
			status = EXIT_FAILURE;
		}
	}
	if (request->json)
		json_print_reports(stdout, rendering.array);
	else if (rendering.verbose && rendering.any_without_hints)
		text_hints_advice(stdout);
	else if (!count)
		puts("Nothing is tracked. Start with 'wsetctl track PID'.");
	free(targets);
	return status;
}

const struct command levels_command = {
	.name = "levels",
	.synopsis = "[OPTION...] [PID|CGROUP...]",
	.summary = "Show the working set at each window length, and in total",
	.details =
		"With none named, shows all targets. Before a figure, ~ marks an estimate, <= an\n"
		"upper bound, and >~ one that may be low. * marks a partial or stretched window;\n"
		"those stay out of the median and p95.\n\n"
		"CACHE is the page cache that was used through read() and its kin, and is not\n"
		"among the touched pages. It takes Linux 6.12 or later.\n",
	.options = OPTION_TABLES(members_options, cgroup_options,
				 verbose_options, json_options),
	.operands = OPERANDS_ANY_TARGETS,
	.run = levels,
};
