// SPDX-License-Identifier: GPL-2.0
/* report --files, on recordings that are made up. */
#include <sys/mman.h>

#include "kselftest_harness.h"
#include "support.h"

#define TICKS 16
#define ANONYMOUS 7
#define EXPECT_TEXT(expected, root, path) \
	EXPECT_STREQ(expected, json_string_value(json_at(root, path)))

enum id {
	TABLE = 1,
	LIBRARY,
	LOG
};

FIXTURE(files)
{
	struct draft draft;
};

FIXTURE_SETUP(files)
{
	self->draft = draft_begin("draft");
	wset_write_process(self->draft.writer,
			   &(struct wset_process){ DRAFT_START_NS, DRAFT_PID,
						   .comm = "draft" });
}

FIXTURE_TEARDOWN(files)
{
	undo_all();
}

#define NAME(...) \
	wset_write_file(self->draft.writer, &(struct wset_file){ __VA_ARGS__ })

static void set_bits(uint64_t *bitmap, unsigned int from, unsigned int to)
{
	for (unsigned int page = from; page < to; page++)
		bitmap[page / 64] |= 1ULL << page % 64;
}

static void write_bits(struct draft *draft, struct wset_range range,
		       unsigned int from, unsigned int to)
{
	set_bits(range.bitmap, from, to);
	wset_write_range(draft->writer, &range);
}

static void map(struct draft *draft, uint64_t tick, const char *path,
		unsigned int from, unsigned int to, unsigned int offset)
{
	wset_write_mapping(draft->writer,
			   &(struct wset_mapping){ draft_time(tick), DRAFT_PID,
						   DRAFT_BASE + from * PAGE,
						   DRAFT_BASE + to * PAGE,
						   offset * PAGE, PROT_READ,
						   .path = path });
}

static struct wset_figure exactly(uint64_t pages)
{
	return (struct wset_figure){ WSET_KIND_EXACT, pages, pages, pages };
}

static struct wset_sample sample_of(uint64_t from, uint64_t to, uint64_t pages,
				    uint64_t cache, uint64_t written)
{
	return (struct wset_sample){ .index = from / (to - from),
				     .start_ns = draft_time(from),
				     .end_ns = draft_time(to),
				     .pages = exactly(pages),
				     .has_cache = true,
				     .cache = exactly(cache),
				     .written = exactly(written) };
}

/*
 * The table is read whole in the first tick, and then its first 96 pages. Pages
 * 60 to 69 of the library are touched through each of two mappings, and 65 to 74
 * are read. The log gets a page in each tick.
 */
static void write_window(struct draft *draft, unsigned int level, uint64_t from,
			 uint64_t to, bool sampled)
{
	struct wset_range range = { .level = level,
				    .index = from / (to - from) };
	struct wset_range mapped = range, read = range;
	uint64_t table = from ? 96 : 1024;
	struct wset_sample sample =
		sample_of(from, to, 20 + ANONYMOUS, table + 5, to - from);

	sample.shift = sampled;
	wset_write_sample(draft->writer, level, &sample);
	if (level == WSET_LEVEL_TOTAL)
		return;
	mapped.pid = DRAFT_PID;
	mapped.time_ns = sample.end_ns;
	mapped.address = DRAFT_BASE;
	set_bits(mapped.bitmap, 3, 13);
	set_bits(mapped.bitmap, 120, 130 + ANONYMOUS);
	if (!sampled)
		wset_write_range(draft->writer, &mapped);
	read.flags = WSET_RANGE_READ;
	read.file = TABLE;
	draft_pages(draft, read, table);
	read.file = LIBRARY;
	set_bits(read.repeats, 65, 70);
	write_bits(draft, read, 65, 75);
	range.flags = WSET_RANGE_WRITTEN;
	range.file = LOG;
	write_bits(draft, range, from, to);
}

