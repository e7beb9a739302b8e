// SPDX-License-Identifier: GPL-2.0
/* A node's generations, against the stamp of each page's last touch. */
#include "fake_kernel.h"
#include "kselftest_harness.h"
#include "quota.h"
#include "rig.h"

#define PAGES WSET_NODE_PAGES
#define SECOND WSET_STAMPS_PER_SEC

struct model {
	struct wset_generations generations;
	struct wset_pool pool;
	struct wset_plane all;
	u32 touched[PAGES], now;
};

static void touch(struct model *model, const struct wset_plane *pages)
{
	for (unsigned int page = 0; page < PAGES; page++)
		if (wset_plane_test(pages, page))
			model->touched[page] = model->now;
	wset_generations_add(&model->generations, &model->pool, pages,
			     &model->all,
			     (struct wset_span){ model->now, model->now });
}

static void begin(struct model *model)
{
	*model = (struct model){ .now = wset_stamp(0) };
	wset_plane_fill(&model->all);
	touch(model, &model->all);
}

static struct wset_idle_count count_of(const struct model *model)
{
	struct wset_idle_count count = {};

	wset_generations_count(&model->generations, &model->all, model->now,
			       &count);
	return count;
}

static u64 older_than(const struct model *model, u32 stamps)
{
	u64 pages = 0;

	for (unsigned int page = 0; page < PAGES; page++)
		pages += model->now - model->touched[page] > stamps;
	return pages;
}

static void touch_at_random(struct model *model, unsigned int count)
{
	struct wset_plane pages = {};

	while (count--)
		wset_plane_set(&pages, random_below(PAGES));
	touch(model, &pages);
}

TEST(four_ages_are_exact)
{
	static const u32 ages[] = { 30, 8, 2, 0 };
	static const u64 idle[WSET_IDLE_AGES] = { 512, 384, 256, 128 };
	struct wset_idle_count count;
	struct model model;

	begin(&model);
	for (unsigned int i = 1; i < 4; i++) {
		struct wset_plane pages;

		model.now += (ages[i - 1] - ages[i]) * SECOND;
		wset_plane_range(&pages, 128 * i, 128 * i + 127);
		touch(&model, &pages);
	}
	count = count_of(&model);
	for (unsigned int i = 0; i < WSET_IDLE_AGES; i++) {
		EXPECT_EQ(idle[i], count.surely[i]);
		EXPECT_EQ(idle[i], count.perhaps[i]);
	}
	touch(&model, &model.all);
	EXPECT_EQ(0U, fake_memory_bytes);
}

TEST(the_truth_is_enclosed_with_any_memory)
{
	struct model model;

	srandom(1);
	for (unsigned int trial = 0; trial < 40; trial++) {
		fake_memory_limit = random_below(800);
		begin(&model);
		for (unsigned int step = 0; step < 200; step++) {
			struct wset_idle_count count;

			model.now +=
				random_below(1 << random_below(trial / 2 + 1));
			touch_at_random(&model, 1 << random_below(8));
			count = count_of(&model);
			for (unsigned int i = 1; i < WSET_IDLE_AGES; i++) {
				u64 truth = older_than(
					&model, wset_idle_seconds[i] * SECOND);

				ASSERT_LE(count.surely[i], truth);
				ASSERT_GE(count.perhaps[i], truth);
			}
			ASSERT_EQ(PAGES, count.surely[0]);
		}
		EXPECT_EQ(0U, model.pool.flags);
		wset_generations_free(&model.generations, &model.pool);
		ASSERT_EQ(0U, fake_memory_bytes);
	}
}

TEST(pages_of_unknown_age_grow_older_while_others_arrive)
{
	struct wset_plane pages;
	struct model model;

	begin(&model);
	for (unsigned int step = 0; step < 20 * SECOND; step++, model.now++) {
		wset_plane_range(&pages, step, step ? step : PAGES - 1);
		wset_generations_add(&model.generations, &model.pool, &pages,
				     &model.all,
				     (struct wset_span){ 0, model.now });
	}
	EXPECT_LE(PAGES - 20 * SECOND, count_of(&model).surely[3]);
	wset_generations_free(&model.generations, &model.pool);
}

/* The worst case: each stamp has a page of its own, and all compete. */
TEST(an_age_is_known_within_a_factor_of_three)
{
	struct model model;

	srandom(2);
	begin(&model);
	for (unsigned int step = 0; step < 3600 * SECOND; step++) {
		struct wset_plane pages = {};
		struct wset_idle_count count;

		model.now++;
		wset_plane_set(&pages, random_below(1 << random_below(10)));
		touch(&model, &pages);
		if (step % 97)
			continue;
		count = count_of(&model);
		for (unsigned int i = 2; i < WSET_IDLE_AGES; i++)
			ASSERT_GE(count.surely[i],
				  older_than(&model, 3 * wset_idle_seconds[i] *
							     SECOND));
	}
	wset_generations_free(&model.generations, &model.pool);
}

TEST_HARNESS_MAIN
