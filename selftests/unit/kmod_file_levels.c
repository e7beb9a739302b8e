// SPDX-License-Identifier: GPL-2.0
/* The levels of files against a plain model; the estimate inside huge pages. */
#include <stdlib.h>

#include "count/file_levels.h"
#include "kselftest_harness.h"

#define NODES 3
#define PAGES (NODES * WSET_NODE_PAGES)
#define TICKS 400

struct trial {
	struct wset_cache_count counts[WSET_LEVELS];
	struct wset_file_levels levels;
	struct wset_file_node nodes[NODES];
	u8 uses[WSET_LEVELS][PAGES]; /* the model: a bit for each */
};

static void use_run(struct trial *trial)
{
	unsigned int node = rand() % NODES, use = rand() % WSET_FILE_USES;
	unsigned int first = rand() % (WSET_NODE_PAGES - 40);
	unsigned int last = first + rand() % 40;
	struct wset_plane pages;

	wset_plane_range(&pages, first, last);
	wset_file_levels_add(&trial->levels, &trial->nodes[node], node, use,
			     &pages);
	for (unsigned int level = 0; level < WSET_LEVELS; level++)
		for (unsigned int page = first; page <= last; page++)
			trial->uses[level][node * WSET_NODE_PAGES + page] |=
				BIT(use);
}

static void retire(struct trial *trial, unsigned int number)
{
	struct wset_file_node *node = &trial->nodes[number];
	struct wset_file_window window;
	u16 pages[WSET_WINDOWS] = {};

	if (!node->link.next)
		return;
	for (unsigned int level = node->level; level < WSET_WINDOWS; level++) {
		wset_file_levels_close_node(&trial->levels, node, false,
					    &window);
		pages[level] = window.used;
	}
	wset_file_levels_retire(&trial->levels, node, number, pages);
	*node = (struct wset_file_node){};
}

static void check(struct __test_metadata *_metadata, struct trial *trial,
		  unsigned int level, bool exact)
{
	u64 truth[WSET_PROBED_USES] = {};

	for (unsigned int page = 0; page < PAGES; page++) {
		u8 uses = trial->uses[level][page];

		truth[WSET_FILE_WRITTEN] += uses == BIT(WSET_FILE_WRITTEN);
		truth[WSET_FILE_READ] += uses & BIT(WSET_FILE_READ) &&
					 !(uses & BIT(WSET_FILE_MAPPED));
	}
	for (unsigned int use = 0; use < WSET_PROBED_USES; use++) {
		u64 pages = trial->counts[level].of[use].pages;
		u64 recounted = trial->counts[level].of[use].recounted;

		ASSERT_LE(truth[use], pages);
		ASSERT_LE(pages, truth[use] + recounted);
		if (exact)
			ASSERT_EQ(0U, recounted);
	}
}

static void close_level(struct __test_metadata *_metadata, struct trial *trial,
			unsigned int level, bool exact)
{
	struct wset_file_window window;
	struct wset_file_node *node;

	while ((node = wset_file_levels_first(&trial->levels, level)))
		wset_file_levels_close_node(&trial->levels, node, false,
					    &window);
	check(_metadata, trial, level, exact);
	trial->levels.retired.pages[level] = 0;
	trial->counts[level] = (struct wset_cache_count){};
	memset(trial->uses[level], 0, PAGES);
}

static void run(struct __test_metadata *_metadata, bool retires)
{
	static struct trial trial;

	srand(17);
	wset_file_levels_init(&trial.levels, trial.counts, true);
	for (unsigned int tick = 1; tick <= TICKS; tick++) {
		for (int runs = rand() % 5; runs; runs--) {
			use_run(&trial);
			if (retires && rand() % 8 == 0)
				retire(&trial, rand() % NODES);
		}
		for (unsigned int level = 0;
		     level < WSET_WINDOWS && tick % BIT(level) == 0; level++)
			close_level(_metadata, &trial, level, !retires);
		check(_metadata, &trial, WSET_LEVEL_TOTAL, !retires);
	}
}

TEST(each_page_counts_once_for_its_first_use)
{
	run(_metadata, false);
}

TEST(nodes_that_come_back_leave_the_truth_between_the_ends)
{
	run(_metadata, true);
}

/* Of 100 samples of 23 among 256 huge pages, those whose interval has the truth. */
static unsigned int count_held(unsigned int dense_percent, unsigned int sparse)
{
	const struct wset_sample sample = { .pages = 256 * WSET_NODE_PAGES,
					    .huge_nodes = 256 };
	unsigned int held = 0;

	for (int i = 0; i < 100; i++) {
		struct wset_sample_ext ext = {};
		struct wset_figure used;
		u64 truth = 0;

		for (int page = 0; page < 256; page++) {
			unsigned int pages = rand() % 100U < dense_percent ?
						     WSET_NODE_PAGES :
						     sparse;

			truth += pages;
			if (page < 23)
				wset_split_count_add(&ext.split, pages);
		}
		used = wset_figure_used(&sample, &ext);
		held += used.low <= truth && truth <= used.high &&
			used.high <= sample.pages;
	}
	return held;
}

TEST(the_interval_inside_huge_pages_holds_however_few_are_dense)
{
	srand(17);
	for (unsigned int percent = 0; percent <= 100; percent += 5) {
		EXPECT_LE(90U, count_held(percent, 1))
		TH_LOG("%u%% dense", percent);
		EXPECT_LE(90U, count_held(percent, 100));
	}
}

TEST_HARNESS_MAIN
