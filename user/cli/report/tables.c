// SPDX-License-Identifier: GPL-2.0
#include "cli/report/tables.h"

#include <string.h>

#include "cli/errors.h"
#include "cli/render/engine_notes.h"

struct table_request table_request = { .top = 20 };

void table_complain_of_owners(const struct view *view)
{
	complain(
		"%s is corrupt: its symbols or stacks are malformed. Copy or record it again.",
		view->path);
}

bool table_owners(struct wset_owners *owners, const struct view *view,
		  bool stacks)
{
	if (!wset_owners_load(owners, view->recording, stacks))
		return true;
	wset_owners_release(owners);
	table_complain_of_owners(view);
	return false;
}

unsigned int table_level(const struct view *view)
{
	if (view->has_level)
		return view->level;
	if (view->is_steady &&
	    wset_level_has_owners(view->recording, view->answer.level))
		return view->answer.level;
	return wset_default_level(view->recording);
}

bool table_has_windows(const struct wset_table *table, const struct view *view)
{
	unsigned int usable = wset_default_level(view->recording);

	if (table->windows->len)
		return true;
	if (!view->recording->has_levels)
		complain(
			"%s was recorded without the module, so it does not say what was touched. Load wset.ko, and record again as root.",
			view->path);
	else if (view->recording->report.target.engine == WSET_ENGINE_PROC)
		complain("%s " PROC_HAS_NO_ADDRESSES ".", view->path);
	else if (table->sampled && usable != table->level)
		complain(
			"level %u of %s was sampled to fit the budget, and only exact levels are attributed. Use --level %u, or record with --exact.",
			table->level, view->path, usable);
	else if (table->sampled)
		complain(
			"%s was sampled to fit the budget, and only exact levels are attributed. Record with --exact.",
			view->path);
	else if (table->thinned)
		complain(
			"%s was recorded with --thin, which left out the pages that level %u needs. Try another --level, or record with a lower --thin.",
			view->path, table->level);
	else
		complain(
			"%s has no window of level %u with its touched ranges. Try a lower --level, or record for longer, with snapshots.",
			view->path, table->level);
	return false;
}

const char *table_mark(const struct wset_table *table,
		       const struct wset_usage *usage, size_t figure,
		       bool from_census)
{
	bool may_be_low = table->flags & WSET_SAMPLE_MAY_BE_LOW;
	bool widened = table->flags & WSET_SAMPLE_WIDENED;
	bool cold = figure == WSET_USAGE(cold);

	if (figure == WSET_USAGE(allocated) || figure == WSET_USAGE(peak))
		return "";
	if (widened && !may_be_low && (cold || !from_census))
		return "~";
	if (figure == WSET_USAGE(touched) || figure == WSET_USAGE(median))
		return format_mark(usage->huge ? WSET_KIND_BOUND :
						 WSET_KIND_EXACT,
				   table->flags);
	if (figure == WSET_USAGE(lines))
		return format_mark(WSET_KIND_BOUND, table->flags);
	if (cold && may_be_low)
		return "~";
	if (from_census && table->resident_summed)
		return table->resident_stale || (cold && usage->huge) ? "~" :
									"<=";
	if (from_census && table->resident_stale)
		return "~";
	return cold && usage->huge ? ">=" : "";
}

struct label table_cell(const struct wset_table *table,
			const struct wset_usage *usage, size_t figure,
			bool from_census)
{
	bool needs_census = figure == WSET_USAGE(resident) ||
			    figure == WSET_USAGE(held) ||
			    figure == WSET_USAGE(cold);

	if (from_census && needs_census && !table->has_resident)
		return format_label("-");
	return format_label(
		"%s%s", table_mark(table, usage, figure, from_census),
		format_bytes(G_STRUCT_MEMBER(uint64_t, usage, figure)).text);
}

struct label table_share(uint64_t part, uint64_t whole)
{
	if (!whole)
		return format_label("-");
	return format_label("%.1f%%", 100.0 * (double)part / (double)whole);
}

struct label table_period(const struct wset_table *table,
			  const struct view *view)
{
	if (table->level == WSET_LEVEL_TOTAL)
		return format_label("in the whole recording");
	return format_label("per window of %s",
			    format_window(&view->recording->report.target,
					  table->level)
				    .text);
}

struct label table_scope(const struct wset_table *table,
			 const struct view *view)
{
	if (table->level == WSET_LEVEL_TOTAL)
		return format_label("%s (level %u)",
				    table_period(table, view).text,
				    table->level);
	return format_label("%s (level %u, mean of %u%s)",
			    table_period(table, view).text, table->level,
			    table->windows->len, view->part ? " steady" : "");
}

struct wset_usage table_sum(const struct wset_table *table, size_t first)
{
	struct wset_usage sum = { 0 };

	for (size_t i = first; i < table->rows->len; i++) {
		const struct wset_row *row = table->rows->pdata[i];

		sum.touched += row->usage.touched;
		sum.huge += row->usage.huge;
		sum.lines += row->usage.lines;
		sum.resident += row->usage.resident;
		sum.resident_cold += row->usage.resident_cold;
		sum.held += row->usage.held;
		sum.cold += row->usage.cold;
		sum.allocated += row->usage.allocated;
		sum.allocations += row->usage.allocations;
	}
	return sum;
}

void table_print_omissions(FILE *out, const struct wset_table *table)
{
	if (table->sampled)
		fprintf(out,
			"Left out, as sampled to fit the budget: %s of level %u.\n",
			format_count(table->sampled, "window").text,
			table->level);
	if (table->thinned)
		fprintf(out, "Left out at random, by --thin: %s of level %u.\n",
			format_count(table->thinned, "window").text,
			table->level);
	if (table->irregular)
		fprintf(out,
			"Level %u has no window of its full length; these are partial or stretched.\n",
			table->level);
	else if (table->left_irregular > 1)
		fprintf(out,
			"Left out, as partial or stretched: %zu windows of level %u.\n",
			table->left_irregular, table->level);
}

void table_print_notes(FILE *out, const struct wset_table *table)
{
	table_print_omissions(out, table);
	if (table_sum(table, 0).huge)
		fputs("<= touched: a huge page has one accessed bit, so all of it counts.\n",
		      out);
	if (table->flags & WSET_SAMPLE_MAY_BE_LOW)
		fputs(">~ touched: some accesses were missed or lost, so it may be more.\n",
		      out);
	else if (table->flags & WSET_SAMPLE_WIDENED)
		fputs("~ touched: reclaim or another monitor took accessed bits, so it may be more.\n",
		      out);
}

static bool differs_from_answer(const struct wset_table *table,
				const struct wset_answer *answer)
{
	const struct wset_typical *cold = &answer->medians[WSET_QUANTITY_COLD];

	return cold->windows && table->level == answer->level &&
	       strcmp(format_units(cold->figure.value, WSET_UNIT_PAGES).text,
		      format_bytes(table_sum(table, 0).resident_cold).text) !=
		       0;
}

void table_print_residence(FILE *out, const struct wset_table *table,
			   const struct view *view)
{
	if (!table->has_resident)
		return;
	if (view->is_steady && differs_from_answer(table, &view->answer))
		fputs("The rows are means, and need not add up to the median at the top.\n",
		      out);
	if (table->resident_stale)
		fputs("~ resident, cold: from counts of resident pages, the touches between them, and RSS.\n",
		      out);
	if (table->resident_summed)
		fputs("Resident and cold pages count once in each process that maps them.\n",
		      out);
}
