// SPDX-License-Identifier: GPL-2.0
/*
 * Levels and windows against a naive model, on seeded random histories. The
 * model has a byte for each unit of each level, and no folding: an access
 * marks all eight levels. It plays idle ticks one by one, and forgets nothing.
 */

#include "kselftest_harness.h"
#include "rig.h"

#define TABLES 3
#define PAGES (TABLES * 512)
#define LINES 64
#define TOTAL 7

static const u64 samples_kept[] = { 32768, 16384, 8192, 4096,
				    4096,  4096,  4096, 4096 };

struct model_level {
	u8 page[PAGES];
	u8 huge[PAGES];
	u8 line[PAGES][LINES];
	bool marked;
	struct wset_sample open; /* with what earlier address spaces touched */
	struct wset_sample *samples;
	u64 taken;
};

FIXTURE(history)
{
	struct model_level *model;
	struct rig *rig;
	unsigned int step;
	bool snapshots;
	u64 tick;
};

FIXTURE_VARIANT(history)
{
	unsigned int step;
	bool snapshots;
};

FIXTURE_VARIANT_ADD(history, step1){ 1, true };
FIXTURE_VARIANT_ADD(history, step2){ 2, true };
FIXTURE_VARIANT_ADD(history, step3){ 3, true };
FIXTURE_VARIANT_ADD(history, step4){ 4, true };
FIXTURE_VARIANT_ADD(history, no_snapshots){ 1, false };

static void begin(FIXTURE_DATA(history) * self, unsigned int seed)
{
	unsigned int k;

	srandom(seed);
	self->rig = rig_new(PAGES, self->step, self->snapshots);
	self->model = calloc(WSET_LEVELS, sizeof(*self->model));
	self->tick = 0;
	for (k = 0; k < WSET_LEVELS; k++)
		self->model[k].open.start_ns = RIG_ORIGIN_NS;
}

static void end(FIXTURE_DATA(history) * self)
{
	unsigned int k;

	for (k = 0; k < WSET_LEVELS; k++)
		free(self->model[k].samples);
	free(self->model);
	rig_free(self->rig);
}

FIXTURE_SETUP(history)
{
	self->step = variant->step;
	self->snapshots = variant->snapshots;
}

FIXTURE_TEARDOWN(history)
{
}

static void model_touch(FIXTURE_DATA(history) * self, unsigned int page,
			u64 lines, bool huge)
{
	unsigned int k, line;

	for (k = 0; k < WSET_LEVELS; k++) {
		struct model_level *level = &self->model[k];

		level->marked = true;
		level->page[page] = 1;
		level->huge[page] |= huge;
		for (line = 0; lines && line < LINES; line++)
			level->line[page][line] |= lines >> line & 1;
	}
}

static struct wset_sample model_count(const struct model_level *level)
{
	struct wset_sample sample = level->open;
	unsigned int page, line, huge = 0;

	for (page = 0; level->marked && page < PAGES; page++) {
		unsigned int lines = 0;

		for (line = 0; level->page[page] && line < LINES; line++)
			lines += level->line[page][line];
		sample.pages += level->page[page];
		sample.hinted += lines > 0;
		sample.lines += lines;
		huge += level->huge[page];
	}
	sample.huge_nodes += huge / 512;
	return sample;
}

static void model_wipe(struct model_level *level)
{
	if (level->marked)
		memset(level, 0, offsetof(struct model_level, open));
}

static void model_close(FIXTURE_DATA(history) * self, unsigned int k,
			u64 time_ns)
{
	struct model_level *level = &self->model[k];
	u64 nominal = RIG_PERIOD_NS << self->step * k;
	struct wset_sample sample;

	if (k != TOTAL && !self->snapshots)
		return;
	sample = model_count(level);
	sample.end_ns = time_ns;
	if (k != TOTAL) {
		if (4 * (time_ns - sample.start_ns) < 3 * nominal)
			sample.flags |= WSET_SAMPLE_PARTIAL;
		if (4 * (time_ns - sample.start_ns) > 5 * nominal)
			sample.flags |= WSET_SAMPLE_STRETCHED;
		model_wipe(level);
		level->open = (struct wset_sample){ .start_ns = time_ns };
	}
	if (!(level->taken & (level->taken - 1)))
		level->samples = reallocarray(
			level->samples, 2 * level->taken + 1, sizeof(sample));
	level->samples[level->taken++] = sample;
}

