// SPDX-License-Identifier: GPL-2.0
/* The file format: what goes in comes out, and no damage goes unnoticed. */
#include <errno.h>

#include "common/harness.h"
#include "lib/recording/records.h"
#include "support.h"

#define RANDOM_RANGES 3000

FIXTURE(file)
{
	struct draft draft;
	struct wset_failure failure;
};

FIXTURE_SETUP(file)
{
	self->draft = draft_begin("draft");
}

FIXTURE_TEARDOWN(file)
{
	undo_all();
}

static struct wset_cursor cursor_of(const void *data, size_t size)
{
	return (struct wset_cursor){ data, (const uint8_t *)data + size,
				     false };
}

TEST(numbers_are_leb128)
{
	static const uint8_t expected[] = {
		0x00, 0x7f, 0xe5, 0x8e, 0x26, 0x01, 0x02, 0xff, 0xff,
		0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0x01,
	};
	g_autoptr(GByteArray) out = g_byte_array_new();
	struct wset_cursor in = cursor_of(expected, sizeof(expected));

	wset_put_number(out, 0);
	wset_put_number(out, 127);
	wset_put_number(out, 624485);
	wset_put_signed(out, -1);
	wset_put_signed(out, 1);
	wset_put_signed(out, INT64_MIN);
	ASSERT_EQ(sizeof(expected), out->len);
	EXPECT_EQ(0, memcmp(expected, out->data, out->len));
	EXPECT_EQ(0U, wset_get_number(&in));
	EXPECT_EQ(127U, wset_get_number(&in));
	EXPECT_EQ(624485U, wset_get_number(&in));
	EXPECT_EQ(-1, wset_get_signed(&in));
	EXPECT_EQ(1, wset_get_signed(&in));
	EXPECT_EQ(INT64_MIN, wset_get_signed(&in));
	EXPECT_FALSE(in.bad || wset_cursor_more(&in));
}

TEST(bad_values_fail_the_cursor)
{
	struct wset_cursor cut = cursor_of("\x80", 1);
	struct wset_cursor wide =
		cursor_of("\xff\xff\xff\xff\xff\xff\xff\xff\xff\x02", 10);
	struct wset_cursor open = cursor_of("abc", 3),
			   many = cursor_of("\3ab", 3);

	EXPECT_EQ(0U, wset_get_number(&cut));
	EXPECT_EQ(0U, wset_get_number(&wide));
	EXPECT_STREQ("", wset_get_string(&open));
	EXPECT_EQ(0U, wset_get_count(&many));
	EXPECT_TRUE(cut.bad && wide.bad && open.bad && many.bad);
}

static uint64_t random_word(GRand *random)
{
	uint64_t word = (uint64_t)g_rand_int(random) << 32 | g_rand_int(random);

	return word % 3 ? -(word % 3 - 1) : word;
}

static void make_range(GRand *random, struct wset_unpacked *made)
{
	struct wset_range *range = &made->range;

	*range = (struct wset_range){
		.flags = g_rand_int(random) % 2 ? WSET_RANGE_HUGE : 0,
		.pid = DRAFT_PID,
		.time_ns = draft_time(1) - g_rand_int(random) % 2,
		.address = random_word(random) % WSET_MAX_ADDRESS & -HUGE_PAGE,
		.lines = g_rand_int(random) % 2 ? made->lines : NULL,
	};
	for (size_t i = 0; i < WSET_RANGE_WORDS; i++) {
		range->bitmap[i] = random_word(random);
		range->repeats[i] = range->bitmap[i] & random_word(random);
	}
	for (size_t i = 0; i < WSET_RANGE_PAGES; i++)
		made->lines[i] = random_word(random);
}

static bool same_range(const struct wset_range *a, const struct wset_range *b)
{
	return a->flags == b->flags && a->file == b->file && a->pid == b->pid &&
	       a->time_ns == b->time_ns && a->address == b->address &&
	       !memcmp(a->bitmap, b->bitmap, sizeof(a->bitmap)) &&
	       !memcmp(a->repeats, b->repeats, sizeof(a->repeats)) &&
	       !a->lines == !b->lines &&
	       (!a->lines ||
		!memcmp(a->lines, b->lines, 8 * wset_bitmap_count(a->bitmap)));
}

