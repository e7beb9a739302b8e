// SPDX-License-Identifier: GPL-2.0
/* Random stories, against a model that keeps an owner for every 64 bytes. */
#include <math.h>

#include "script.h"
#include "common/harness.h"

#define STORIES 60
#define WINDOWS 6
#define STACKS 4
#define NOBODY STACKS
#define PAGES 6
#define CELLS (PAGES * 64)
#define CELL 64

static const char *const names[] = { "a", "b", "c", "d",
				     "[no allocation];[anonymous]" };

struct model {
	struct script script;
	GRand *random;
	int owners[CELLS];
	int sixteenths[CELLS]
		      [STACKS]; /* for which each held it in this window */
	double touched[STACKS + 1], held[STACKS + 1]; /* sums over windows */
	uint64_t pages;
};

static int below(struct model *model, int limit)
{
	return g_rand_int_range(model->random, 0, limit);
}

/* Mappings, since they may replace any part of any other. */
static void change(struct model *model)
{
	int first = below(model, CELLS), owner = below(model, STACKS + 1);
	int count = 1 + below(model, MIN(CELLS - first, 100));
	struct script *script = &model->script;

	script_event(script, owner == NOBODY ? WSET_HEAP_UNMAP : WSET_HEAP_MAP,
		     ARENA + first * CELL, count * CELL,
		     owner == NOBODY ? WSET_NO_STACK :
				       script_stack(script, names[owner]));
	for (int cell = first; cell < first + count; cell++)
		model->owners[cell] = owner;
}

static void divide_cell(struct model *model, int cell, double touched)
{
	int *sixteenths = model->sixteenths[cell], all = 0;

	for (int owner = 0; owner < STACKS; owner++)
		all += sixteenths[owner];
	if (!all)
		model->touched[NOBODY] += touched;
	for (int owner = 0; all && owner < STACKS; owner++) {
		model->touched[owner] += touched * sixteenths[owner] / all;
		model->held[owner] += (double)CELL * sixteenths[owner] / all;
		sixteenths[owner] = 0;
	}
}

static void close_page(struct model *model, int page)
{
	uint64_t hints = (uint64_t)g_rand_int(model->random)
			 << below(model, 33);
	bool touched = below(model, 3);
	uint64_t used;

	model->script.lines = below(model, 2) ? hints : 0;
	used = model->script.lines ?: ~0ULL;
	if (touched)
		script_touch(&model->script, ARENA + page * PAGE, PAGE);
	model->pages += touched;
	for (int line = 0; line < 64; line++)
		divide_cell(model, 64 * page + line,
			    touched && used >> line & 1 ?
				    (double)PAGE / __builtin_popcountll(used) :
				    0);
}

static void play_window(struct model *model)
{
	int calm = 1 + below(model, 8);

	for (int time = 0; time < 16; time++) {
		script_at(&model->script, time);
		/* Time 0 is still the window before's. */
		if (time && !below(model, calm))
			change(model);
		for (int cell = 0; cell < CELLS; cell++)
			if (model->owners[cell] != NOBODY)
				model->sixteenths[cell][model->owners[cell]]++;
	}
	for (int page = 0; page < PAGES; page++)
		close_page(model, page);
	script_tick(&model->script);
}

static void play(struct model *model, uint32_t seed)
{
	*model = (struct model){ .random = g_rand_new_with_seed(seed) };
	for (int cell = 0; cell < CELLS; cell++)
		model->owners[cell] = NOBODY;
	script_begin(&model->script, WSET_HEAP_ALLOCATIONS, NULL);
	for (int window = 0; window < WINDOWS; window++)
		play_window(model);
	script_end(&model->script);
	g_rand_free(model->random);
}

/* A window's bytes are rounded, and then their mean. */
static bool agrees(uint64_t mean, double sum)
{
	return fabs(mean - sum / WINDOWS) < 2;
}

TEST(rows_match_the_model_and_add_up)
{
	for (uint32_t seed = 1; seed <= STORIES; seed++) {
		struct wset_table *table;
		struct model model;
		uint64_t sum = 0;

		play(&model, seed);
		table = wset_table_of_stacks(&model.script.owners, 0);
		for (int owner = 0; owner <= STACKS; owner++) {
			const struct wset_usage *usage =
				usage_of(table, names[owner]);

			ASSERT_TRUE(
				agrees(usage->touched, model.touched[owner]))
			TH_LOG("seed %u, %s", seed, names[owner]);
			ASSERT_TRUE(owner == NOBODY ||
				    agrees(usage->held, model.held[owner]))
			TH_LOG("seed %u, %s", seed, names[owner]);
			sum += usage->touched;
		}
		ASSERT_EQ(model.pages * PAGE / WINDOWS, sum);
		ASSERT_EQ(sum, table->touched);
		wset_table_free(table);
		script_release(&model.script);
	}
}

TEST_HARNESS_MAIN