static void model_tick(FIXTURE_DATA(history) * self, u64 tick, u64 time_ns)
{
	unsigned int k;
	u64 n;

	for (k = 0; k < WSET_LEVELS; k++) {
		u64 ticks = 1ULL << self->step * (k == TOTAL ? 3 : k);
		bool due = false;

		for (n = self->tick + 1; n <= tick; n++)
			due |= n % ticks == 0;
		if (due)
			model_close(self, k, time_ns);
	}
	self->tick = tick;
}

static void touch_some(FIXTURE_DATA(history) * self)
{
	unsigned int page = random_below(PAGES), stride = 1 + random_below(70);
	unsigned int left = random_below(40);
	bool hinted = random_below(2);

	for (; left; left--, page = (page + stride) % PAGES) {
		u64 lines = hinted ? random_word() >> random_below(64) : 0;

		rig_touch(self->rig, page, lines);
		model_touch(self, page, lines, false);
	}
}

static void touch_huge(FIXTURE_DATA(history) * self)
{
	unsigned int table = random_below(TABLES), page;

	rig_touch_huge(self->rig, table);
	for (page = 0; page < 512; page++)
		model_touch(self, table * 512 + page, 0, true);
}

/* Up to half a period late. */
static void tick_after(FIXTURE_DATA(history) * self, u64 missed)
{
	u64 tick = self->tick + 1 + missed;
	u64 time_ns = rig_time_of(tick) + random_below(RIG_PERIOD_NS / 2);

	rig_tick_at(self->rig, tick, time_ns);
	model_tick(self, tick, time_ns);
}

static void sleep_for(FIXTURE_DATA(history) * self, u64 ticks)
{
	tick_after(self, 0);
	wset_windows_idle(&self->rig->windows, &self->rig->levels,
			  self->tick + ticks, RIG_ORIGIN_NS);
	while (ticks--)
		model_tick(self, self->tick + 1, rig_time_of(self->tick + 1));
}

static void end_space(FIXTURE_DATA(history) * self, unsigned int flag)
{
	unsigned int k;

	rig_retire(self->rig);
	for (k = 0; k < WSET_LEVELS; k++) {
		struct model_level *level = &self->model[k];

		level->open = model_count(level);
		level->open.flags |= k == TOTAL ? 0 : flag;
		model_wipe(level);
	}
}

static void play_exec(FIXTURE_DATA(history) * self)
{
	end_space(self, WSET_SAMPLE_EXEC);
	wset_windows_flag(&self->rig->windows, WSET_SAMPLE_EXEC, 0);
}

static void play_exit(FIXTURE_DATA(history) * self)
{
	u64 time_ns = rig_time_of(self->tick + 1);
	unsigned int k;

	end_space(self, WSET_SAMPLE_PARTIAL);
	wset_windows_finish(&self->rig->windows, time_ns);
	for (k = 0; k < WSET_LEVELS; k++)
		model_close(self, k, time_ns);
}

static void play(FIXTURE_DATA(history) * self, unsigned int events)
{
	while (events--) {
		unsigned int dice = random_below(100);

		if (dice < 45)
			touch_some(self);
		else if (dice < 47)
			touch_huge(self);
		else if (dice < 52)
			rig_harvest(self->rig);
		else if (dice < 54)
			play_exec(self);
		else if (dice < 58)
			tick_after(self, random_below(1 << random_below(10)));
		else if (dice < 62)
			sleep_for(self, 1 + random_below(100));
		else
			tick_after(self, 0);
	}
}

static void assert_same(struct __test_metadata *_metadata,
			const struct wset_sample *right,
			const struct wset_sample *seen)
{
	ASSERT_EQ(right->start_ns, seen->start_ns);
	ASSERT_EQ(right->end_ns, seen->end_ns);
	ASSERT_EQ(right->pages, seen->pages);
	ASSERT_EQ(right->huge_nodes, seen->huge_nodes);
	ASSERT_EQ(right->hinted, seen->hinted);
	ASSERT_EQ(right->lines, seen->lines);
	ASSERT_EQ(right->flags, seen->flags);
	ASSERT_EQ(0, seen->shift);
}

