// SPDX-License-Identifier: GPL-2.0
/* A row for each target, and the module's limits. */
#include <inttypes.h>

#include "cli/render/format.h"
#include "cli/render/text.h"
#include "lib/levels/cost.h"
#include "lib/util.h"

#define ROW "%7s %-7s %8s %4s %8s %6s %9s %7s "

static void print_target(FILE *out, const struct wset_target *target)
{
	double cost = wset_cost_percent(target, WSET_COST_ALL);

	fprintf(out, ROW,
		target->cgroup[0] ? "-" : format_label("%d", target->pid).text,
		format_state(target->state),
		target->period_ns == WSET_PERIOD_MANUAL ?
			"manual" :
			format_window(target, 0).text,
		format_label("%u", target->step).text,
		format_label("%" PRIu64, target->ticks).text,
		format_label("%" PRIu64, target->missed_ticks).text,
		format_bytes(target->rss_bytes).text,
		format_label("~%.2f%%", cost).text);
	print_escaped(out, target->cgroup[0] ? target->cgroup : target->comm);
	if (target->is_group)
		fprintf(out, " (%s, %s)", target->cgroup[0] ? "cgroup" : "tree",
			format_processes(target->state == WSET_STATE_RUNNING ?
						 target->running :
						 target->processes)
				.text);
	if (target->options & WSET_OPT_SPLIT_HUGE)
		fputs(" [split-huge]", out);
	if (wset_target_is_owned(target))
		fprintf(out, " [owned, ID %" PRIu64 "]", target->id);
	fputc('\n', out);
}

static void print_status(FILE *out, const struct wset_status *status)
{
	fprintf(out,
		"Running: %" PRIu64 " of %" PRIu64 ". Exited: %" PRIu64
		" of %" PRIu64 ". Module memory: %s of %s.\n",
		status->running, status->max_targets, status->exited,
		status->max_exited, format_bytes(status->memory_bytes).text,
		format_bytes(status->max_memory_bytes).text);
	if (status->running >= status->max_targets)
		fputs("Limit reached: max_targets. No more processes can be tracked.\n",
		      out);
	if (status->evicted)
		fprintf(out, "Limit reached: max_exited. %s evicted.\n",
			format_count(status->evicted, "exited target").text);
	if (status->limit_hits)
		fprintf(out,
			"Limit reached: max_memory_mb or max_target_mb. %s refused.\n",
			format_count(status->limit_hits, "allocation").text);
	if (status->running >= status->max_targets || status->evicted ||
	    status->limit_hits)
		fputs("Untrack targets, or raise the limit in /sys/module/wset/parameters.\n",
		      out);
}

void text_list(FILE *out, const struct wset_target *targets, size_t count,
	       const struct wset_status *status)
{
	bool any_sum = false, any_owned = false;

	fprintf(out, ROW "COMM\n", "PID", "STATE", "PERIOD", "STEP", "TICKS",
		"MISSED", "RSS", "COST");
	for (size_t i = 0; i < count; i++) {
		print_target(out, &targets[i]);
		any_sum |= targets[i].processes > 1;
		any_owned |= wset_target_is_owned(&targets[i]);
	}
	fputc('\n', out);
	if (any_sum)
		fputs("A group's RSS is a plain sum, which counts a page once for each process.\n",
		      out);
	if (any_owned)
		fputs("An owned target belongs to a 'run' or a 'record', and ends with it.\n",
		      out);
	print_status(out, status);
}