/* From tick @exact on, the windows are sampled. */
static const char *end_story(struct draft *draft, uint64_t exact)
{
	map(draft, 0, "/lib\033[2J", 3, 13, 60);
	map(draft, 0, "/lib\033[2J", 100, 130, 40);
	map(draft, 0, "", 130, 200, 0);
	for (unsigned int k = 0; k < 3; k++)
		for (uint64_t length = 1 << 2 * k, to = length; to <= TICKS;
		     to += length)
			write_window(draft, k, to - length, to, to > exact);
	write_window(draft, WSET_LEVEL_TOTAL, 0, TICKS, exact < TICKS);
	draft->ticks = TICKS;
	return draft_end(draft);
}

static json_t *files_of(const char *path)
{
	return json_at(parse_json(
			       wsetctl("report --files --json %s", path).out),
		       "files");
}

static uint64_t pages_at(json_t *files, const char *path)
{
	return integer_at(files, text_of("%s_bytes", path)) / PAGE;
}

#define NAME_ALL()                                                             \
	do {                                                                   \
		NAME(TABLE, .inode = 1, .size = 4 * MIB, .path = "/table");    \
		NAME(LIBRARY, .inode = 2, .size = MIB, .path = "/lib\033[2J"); \
		NAME(LOG, .inode = 3, .path = "/log");                         \
	} while (0)

TEST_F_TIMEOUT(files, a_page_counts_once_however_it_is_used, TEST_SECONDS)
{
	json_t *document, *files;

	NAME_ALL();
	document = parse_json(wsetctl("report --files --json %s",
				      end_story(&self->draft, TICKS))
				      .out);
	files = json_at(document, "files");
	ASSERT_EQ(3U, integer_at(files, "count"));
	EXPECT_TEXT("/table", files, "rows.0.path");
	EXPECT_EQ(1024U, pages_at(files, "rows.0.size"));
	EXPECT_EQ(96U, pages_at(files, "rows.0.levels.0.touched"));
	EXPECT_EQ(1024U, pages_at(files, "rows.0.levels.0.peak"));
	EXPECT_EQ(1024U, pages_at(files, "rows.0.levels.7.touched"));
	EXPECT_EQ(0U, pages_at(files, "rows.1.levels.7.touched"));
	EXPECT_EQ(4U, pages_at(files, "rows.1.levels.1.written"));
	EXPECT_EQ(16U, pages_at(files, "rows.1.levels.7.written"));
	for (int k = 0; k < WSET_LEVELS; k += WSET_LEVEL_TOTAL) {
		json_t *level = json_at(files, text_of("rows.2.levels.%d", k));

		EXPECT_EQ(15U, pages_at(level, "touched"));
		EXPECT_EQ(10U, pages_at(level, "mapped"));
		EXPECT_EQ(5U, pages_at(level, "cache"));
		EXPECT_TEXT("exact", level, "kind");
	}
	EXPECT_EQ(integer_at(document, "targets.0.levels.0.cache.median"),
		  pages_at(files, "levels.0.cache"));
	EXPECT_EQ(integer_at(document, "targets.0.levels.7.cache.last"),
		  pages_at(files, "levels.7.cache"));
}

TEST_F_TIMEOUT(files, the_text_has_the_largest_and_escapes_names, TEST_SECONDS)
{
	const char *path, *text;

	NAME_ALL();
	path = end_story(&self->draft, TICKS);
	text = wsetctl("report --files %s", path).out;
	EXPECT_SAYS(
		"   4.00 MiB    384 KiB    384 KiB   4.00 MiB   4.00 MiB        0 B  /table\n",
		text);
	EXPECT_SAYS("  /lib\\033[2J\n", text);
	EXPECT_SAYS("Page cache: in all it read 4.02 MiB besides the 108 KiB",
		    wsetctl("report -v --files %s", path).out);
	text = wsetctl("report --files --top 1 --level 0 %s", path).out;
	EXPECT_SAYS("384 KiB   4.00 MiB        0 B  /table\n", text);
	EXPECT_SAYS("  60.0 KiB   64.0 KiB  2 more (see --top)\n", text);
	EXPECT_STATUS(1, wsetctl("report --files --level 5 %s", path));
}

