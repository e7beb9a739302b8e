// SPDX-License-Identifier: GPL-2.0
#include "cli/render/engine_notes.h"

#include "channel/channel.h"
#include "cli/render/format.h"

const char *engine_notes_why_low(const struct wset_report *report)
{
	if (report->target.engine == WSET_ENGINE_PROC)
		return "May be low: a process could not be read, as when it is another user's, or exited after its last reading.";
	if (wset_report_total(report)->pages.value)
		return "May be low: a process did not share its hints. It must keep " CHANNEL_VARIABLE
		       " in its environment, and wsetctl may need a higher ulimit -n.";
	return "Nothing was measured: no process shared its hints. That takes --lines, or a program built with this version's plugin; and /proc, its environment, and no ulimit -f.";
}

static void print_intervals(FILE *out, const struct wset_report *report)
{
	bool any = false;

	for (unsigned int k = 0; k < WSET_LEVEL_TOTAL; k++) {
		const struct wset_level *level = &report->series[k].level;
		const struct wset_figure *last = &level->last.pages;

		if (!level->has_last || last->high == WSET_UNBOUNDED)
			continue;
		fprintf(out, "%s level %u: %s to %s",
			any ? ";" : "Interval of the last sample at", k,
			format_units(last->low, WSET_UNIT_PAGES).text,
			format_units(last->high, WSET_UNIT_PAGES).text);
		any = true;
	}
	if (any)
		fputs(".\n", out);
}

static void note_proc(FILE *out, const struct wset_report *report, bool all)
{
	if (all)
		print_intervals(out, report);
	if (report->target.unseen & WSET_UNSEEN_IN_TLB)
		fputs("Pages that stay in a TLB go unseen, and the hottest do. The intervals allow for that; in a dynamically linked command that wsetctl starts, it flushes them.\n",
		      out);
	fputs("Windows have gaps between them, and the total is bounded from page faults and RSS.\n",
	      out);
}

static const char *what_the_module_adds(const struct wset_target *target)
{
	if (target->engine == WSET_ENGINE_PROC)
		return "every window, exact figures, addresses and the page cache";
	return target->producer == WSET_PRODUCER_VALGRIND ?
		       "the page cache, and pages at the program's own speed" :
		       "those pages, the pages of code, and the page cache";
}

void engine_notes_print(FILE *out, const struct wset_report *report, bool all)
{
	const struct wset_target *target = &report->target;

	if (target->engine == WSET_ENGINE_MODULE)
		return;
	if (target->engine == WSET_ENGINE_PROC)
		note_proc(out, report, all);
	else if (target->producer != WSET_PRODUCER_VALGRIND)
		fputs("Not seen: what only code without hints touches, such as the C library. --lines sees that too.\n",
		      out);
	if (all)
		fprintf(out, "The module would add %s.\n",
			what_the_module_adds(target));
}
