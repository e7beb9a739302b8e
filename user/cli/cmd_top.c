// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "cli/errors.h"
#include "cli/options/options.h"
#include "cli/options/parse.h"
#include "cli/render/json.h"
#include "cli/top/screen.h"
#include "lib/util.h"

static struct board board = { .interval_ns = NSEC_PER_SEC };

static bool take_order(struct request *request G_GNUC_UNUSED, const char *text)
{
	for (board.order = 0; board.order < BOARD_ORDERS; board.order++)
		if (parse_is_word(text, board_order_names[board.order]))
			return true;
	complain(
		"--sort '%.64s' is no order; give touched, rss, cold, name or pid",
		text);
	return false;
}

static bool take_refresh(struct request *request G_GNUC_UNUSED,
			 const char *text)
{
	return take_duration("interval", text, &board.interval_ns);
}

static const struct option_spec top_options[] = {
	{ "sort", "KEY", "touched (the default), rss, cold, name or pid",
	  .take = take_order },
	{ "level", "K", "of the order, the cold share and the history",
	  .take = take_level },
	{ "interval", "T", "time between refreshes (default 1s)",
	  .take = take_refresh },
	{},
};

static json_t *level_entry(const struct wset_live *live, unsigned int number)
{
	const struct wset_level *level = &live->levels[number];
	json_t *entry = json_object();
	uint64_t cold = 0;
	bool bounded = wset_live_cold(live, number, &cold);

	json_put_integer(entry, "level", number);
	json_put(entry, "pages",
		 level->has_last ?
			 json_figure(&level->last.pages, level->last.flags) :
			 json_null());
	json_put_parts(entry, &level->last);
	json_put(entry, "cold_lower_bound_bytes",
		 json_integer_if(bounded, cold));
	return entry;
}

static void print_json(void)
{
	json_t *targets = json_array();

	for (size_t row = 0; row < board.lives->len; row++) {
		const struct wset_live *live = board_at(&board, row);
		json_t *entry = json_of_target(&live->target);
		json_t *levels = json_array();

		for (unsigned int level = 0; level < WSET_LEVELS; level++)
			json_push(levels, level_entry(live, level));
		json_put_integer(entry, "resident_bytes", live->resident_bytes);
		json_put(entry, "levels", levels);
		if (live->idle.count)
			json_put(entry, "idle",
				 json_of_idle_ages(&live->idle, &live->target));
		json_push(targets, entry);
	}
	json_print_reports(stdout, targets);
}

static int top(struct wset_client *client, const struct request *request)
{
	bool shown = true;
	int err;

	board.client = client;
	board.level = request->level;
	board.has_level = request->has_level;
	err = board_refresh(&board);
	if (err) {
		explain(client, err, 0);
		return EXIT_FAILURE;
	}
	if (request->json)
		print_json();
	else
		shown = screen_run(&board);
	board_free(&board);
	return shown ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct command top_command = {
	.name = "top",
	.synopsis = "[OPTION...]",
	.summary = "Watch the targets live",
	.details =
		"Each running target has a row: what it touched in the last window of each level,\n"
		"what is resident, and a lower bound on the share of that which is cold. Once a\n"
		"target reads files, CACHE is its page cache, and SUM adds what it touched.\n"
		"Up and Down choose a target, Enter opens its mappings and Esc closes them,\n"
		"s changes the order, r reverses it, 0 to 7 choose the level, and q quits.\n"
		"With --json, it prints one reading and exits.\n",
	.options = OPTION_TABLES(top_options, json_options),
	.operands = OPERANDS_NONE,
	.run = top,
};
