// SPDX-License-Identifier: GPL-2.0
/* report --stacks: whose allocations are hot, and whose are dead weight. */
#include "cli/report/stacks.h"

#include <unistd.h>

#include "cli/errors.h"
#include "cli/options/options.h"
#include "cli/options/parse.h"
#include "cli/render/json.h"

#define KEPT_KEY "stacks"

static uint32_t callers = 8;

static bool take_frames(struct request *request G_GNUC_UNUSED, const char *text)
{
	callers = STACKS_ALL_FRAMES;
	return parse_is_word(text, "all") ||
	       take_u32("frames", text, 1, STACKS_ALL_FRAMES - 1, &callers);
}

static bool take_top(struct request *request G_GNUC_UNUSED, const char *text)
{
	table_request.top = UINT32_MAX;
	return parse_is_word(text, "all") ||
	       take_u32("top", text, 1, UINT32_MAX, &table_request.top);
}

static const struct option_spec options[] = {
	{ "stacks", NULL, "rank call stacks by bytes touched per window",
	  .flag = &table_request.stacks },
	{ "cold", NULL, "rank by bytes resident but not touched instead",
	  .flag = &table_request.cold },
	{ "folded", NULL, "print only the stacks, as flame graphs take them",
	  .flag = &table_request.folded },
	{ "pprof", NULL, "print only the stacks, as a profile for pprof",
	  .flag = &table_request.pprof },
	{ "top", "N|all", "rows of text for --stacks, --maps and --files (20)",
	  .take = take_top },
	{ "frames", "N|all",
	  "frames of text for each stack (8); all folds none",
	  .take = take_frames },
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

static void stacks_free(void *data)
{
	struct stacks *stacks = data;

	wset_table_free(stacks->table);
	wset_owners_release(&stacks->owners);
	g_free(stacks);
}

struct stacks *stacks_new(const struct view *view)
{
	struct stacks *stacks = g_new(struct stacks, 1);

	if (wset_owners_load(&stacks->owners, view->recording, true)) {
		wset_owners_release(&stacks->owners);
		g_free(stacks);
		return NULL;
	}
	stacks->view = view;
	stacks->callers = callers;
	stacks->table =
		wset_table_of_stacks(&stacks->owners, table_level(view));
	if (!stacks->table->windows->len)
		stacks->figure = WSET_USAGE(allocated);
	else if (table_request.cold && stacks->table->has_resident)
		stacks->figure = WSET_USAGE(resident_cold);
	else if (table_request.cold)
		stacks->figure = WSET_USAGE(cold);
	else
		stacks->figure = WSET_USAGE(touched);
	wset_table_rank(stacks->table, stacks->figure);
	return stacks;
}

void stacks_keep(struct stacks *stacks)
{
	GData **kept = stacks->view->kept;

	if (kept)
		g_datalist_set_data_full(kept, KEPT_KEY, stacks, stacks_free);
	else
		stacks_free(stacks);
}

/* The answer has usually made this very table. */
static struct stacks *take_kept(const struct view *view)
{
	struct stacks *stacks =
		view->kept ? g_datalist_get_data(view->kept, KEPT_KEY) : NULL;

	if (!stacks || stacks->owners.recording != view->recording ||
	    stacks->table->level != table_level(view))
		return NULL;
	stacks->view = view;
	return g_datalist_remove_no_notify(view->kept, KEPT_KEY);
}

/* Bytes allocated stand in only where nothing else can have been meant. */
static bool answers_the_request(const struct stacks *stacks)
{
	if (mode() == SECTION_OFF ||
	    (!wset_recording_has_addresses(stacks->view->recording) &&
	     !table_request.cold))
		return true;
	return table_has_windows(stacks->table, stacks->view);
}

/* Complains and returns NULL on failure. */
static struct stacks *load(const struct view *view)
{
	struct stacks *stacks;

	if (!has_data(view->recording)) {
		complain("%s has no stacks. Record it again with --stacks.",
			 view->path);
		return NULL;
	}
	stacks = take_kept(view) ?: stacks_new(view);
	if (!stacks) {
		table_complain_of_owners(view);
		return NULL;
	}
	if (answers_the_request(stacks))
		return stacks;
	stacks_free(stacks);
	return NULL;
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
	struct stacks *stacks = format_is_usable(out, view) ? load(view) : NULL;

	if (!stacks)
		return false;
	if (mode() == SECTION_ALONE && !stacks->table->windows->len)
		complain(
			"%s was recorded without the module or hints: these are bytes allocated, not touched.",
			view->path);
	if (mode() == SECTION_ALONE && stacks->table->thinned)
		complain(
			"%s was recorded with --thin: these are means of %u windows, drawn at random.",
			view->path, stacks->table->windows->len);
	if (table_request.folded)
		stacks_print_folded(out, stacks);
	else if (table_request.pprof)
		stacks_print_pprof(out, stacks);
	else
		stacks_print_text(out, stacks);
	stacks_free(stacks);
	return true;
}

static bool json(json_t *document, const struct view *view)
{
	struct stacks *stacks = load(view);
	json_t *table;

	if (!stacks)
		return false;
	table = json_of_table(stacks->table, true);
	json_put(table, "origin",
		 json_text(stacks->owners.heap.origin == WSET_HEAP_FAULTS ?
				   "faults" :
				   "allocations"));
	json_put(document, "stacks", table);
	stacks_free(stacks);
	return true;
}

const struct section stacks_section = {
	.options = options,
	.parts = WSET_LOAD_OWNERS,
	.is_steady = true,
	.mode = mode,
	.has_data = has_data,
	.text = text,
	.json = json,
};