TEST_F_TIMEOUT(file, random_ranges_come_back_across_blocks, TEST_SECONDS)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	struct wset_recording *recording;
	struct wset_unpacked made, seen;
	struct wset_ranges ranges;

	for (int i = 0; i < RANDOM_RANGES; i++) {
		make_range(random, &made);
		wset_write_range(self->draft.writer, &made.range);
	}
	draft_tick(&self->draft, (uint64_t[WSET_LEVEL_TOTAL]){ 0 });
	recording = load(draft_end(&self->draft));
	EXPECT_LT(1U, recording->block_stats[WSET_BLOCK_RANGES].blocks);
	ranges = recording->windows[0][0].ranges;
	g_rand_set_seed(random, 1);
	for (int i = 0; i < RANDOM_RANGES; i++) {
		make_range(random, &made);
		ASSERT_TRUE(wset_ranges_next(&ranges, &seen));
		ASSERT_TRUE(same_range(&made.range, &seen.range));
	}
	EXPECT_FALSE(wset_ranges_next(&ranges, &seen));
	wset_recording_free(recording);
}

static void make_other_range(GRand *random, struct wset_unpacked *made)
{
	static const uint32_t kinds[] = { WSET_RANGE_SPLIT, WSET_RANGE_READ,
					  WSET_RANGE_WRITTEN };
	struct wset_range *range = &made->range;

	make_range(random, made);
	range->flags = kinds[g_rand_int(random) % 3];
	if (range->flags == WSET_RANGE_SPLIT)
		return;
	range->file = random_word(random) ?: 1;
	range->pid = 0;
	range->time_ns = 0;
}

TEST_F_TIMEOUT(file, ranges_of_files_and_splits_are_no_mapped_pages,
	       TEST_SECONDS)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	struct wset_recording *recording;
	struct wset_unpacked made, seen;
	struct wset_window window;

	for (int i = 0; i < RANDOM_RANGES; i++) {
		make_other_range(random, &made);
		wset_write_range(self->draft.writer, &made.range);
	}
	draft_tick(&self->draft, (uint64_t[WSET_LEVEL_TOTAL]){ 0 });
	recording = load(draft_end(&self->draft));
	window = recording->windows[0][0];
	EXPECT_EQ(0U, window.pages);
	EXPECT_FALSE(wset_ranges_next(&window.ranges, &seen));
	g_rand_set_seed(random, 1);
	for (int i = 0; i < RANDOM_RANGES; i++) {
		make_other_range(random, &made);
		ASSERT_TRUE(wset_ranges_next(
			made.range.file ? &window.file_ranges : &window.splits,
			&seen));
		ASSERT_TRUE(same_range(&made.range, &seen.range));
	}
	EXPECT_FALSE(wset_ranges_next(&window.file_ranges, &seen));
	EXPECT_FALSE(wset_ranges_next(&window.splits, &seen));
	wset_recording_free(recording);
}

TEST_F_TIMEOUT(file, the_page_cache_comes_back_and_a_lost_range_shows,
	       TEST_SECONDS)
{
	struct wset_sample sample = {
		.pages.value = 5,
		.has_cache = true,
		.cache = { WSET_KIND_EXACT, 600, 600, 600 },
		.written = { WSET_KIND_ESTIMATE, 0, 0, WSET_UNBOUNDED },
		.has_used = true,
		.used = { WSET_KIND_ESTIMATE, 3, 2, 4 },
	};
	struct wset_file file = { 7, .inode = 12, .size = GIB, .path = "/db" };
	struct wset_range read = { .flags = WSET_RANGE_READ, .file = 7 };
	const struct wset_series *series;
	struct wset_recording *recording;

	wset_write_file(self->draft.writer, &file);
	for (; sample.index < 2; sample.index++, read.index++) {
		draft_pages(&self->draft, read, 600 - sample.index);
		wset_write_sample(self->draft.writer, 0, &sample);
	}
	recording = load(draft_end(&self->draft));
	series = &recording->report.series[0];
	EXPECT_TRUE(series->samples[0].has_cache &&
		    series->samples[0].has_used);
	EXPECT_EQ(WSET_UNBOUNDED, series->samples[0].written.high);
	EXPECT_EQ(2U, series->samples[0].used.low);
	EXPECT_EQ(600U, series->level.peak_cache);
	EXPECT_EQ(605U, series->level.peak_sum);
	EXPECT_TRUE(recording->windows[0][0].has_all_file_ranges);
	EXPECT_FALSE(recording->windows[0][1].has_all_file_ranges);
	ASSERT_EQ(1U, recording->file_count);
	EXPECT_EQ(GIB, recording->files[0].size);
	EXPECT_STREQ("/db", recording->files[0].path);
	wset_recording_free(recording);
}