static u64 most_lines(const struct wset_sample *sample)
{
	return sample->lines + LINES * (sample->pages - sample->hinted);
}

static void assert_level(struct __test_metadata *_metadata,
			 FIXTURE_DATA(history) * self, unsigned int k)
{
	const struct wset_series *series = &self->rig->windows.series[k];
	const struct model_level *level = &self->model[k];
	const struct wset_sample *pages = level->samples, *lines = pages;
	u64 i;

	ASSERT_EQ(level->taken, series->taken);
	ASSERT_EQ(level->taken - min(level->taken, samples_kept[k]),
		  series->dropped);
	if (!level->taken)
		return;
	for (i = 0; i < level->taken; i++) {
		const struct wset_sample *right = &level->samples[i];

		if (right->pages > pages->pages)
			pages = right;
		if (most_lines(right) > most_lines(lines))
			lines = right;
		if (i >= series->dropped)
			assert_same(_metadata, right,
				    wset_series_at(series, i));
	}
	assert_same(_metadata, pages, &series->peak_pages);
	assert_same(_metadata, lines, &series->peak_lines);
	assert_same(_metadata, &level->samples[i - 1],
		    wset_windows_last(&self->rig->windows, k));
}

static void exit_and_compare(struct __test_metadata *_metadata,
			     FIXTURE_DATA(history) * self)
{
	unsigned int k;

	play_exit(self);
	for (k = 0; k < WSET_LEVELS; k++)
		assert_level(_metadata, self, k);
	end(self);
}

TEST_F(history, matches_the_model)
{
	unsigned int seed;

	for (seed = 1; seed <= 12; seed++) {
		begin(self, seed);
		play(self, 400);
		exit_and_compare(_metadata, self);
	}
}

TEST_F(history, matches_the_model_across_sleeps_longer_than_a_series)
{
	u64 ticks;

	for (ticks = 32768; ticks <= 32770; ticks++) {
		begin(self, ticks);
		play(self, 100);
		sleep_for(self, ticks);
		/* Now, before later samples push out the oldest. */
		assert_level(_metadata, self, 0);
		play(self, 100);
		sleep_for(self, 3 * ticks);
		play(self, 10);
		exit_and_compare(_metadata, self);
	}
}

TEST(a_century_of_sleep_is_not_played_tick_by_tick)
{
	const u64 ticks = 100ULL * 365 * 24 * 3600 * 50;
	struct rig *rig = rig_new(PAGES, 2, true);

	wset_windows_idle(&rig->windows, &rig->levels, ticks, RIG_ORIGIN_NS);
	EXPECT_EQ(ticks, rig->windows.series[0].taken);
	EXPECT_EQ(ticks / 4096, rig->windows.series[6].taken);
	EXPECT_EQ(rig_time_of(ticks),
		  wset_windows_last(&rig->windows, 0)->end_ns);
	rig_free(rig);
}

TEST(a_member_that_joins_during_a_tick_ends_no_earlier_than_it_starts)
{
	struct rig *group = rig_new(WSET_NODE_PAGES, 2, true);
	struct rig *member = rig_new(WSET_NODE_PAGES, 2, true);
	const u64 joined_ns = rig_time_of(1) + 5;

	wset_windows_join(&member->windows, &group->windows, 256, joined_ns);
	rig_tick_at(member, 1, rig_time_of(1));
	EXPECT_EQ(joined_ns, wset_windows_last(&member->windows, 0)->end_ns);
	EXPECT_EQ(joined_ns, member->windows.total.end_ns);
	rig_free(member);
	rig_free(group);
}

TEST(a_window_too_long_for_64_bits_saturates)
{
	struct wset_windows windows = { .period_ns = WSET_PERIOD_MAX_NS,
					.step = 4 };

	EXPECT_EQ(3600000000000ULL * 1048576, wset_windows_length(&windows, 5));
	EXPECT_EQ(~0ULL, wset_windows_length(&windows, 6));
}

TEST_HARNESS_MAIN
