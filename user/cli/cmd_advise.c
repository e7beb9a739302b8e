// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "cli/errors.h"
#include "cli/options/options.h"
#include "cli/options/targets.h"
#include "cli/render/json.h"
#include "cli/report/sizing.h"
#include "lib/cgroup/cgroup.h"
#include "lib/cgroup/collectors.h"
#include "lib/levels/live.h"
#include "lib/util.h"

/* The longest window; but until two have closed, the open one is too much of the run. */
static unsigned int default_level(const struct wset_report *report)
{
	unsigned int longest = WSET_LEVEL_TOTAL - 1;

	return report->series[longest].level.taken < 2 ? WSET_LEVEL_TOTAL :
							 longest;
}

static bool find_series(struct sizing *sizing, const struct wset_report *report,
			const struct request *request)
{
	const struct wset_target *target = &report->target;

	sizing->level = request->has_level ? request->level :
					     default_level(report);
	if (!target->ticks || !report->series[sizing->level].level.has_last) {
		complain(
			"cannot advise: %s has no sample at level %u yet; ask again later%s",
			format_target(target).text, sizing->level,
			request->has_level ? ", or leave --level out" : "");
		return false;
	}
	/* A guest's memory would all seem cold, and be sent to swap. */
	if (!(target->unseen & WSET_UNSEEN_GUEST))
		sizing->evidence.series = &report->series[sizing->level];
	return true;
}

static bool read_cgroup(struct wset_evidence *evidence,
			struct wset_client *client,
			const struct wset_target *target)
{
	g_autoptr(GArray) pids = wset_live_pids(client, target);
	g_autofree char *directory = wset_cgroup_file(target->cgroup, NULL);

	if (target->state != WSET_STATE_RUNNING || !pids->len) {
		complain(
			"cannot advise: no process of %s is being tracked here, so what it holds says nothing; ask while the service runs",
			format_target(target).text);
		return false;
	}
	if (!directory ||
	    !wset_charges_read(&evidence->charges, directory, pids)) {
		complain(
			"cannot advise: %s has no memory controller; write +memory to its parent's cgroup.subtree_control",
			format_target(target).text);
		return false;
	}
	evidence->collector = wset_find_running_collector(pids);
	return true;
}

static bool advise_from(struct wset_client *client,
			const struct wset_report *report,
			const struct request *request)
{
	const struct wset_target *target = &report->target;
	struct sizing sizing = {
		.target = target,
		.run_ns = wset_excess(target->end_ns, target->start_ns),
	};
	json_t *document;

	if (!find_series(&sizing, report, request) ||
	    !read_cgroup(&sizing.evidence, client, target))
		return false;
	wset_advise(&sizing.advice, &sizing.evidence);
	if (!request->json) {
		advice_print(stdout, &sizing);
		return true;
	}
	document = json_document_new();
	json_put(document, "cgroup", json_text(target->cgroup));
	json_put(document, "advice", advice_object(&sizing));
	json_document_print(stdout, document);
	return true;
}

static int advise(struct wset_client *client, const struct request *request)
{
	struct wset_target *target;
	struct wset_report report;
	bool advised = false;
	size_t count;
	int err;

	if (!targets_resolve(client, request, &target, &count))
		return EXIT_FAILURE;
	err = wset_report_fetch(&report, client, target->id, WSET_ALL_LEVELS);
	if (err)
		explain_target(client, err, target);
	else
		advised = advise_from(client, &report, request);
	wset_report_free(&report);
	free(target);
	return advised ? EXIT_SUCCESS : EXIT_FAILURE;
}

static bool check(const struct request *request)
{
	if (!request->pid_count)
		return advice_check_format(request);
	complain(
		"limits are set on a cgroup, not on a PID; give the one in /proc/%d/cgroup",
		request->pids[0]);
	return false;
}

static const struct option_spec advise_options[] = {
	{ "level", "K", "go by this window: 0 to 6, or 7 or 'total'",
	  .take = take_level },
	{},
};

const struct command advise_command = {
	.name = "advise",
	.synopsis = "[OPTION...] CGROUP",
	.summary = "Recommend memory limits for a cgroup that is being tracked",
	.details =
		"The limits hold the most that the longest window has used, and what the cgroup\n"
		"has now that cannot be reclaimed. Track it through its heaviest load first. For\n"
		"what a smaller limit would cost, use 'record' and 'report --curve'.\n",
	.options = OPTION_TABLES(advise_options, advice_format_options,
				 cgroup_options, json_options),
	.operands = OPERANDS_ONE_TARGET,
	.check = check,
	.run = advise,
};