TEST_F_TIMEOUT(file, a_window_that_lost_ranges_is_not_complete, TEST_SECONDS)
{
	struct wset_sample sample = { .index = 1,
				      .end_ns = draft_time(2),
				      .pages.value = 601 };
	struct wset_range where = { .index = 1, .address = DRAFT_BASE };
	struct wset_recording *recording;

	draft_tick(&self->draft, (uint64_t[WSET_LEVEL_TOTAL]){ 600 });
	draft_pages(&self->draft, where, 600);
	wset_write_sample(self->draft.writer, 0, &sample);
	wset_write_gap(self->draft.writer,
		       &(struct wset_gap){ "r", "full", 2 });
	wset_write_gap(self->draft.writer,
		       &(struct wset_gap){ "r", "full", 3 });
	recording = load(draft_end(&self->draft));
	EXPECT_TRUE(recording->windows[0][0].complete);
	EXPECT_FALSE(recording->windows[0][1].complete);
	ASSERT_EQ(1U, recording->gap_count);
	EXPECT_EQ(5U, recording->gaps[0].lost);
	wset_recording_free(recording);
}

/* Returns the file, and the size that it had after each tick. */
static GByteArray *write_ticks(struct draft *draft, uint64_t sizes[3])
{
	for (int i = 0; i < 3; i++) {
		draft_tick(draft, (uint64_t[WSET_LEVEL_TOTAL]){ 10 + i });
		wset_write_target(draft->writer, &draft->target, NULL);
		wset_writer_flush(draft->writer);
		sizes[i] = wset_writer_bytes(draft->writer);
	}
	return bytes_of(draft_end(draft));
}

TEST_F_TIMEOUT(file, a_cut_at_any_byte_keeps_the_whole_blocks, TEST_SECONDS)
{
	uint64_t first = wset_writer_bytes(self->draft.writer), sizes[3];
	GByteArray *file = write_ticks(&self->draft, sizes);

	for (size_t size = 1; size <= file->len; size++) {
		struct wset_recording *recording =
			wset_recording_parse(file->data, size, &self->failure);
		size_t ticks = (size >= sizes[0]) + (size >= sizes[1]) +
			       (size >= sizes[2]);

		ASSERT_EQ(size >= first, !!recording);
		if (!recording) {
			ASSERT_EQ(WSET_FAULT_TRUNCATED, self->failure.fault);
			continue;
		}
		ASSERT_EQ(size == file->len, recording->whole);
		EXPECT_BETWEEN(ticks, ticks + 1,
			       recording->report.series[0].count);
		for (size_t i = 0; i < recording->report.series[0].count; i++)
			ASSERT_TRUE(recording->windows[0][i].complete);
		wset_recording_free(recording);
	}
}

TEST_F_TIMEOUT(file, zeros_after_a_power_cut_are_a_cut, TEST_SECONDS)
{
	uint64_t sizes[3];
	GByteArray *file = write_ticks(&self->draft, sizes);
	struct wset_recording *recording;

	memset(file->data + sizes[1], 0, file->len - sizes[1]);
	recording = wset_recording_parse(file->data, file->len, &self->failure);
	ASSERT_NE(NULL, recording);
	EXPECT_FALSE(recording->whole);
	EXPECT_EQ(2U, recording->report.series[0].count);
	wset_recording_free(recording);
	file->data[file->len - 1] = 1;
	EXPECT_EQ(NULL,
		  wset_recording_parse(file->data, file->len, &self->failure));
	g_byte_array_unref(file);
}

TEST_F_TIMEOUT(file, every_flipped_bit_is_noticed, TEST_SECONDS)
{
	uint64_t sizes[3];
	GByteArray *file = write_ticks(&self->draft, sizes);

	for (size_t bit = 0; bit < 8 * file->len; bit++) {
		size_t at = bit / 8;
		enum wset_fault expected = WSET_FAULT_CHECKSUM;

		if (at < 8)
			expected = WSET_FAULT_FOREIGN;
		else if (at < 12 && bit != 64)
			expected = WSET_FAULT_NEWER;
		file->data[at] ^= 1 << bit % 8;
		ASSERT_EQ(NULL, wset_recording_parse(file->data, file->len,
						     &self->failure));
		ASSERT_EQ(expected, self->failure.fault);
		if (expected == WSET_FAULT_CHECKSUM)
			ASSERT_LE(self->failure.detail, at);
		file->data[at] ^= 1 << bit % 8;
	}
}

