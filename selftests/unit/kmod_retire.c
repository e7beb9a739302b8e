// SPDX-License-Identifier: GPL-2.0
/* Nodes become numbers at random and come back, and the truth stays enclosed. */
#include <string.h>

#include "kselftest_harness.h"
#include "rig.h"

#define TABLES 6
#define PAGES (TABLES * 512)
#define STEP 1

struct model {
	struct rig *rig;
	bool touched[WSET_LEVELS][PAGES];
	bool resident[PAGES];
	bool returned; /* some address has come back */
};

static void allow_for_return(struct model *model, struct wset_node *node)
{
	struct wset_retired *retired = &model->rig->levels.retired;

	if (wset_plane_any(&node->total) ||
	    !wset_retired_may_have(retired, node->index))
		return;
	model->returned = true;
	for (unsigned int k = 0; k < WSET_LEVELS; k++)
		wset_windows_open(&model->rig->windows, k)->carry.recounted +=
			wset_retired_take(retired, k, 0);
}

static void touch(struct model *model, unsigned int page)
{
	struct wset_node *node = &model->rig->tables[page / 512].node;

	allow_for_return(model, node);
	rig_touch(model->rig, page, 0);
	rig_harvest(model->rig);
	wset_plane_set(&node->resident, page % 512);
	model->rig->windows.residence.pages += !model->resident[page];
	model->resident[page] = true;
	for (unsigned int k = 0; k < WSET_LEVELS; k++)
		model->touched[k][page] = true;
}

static void unmap(struct model *model, unsigned int table, bool retires)
{
	struct rig *rig = model->rig;
	struct wset_node *node = &rig->tables[table].node;

	rig->windows.residence.pages -= wset_plane_weight(&node->resident);
	node->resident = (struct wset_plane){};
	memset(&model->resident[table * 512], 0, 512);
	if (!retires)
		return;
	wset_windows_retire_node(&rig->windows, &rig->levels, node);
	*node = (struct wset_node){ .index = node->index };
}

static void check_level(struct __test_metadata *_metadata, struct model *model,
			unsigned int k)
{
	const struct wset_sample *sample =
		wset_windows_last(&model->rig->windows, k);
	struct wset_figure pages = wset_figure_pages(sample);
	u64 touched = 0, live = 0, cold = 0;

	for (unsigned int page = 0; page < PAGES; page++) {
		touched += model->touched[k][page];
		live += model->resident[page] && model->touched[k][page];
		cold += model->resident[page] && !model->touched[k][page];
	}
	ASSERT_LE(pages.low, touched);
	ASSERT_GE(pages.high, touched);
	if (!model->returned)
		ASSERT_EQ(WSET_KIND_EXACT, pages.kind);
	if (k == WSET_LEVEL_TOTAL)
		return;
	ASSERT_EQ(live, wset_figure_live(sample).low);
	ASSERT_EQ(live, wset_figure_live(sample).high);
	ASSERT_EQ(cold, wset_figure_cold(sample).low);
	ASSERT_EQ(cold, wset_figure_cold(sample).high);
	memset(model->touched[k], 0, PAGES);
}

TEST(touched_is_enclosed_and_live_and_cold_are_exact)
{
	for (unsigned int seed = 0; seed < 12; seed++) {
		struct model model = {};

		srandom(seed);
		model.rig = rig_new(PAGES, STEP, true);
		for (u64 tick = 1; tick <= 130; tick++) {
			for (unsigned int i = random_below(30); i; i--)
				touch(&model, random_below(TABLES) * 512 +
						      random_below(40));
			if (!random_below(3))
				unmap(&model, random_below(TABLES), seed % 4);
			rig_tick(model.rig);
			for (unsigned int k = 0; k < WSET_WINDOWS; k++)
				if (tick % (1 << STEP * k) == 0)
					check_level(_metadata, &model, k);
			check_level(_metadata, &model, WSET_LEVEL_TOTAL);
		}
		EXPECT_EQ(seed % 4 != 0, model.returned);
		rig_free(model.rig);
	}
}

TEST(a_plane_shifts_by_any_distance)
{
	srandom(1);
	for (int by = -512; by < 512; by++) {
		struct wset_plane from, to;

		for (unsigned int w = 0; w < WSET_NODE_WORDS; w++)
			from.words[w] = random_word();
		wset_plane_shift(&to, &from, by);
		for (int page = 0; page < 512; page++)
			ASSERT_EQ(page - by >= 0 && page - by < 512 &&
					  wset_plane_test(&from, page - by),
				  wset_plane_test(&to, page));
	}
}

TEST_HARNESS_MAIN
