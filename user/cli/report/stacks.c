// SPDX-License-Identifier: GPL-2.0
/* report --stacks: whose allocations are hot, and whose are dead weight. */
#include "cli/report/stacks.h"

#include <unistd.h>

#include "cli/errors.h"
#include "cli/json.h"
#include "cli/options.h"
#include "cli/parse.h"

static bool take_top(struct request *request G_GNUC_UNUSED, const char *text)
{
	table_request.top = UINT32_MAX;
	return parse_is_word(text, "all") ||
	       take_u32("top", text, 1, UINT32_MAX, &table_request.top);
}

static const struct option_spec options[] = {
	{ "stacks", NULL, "rank call stacks by bytes touched per window",
	  .flag = &table_request.stacks },
	{ "cold", NULL, "rank by bytes held but not touched instead",
	  .flag = &table_request.cold },
	{ "folded", NULL, "print only the stacks, as flame graphs take them",
	  .flag = &table_request.folded },
	{ "pprof", NULL, "print only the stacks, as a profile for pprof",
	  .flag = &table_request.pprof },
	{ "top", "N|all", "rows of text for --stacks and --maps (20)",
	  .take = take_top },
	{}
};

static enum section_mode mode(void)
{
	if (table_request.folded || table_request.pprof)
		return SECTION_ALONE;
	if (table_request.stacks || (table_request.cold && !table_request.maps))
		return SECTION_ADDED;
	return SECTION_OFF;
}

static bool has_data(const struct wset_recording *recording)
{
	return recording->block_stats[WSET_BLOCK_HEAP].blocks ||
	       recording->block_stats[WSET_BLOCK_FAULTS].blocks;
}

static void make(struct stacks *stacks)
{
	stacks->table = wset_table_of_stacks(&stacks->owners,
					     table_level(stacks->view));
	if (!stacks->table->windows->len)
		stacks->figure = WSET_USAGE(allocated);
	else if (table_request.cold)
		stacks->figure = WSET_USAGE(cold);
	else
		stacks->figure = WSET_USAGE(touched);
	wset_table_rank(stacks->table, stacks->figure);
}

static void release(struct stacks *stacks)
{
	g_clear_pointer(&stacks->table, wset_table_free);
	wset_owners_release(&stacks->owners);
}

/* Bytes allocated stand in only where nothing else can have been meant. */
static bool answers_the_request(const struct stacks *stacks)
{
	if (mode() == SECTION_OFF ||
	    (!stacks->view->recording->has_levels && !table_request.cold))
		return true;
	return table_has_windows(stacks->table, stacks->view);
}

static bool load(struct stacks *stacks, const struct view *view)
{
	*stacks = (struct stacks){ .view = view };
	if (!table_owners(&stacks->owners, view, true))
		return false;
	if (stacks->owners.heap.origin == WSET_HEAP_NONE) {
		complain("%s has no stacks. Record it again with --stacks.",
			 view->path);
	} else {
		make(stacks);
		if (answers_the_request(stacks))
			return true;
	}
	release(stacks);
	return false;
}

static bool format_is_usable(FILE *out, const struct view *view)
{
	if (table_request.folded + table_request.pprof + view->json > 1)
		complain(
			"--folded, --pprof and --json are different formats. Ask for one.");
	else if (table_request.pprof && isatty(fileno(out)))
		complain(
			"--pprof prints a binary profile. Redirect it: > profile.pb.gz");
	else
		return true;
	return false;
}

static bool text(FILE *out, const struct view *view)
{
	struct stacks stacks;

	if (!format_is_usable(out, view) || !load(&stacks, view))
		return false;
	if (mode() == SECTION_ALONE && !stacks.table->windows->len)
		complain(
			"%s was recorded without the module: these are bytes allocated, not touched.",
			view->path);
	if (table_request.folded)
		stacks_print_folded(out, &stacks);
	else if (table_request.pprof)
		stacks_print_pprof(out, &stacks);
	else
		stacks_print_text(out, &stacks);
	release(&stacks);
	return true;
}

static bool json(json_t *document, const struct view *view)
{
	struct stacks stacks;
	json_t *table;

	if (!load(&stacks, view))
		return false;
	table = json_of_table(stacks.table, true);
	json_put(table, "origin",
		 json_text(stacks.owners.heap.origin == WSET_HEAP_FAULTS ?
				   "faults" :
				   "allocations"));
	json_put(document, "stacks", table);
	release(&stacks);
	return true;
}

static void summary(GPtrArray *lines, const struct view *view)
{
	struct stacks stacks = { .view = view };

	if (!view->recording->has_levels || !has_data(view->recording))
		return;
	if (!wset_owners_load(&stacks.owners, view->recording, true)) {
		make(&stacks);
		stacks_summarize(lines, &stacks);
	}
	release(&stacks);
}

const struct section stacks_section = {
	.options = options,
	.mode = mode,
	.has_data = has_data,
	.text = text,
	.json = json,
	.summary = summary,
};