TEST_F_TIMEOUT(file, what_a_later_version_adds_is_skipped, TEST_SECONDS)
{
	/* A record of RSS with a third number. */
	static const uint8_t longer[] = { 3, 10, 20, 30, 2, 11, 21 };
	struct wset_recording *recording;

	wset_writer_block(self->draft.writer, WSET_BLOCK_TYPES - 1, "new", 3);
	wset_writer_block(self->draft.writer, 100000, "newer", 5);
	wset_writer_block(self->draft.writer, WSET_BLOCK_RSS, longer,
			  sizeof(longer));
	recording = load(draft_end(&self->draft));
	EXPECT_TRUE(recording->whole);
	EXPECT_EQ(2U, recording->block_stats[0].blocks);
	ASSERT_EQ(2U, recording->rss_count);
	EXPECT_EQ(20U, recording->rss[0].bytes);
	EXPECT_EQ(21U, recording->rss[1].bytes);
	wset_recording_free(recording);
}

#define SET_COUNTER(NAME, name, number, ...) target.name = number;
#define EXPECT_COUNTER(NAME, name, number, ...) \
	EXPECT_EQ((uint64_t)(number), target.name);

TEST(every_counter_is_recorded)
{
	g_autoptr(GByteArray) out = g_byte_array_new();
	struct wset_target target = { 0 };
	struct wset_cursor in;

	WSET_COUNTERS(SET_COUNTER);
	wset_put_target(out, &target);
	in = cursor_of(out->data, out->len);
	wset_get_target(&in, &target);
	WSET_COUNTERS(EXPECT_COUNTER);
}

/* By docs/internals/format.md: @count numbers; from the 21st, 21, 22... */
static struct wset_target target_of_numbers(uint8_t count)
{
	uint8_t record[64] = { count };
	struct wset_cursor in = cursor_of(record, sizeof(record));
	struct wset_target target;

	for (uint8_t nth = 21; nth <= count; nth++)
		record[nth] = nth == 31 ? true : nth;
	wset_get_target(&in, &target);
	if (in.bad)
		fatal("a target of %u numbers is refused", count);
	return target;
}

TEST(counters_keep_their_places_and_the_later_ones_may_be_absent)
{
	struct wset_target released = target_of_numbers(33);
	struct wset_target today = target_of_numbers(39);

	EXPECT_EQ(21U, released.scans);
	EXPECT_EQ(28U, released.lock_max_ns);
	EXPECT_EQ(29U, released.ranges_lost);
	EXPECT_EQ(33U, released.running);
	EXPECT_EQ(0U, released.flush_ns + released.exit_ns);
	EXPECT_EQ(34U, today.flush_ns);
	EXPECT_EQ(35U, today.unseen);
	EXPECT_EQ(36U, today.fork_ns);
	EXPECT_EQ(39U, today.exit_ns);
}

TEST_F_TIMEOUT(file, a_value_out_of_range_is_malformed, TEST_SECONDS)
{
	uint64_t offset = wset_writer_bytes(self->draft.writer);

	self->draft.target.step = WSET_STEP_MAX + 1;
	EXPECT_EQ(NULL,
		  wset_recording_open(draft_end(&self->draft), &self->failure));
	EXPECT_EQ(WSET_FAULT_MALFORMED, self->failure.fault);
	EXPECT_EQ(offset, self->failure.detail);
}

TEST_F_TIMEOUT(file, the_largest_block_opens_however_well_it_packs,
	       TEST_SECONDS)
{
	struct wset_recording *recording;
	void *zeros = calloc(WSET_BLOCK_MAX_BYTES + 1, 1);
	struct draft over = draft_begin("over");
	const struct wset_cursor *blocks;
	size_t count;

	wset_writer_block(self->draft.writer, WSET_BLOCK_CGROUP, zeros,
			  WSET_BLOCK_MAX_BYTES);
	recording = load(draft_end(&self->draft));
	blocks = wset_recording_blocks(recording, WSET_BLOCK_CGROUP, &count);
	ASSERT_EQ(1U, count);
	EXPECT_EQ(WSET_BLOCK_MAX_BYTES, blocks->end - blocks->at);
	wset_writer_block(over.writer, WSET_BLOCK_CGROUP, zeros,
			  WSET_BLOCK_MAX_BYTES + 1);
	EXPECT_EQ(-EMSGSIZE, wset_writer_close(over.writer, NULL));
	wset_recording_free(recording);
}

TEST_HARNESS_MAIN
