// SPDX-License-Identifier: GPL-2.0
#include "cli/report/whose.h"

#include <string.h>

#include "cli/render/answer.h"
#include "cli/report/stacks.h"
#include "lib/symbols/languages.h"

#define MAX_OWNERS 3
/* Of what is resident. */
#define MIN_PERCENT 5

static void append_owner(GString *line, const struct wset_row *row)
{
	const struct wset_frame *site;

	if (!row->depth) {
		g_string_append(line, wset_row_short_name(row));
		return;
	}
	site = row->frames[wset_row_site(row)];
	wset_frame_append_name(line, site);
	if (site->line)
		g_string_append_printf(line, " (%s:%u)",
				       wset_base_name(site->file), site->line);
}

/* By the windows' own figures, which have a shared page once. 0 if they lack it. */
static uint64_t mean_cold(const struct wset_table *table)
{
	uint64_t pages = 0, count = 0;

	for (unsigned int i = 0; i < table->windows->len; i++) {
		const struct wset_sample *window = table->windows->pdata[i];

		pages += wset_sample_part(window, WSET_PART_COLD).value;
		count += window->has_live;
	}
	return count ? pages * WSET_PAGE_SIZE / count : 0;
}

/* Why the rows can be far from the answer's "Cold". */
static void append_caveats(GString *line, const struct wset_table *table,
			   const struct view *view)
{
	uint64_t typical =
		view->answer.medians[WSET_QUANTITY_COLD].figure.value *
		WSET_PAGE_SIZE;
	uint64_t mean = mean_cold(table) ?: typical;

	if (!mean)
		return;
	if (table->level == view->answer.level &&
	    (answer_clearly_exceeds(mean, typical) ||
	     answer_clearly_exceeds(typical, mean)))
		g_string_append_printf(
			line, ". Those are means, and some windows have %s",
			mean > typical ? "more" : "less");
	if (table->resident_summed &&
	    answer_clearly_exceeds(table_sum(table, 0).resident_cold, mean))
		g_string_append(
			line,
			". Here a shared page counts in each process that maps it");
}

static bool follows_cold(const GPtrArray *lines)
{
	return lines->len &&
	       g_str_has_prefix(lines->pdata[lines->len - 1], "Cold:");
}

static void describe(GPtrArray *lines, const struct wset_table *table,
		     const struct view *view)
{
	g_autoptr(GPtrArray) rows = g_ptr_array_copy(table->rows, NULL, NULL);
	g_autoptr(GString) line = g_string_new(NULL);
	struct wset_table ranked = { .rows = rows };
	uint64_t least = table_sum(table, 0).resident / 100 * MIN_PERCENT;

	if (!table->has_resident)
		return;
	wset_table_rank(&ranked, WSET_USAGE(resident_cold));
	for (unsigned int i = 0; i < MIN(rows->len, MAX_OWNERS); i++) {
		const struct wset_row *row = rows->pdata[i];

		if (row->usage.resident_cold <= least)
			break;
		g_string_append_printf(
			line, "%s%s %s ", i ? "; " : "Whose: about ",
			format_bytes(row->usage.resident_cold).text,
			row->depth ? "from" : "in");
		append_owner(line, row);
	}
	if (!line->len)
		return;
	if (table->level != view->answer.level)
		g_string_append_printf(line, ", %s",
				       table_period(table, view).text);
	if (follows_cold(lines))
		append_caveats(line, table, view);
	else
		g_string_append(line,
				". That is cold: resident, but not touched");
	g_ptr_array_add(lines, g_strconcat(line->str, ".", NULL));
}

static void describe_mappings(GPtrArray *lines, const struct view *view)
{
	struct wset_owners owners;

	if (!wset_owners_load(&owners, view->recording, false)) {
		struct wset_table *table =
			wset_table_of_mappings(&owners, table_level(view));

		describe(lines, table, view);
		wset_table_free(table);
	}
	wset_owners_release(&owners);
}

void whose_describe(GPtrArray *lines, const struct view *view)
{
	const struct wset_recording *recording = view->recording;
	struct stacks *stacks;

	if (!wset_recording_has_addresses(recording) || !recording->has_owners)
		return;
	if (!stacks_section.has_data(recording)) {
		describe_mappings(lines, view);
		return;
	}
	stacks = stacks_new(view);
	if (!stacks)
		return;
	describe(lines, stacks->table, view);
	stacks_keep(stacks);
}
