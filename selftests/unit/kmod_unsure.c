// SPDX-License-Identifier: GPL-2.0
/* Another monitor takes accessed bits at random, and the truth stays enclosed. */

#include "kselftest_harness.h"
#include "rig.h"

#define PAGES (3 * 512)
#define STEP 1

/* What one level's open window has had. */
struct truth {
	bool touched[PAGES];
	bool seen[PAGES]; /* young at a tick */
	bool stolen[PAGES];
};

static void play_tick(struct rig *rig, struct truth *truths)
{
	bool young[PAGES] = {};
	unsigned int i, k, page;

	for (i = random_below(40); i; i--) {
		bool steals = random_below(2);

		page = random_below(2) ? random_below(32) : random_below(PAGES);
		if (steals)
			rig_steal(rig, page);
		else
			rig_touch(rig, page, 0);
		young[page] = !steals;
		for (k = 0; k < WSET_LEVELS; k++)
			(steals ? truths[k].stolen : truths[k].touched)[page] =
				true;
	}
	for (k = 0; k < WSET_LEVELS; k++)
		for (page = 0; page < PAGES; page++)
			truths[k].seen[page] |= young[page];
	rig_tick(rig);
}

static void check(struct __test_metadata *_metadata, const struct truth *truth,
		  const struct wset_sample *sample)
{
	struct wset_figure figure = wset_figure_pages(sample);
	u64 touched = 0, seen = 0, possible = 0;
	unsigned int page;

	for (page = 0; page < PAGES; page++) {
		touched += truth->touched[page];
		seen += truth->seen[page];
		possible += truth->seen[page] || truth->stolen[page];
	}
	ASSERT_EQ(seen, figure.low);
	ASSERT_EQ(possible, figure.high);
	ASSERT_LE(figure.low, touched);
	ASSERT_GE(figure.high, touched);
	ASSERT_EQ(possible > seen, !!(sample->flags & WSET_SAMPLE_WIDENED));
}

TEST(high_has_each_stolen_page_that_the_window_lacks_once)
{
	static struct truth truths[WSET_LEVELS];
	struct rig *rig;
	unsigned int tick, k;

	srandom(1);
	rig = rig_new(PAGES, STEP, true);
	for (tick = 1; tick <= 256; tick++) {
		play_tick(rig, truths);
		for (k = 0; k < WSET_WINDOWS && !(tick % BIT(STEP * k)); k++) {
			check(_metadata, &truths[k],
			      wset_windows_last(&rig->windows, k));
			truths[k] = (struct truth){};
		}
		check(_metadata, &truths[WSET_LEVEL_TOTAL],
		      &rig->windows.total);
	}
	rig_free(rig);
}

TEST_HARNESS_MAIN