TEST_F_TIMEOUT(files, sampling_blurs_only_what_is_mapped, TEST_SECONDS)
{
	json_t *files;

	NAME_ALL();
	files = files_of(end_story(&self->draft, 2));
	EXPECT_EQ(96U, pages_at(files, "rows.0.levels.1.touched"));
	EXPECT_TEXT("exact", files, "rows.0.levels.1.kind");
	EXPECT_EQ(15U, pages_at(files, "rows.2.levels.0.touched"));
	EXPECT_TEXT("estimate", files, "rows.2.levels.0.kind");
	EXPECT_TRUE(json_is_true(json_at(files, "rows.2.levels.1.may_be_low")));
	EXPECT_TRUE(json_is_true(json_at(files, "rows.2.levels.7.may_be_low")));
}

TEST_F_TIMEOUT(files, later_records_rename_and_delete, TEST_SECONDS)
{
	const char *path, *text;

	NAME(TABLE, 1, .inode = 1, .generation = 7, .path = "/old");
	NAME(TABLE, 2, .inode = 1, .generation = 7, .path = "/new");
	NAME(LOG, 1, .inode = 3, .generation = 1, .path = "/log");
	NAME(99, 2, .inode = 3, .generation = 2, .path = "/log");
	path = end_story(&self->draft, TICKS);
	text = wsetctl("report --files %s", path).out;
	EXPECT_SAYS("  /new (was /old)\n", text);
	EXPECT_SAYS("64.0 KiB  /log (deleted)\n", text);
	EXPECT_SAYS("  [name lost]\n", text);
}

/* One file after another at one address, and two of them under one path. */
TEST_F_TIMEOUT(files, a_mapping_is_of_the_file_that_had_its_path, TEST_SECONDS)
{
	json_t *files;

	for (unsigned int tick = 0; tick < 4; tick++) {
		const char *path = tick < 2 ? "/twice" : text_of("/%u", tick);

		NAME(0, draft_time(tick) + 1, 1, tick + 1, .size = MIB,
		     .path = path);
		wset_write_mapping(self->draft.writer,
				   &(struct wset_mapping){
					   draft_time(tick) + 1, DRAFT_PID,
					   DRAFT_BASE, DRAFT_BASE + MIB,
					   .path = path });
		draft_tick(&self->draft,
			   (uint64_t[WSET_LEVEL_TOTAL]){ 40 - 10 * tick, 40 });
	}
	files = files_of(draft_end(&self->draft));
	ASSERT_EQ(4U, integer_at(files, "count"));
	for (unsigned int i = 0; i < 4; i++)
		EXPECT_EQ(40 - 10 * i,
			  pages_at(files,
				   text_of("rows.%u.levels.7.mapped", i)));
	EXPECT_TEXT("/twice", files, "rows.1.path");
	EXPECT_TEXT("2", files, "rows.1.inode");
}

TEST_F_TIMEOUT(files, a_released_recording_has_its_mapped_files, TEST_SECONDS)
{
	const char *text = wsetctl("report --files " FIXTURE_FILE).out;
	json_t *files = files_of(FIXTURE_FILE);

	EXPECT_SAYS("/libc.so.6\n", text);
	EXPECT_SAYS("What is read or written is not seen", text);
	EXPECT_TRUE(json_is_false(json_at(files, "cache_seen")));
	EXPECT_TRUE(json_is_null(json_at(files, "levels.7.cache_bytes")));
}

TEST_F_TIMEOUT(files, the_summary_owns_up_to_unseen_reads, TEST_SECONDS)
{
	self->draft.target.unseen = WSET_UNSEEN_READS;
	draft_tick(&self->draft, (uint64_t[WSET_LEVEL_TOTAL]){ 1 });
	EXPECT_SAYS("That leaves out files",
		    wsetctl("report %s", draft_end(&self->draft)).out);
}

TEST_HARNESS_MAIN
