// SPDX-License-Identifier: GPL-2.0
/* The preloaded library, and what only it needs, is not the program's memory. */
#include <sys/mman.h>

#include "lib/recording/overview.h"
#include "script.h"
#include "common/harness.h"

#define PRELOAD "/usr/lib/wset/preload/libwset-preload.so"
#define LIBC "/lib/libc.so.6"
#define UNWIND "/lib/libunwind.so.8.0.1"
#define GCC "/lib/libgcc_s.so.1"
#define LZMA "/lib/liblzma.so.5.4.1"
#define DL "/lib/libdl.so.2"
#define OTHER "/lib/libxml2.so.2"

/* Two pages of code, one of data, one of bss. The first lies across two ranges. */
#define IMAGE (4 * PAGE)
#define FIRST (GIB - PAGE)
#define LOAD(...) load((const char *[]){ __VA_ARGS__, NULL })

static struct script story, *const s = &story;
static struct wset_table *table;
static enum wset_heap_origin origin = WSET_HEAP_ALLOCATIONS;
static struct wset_thinning thinning;

/* Maps them end to end, as the loader does. Returns their size. */
static uint64_t load(const char **paths)
{
	uint64_t at = FIRST;

	script_begin_thinned(s, origin, NULL, thinning);
	for (; *paths; paths++, at += IMAGE) {
		s->now_ns++;
		script_map(s, *paths, at, IMAGE, PROT_READ);
		s->now_ns++;
		script_map(s, *paths, at, 2 * PAGE, PROT_READ | PROT_EXEC);
		script_map(s, *paths, at + 2 * PAGE, PAGE,
			   PROT_READ | PROT_WRITE);
		script_map(s, "", at + 3 * PAGE, PAGE, PROT_READ | PROT_WRITE);
	}
	return at - FIRST;
}

static const struct wset_series *end_at_level(unsigned int level)
{
	script_end(s);
	table = wset_table_of_mappings(&s->owners, level);
	return &s->recording->report.series[level];
}

static uint64_t touch_all(uint64_t size)
{
	script_touch(s, FIRST, size);
	script_tick(s);
	return end_at_level(0)->level.last.pages.value * PAGE;
}

TEST(a_c_program_is_left_with_libc)
{
	EXPECT_EQ(IMAGE, touch_all(LOAD(PRELOAD, LIBC, GCC, UNWIND, LZMA)));
	EXPECT_EQ(IMAGE, table->touched);
	EXPECT_EQ(3 * PAGE, usage_of(table, LIBC)->touched);
	EXPECT_EQ(WSET_KIND_EXACT, table->kind);
}

TEST(without_libunwind_only_libdl_is_the_librarys)
{
	EXPECT_EQ(2 * IMAGE, touch_all(LOAD(PRELOAD, LIBC, DL, GCC)));
	EXPECT_EQ(0, usage_of(table, DL)->touched);
}

TEST(what_the_program_names_is_its_own)
{
	EXPECT_EQ(3 * IMAGE, touch_all(LOAD(PRELOAD, GCC, UNWIND, LIBC, LZMA)));
	EXPECT_EQ(0, usage_of(table, LZMA)->touched);
}

TEST(so_is_what_another_library_may_need)
{
	EXPECT_EQ(4 * IMAGE,
		  touch_all(LOAD(PRELOAD, OTHER, LIBC, GCC, UNWIND, LZMA)));
	EXPECT_EQ(0, usage_of(table, UNWIND)->touched);
}

TEST(without_the_library_all_counts)
{
	EXPECT_EQ(4 * IMAGE, touch_all(LOAD(LIBC, GCC, UNWIND, LZMA)));
}

TEST(the_librarys_file_counts_when_it_is_only_read)
{
	LOAD(LIBC);
	script_map(s, PRELOAD, FIRST + IMAGE, IMAGE, PROT_READ);
	EXPECT_EQ(2 * IMAGE, touch_all(2 * IMAGE));
}

TEST(it_is_neither_resident_nor_cold)
{
	uint64_t size = LOAD(PRELOAD, LIBC, GCC, UNWIND, LZMA);
	struct wset_cold cold[WSET_LEVEL_TOTAL];

	s->manual = true;
	script_touch(s, FIRST, IMAGE + PAGE);
	script_resident(s, FIRST, size);
	script_tick(s);
	end_at_level(0);
	wset_cold_compute(cold, s->recording);
	EXPECT_EQ(IMAGE, cold[0].resident_bytes);
	EXPECT_EQ(IMAGE - PAGE, cold[0].cold_bytes);
	EXPECT_EQ(IMAGE / PAGE, s->recording->censuses[0].pages);
	EXPECT_EQ(0, usage_of(table, GCC)->cold);
}

TEST(the_peak_may_move_to_another_window)
{
	const struct wset_series *series;

	LOAD(PRELOAD, LIBC);
	script_touch(s, FIRST, IMAGE + PAGE);
	script_tick(s);
	script_touch(s, FIRST + IMAGE, 2 * PAGE);
	script_tick(s);
	series = end_at_level(0);
	EXPECT_EQ(1, series->samples[0].pages.value);
	EXPECT_EQ(1, series->samples[0].pages.high);
	EXPECT_EQ(2, series->level.peak_pages.pages.value);
	EXPECT_EQ(2, series->stats.units[WSET_UNIT_PAGES].p95);
}

TEST(the_total_loses_a_page_once_for_all_windows_and_children)
{
	uint64_t size = LOAD(PRELOAD, LIBC);

	script_fork(s, 101);
	script_touch(s, FIRST, size);
	s->pid = 101;
	s->repeats = true;
	script_touch(s, FIRST, size);
	script_tick(s);
	s->repeats = false;
	script_touch(s, FIRST, 2 * PAGE);
	script_tick(s);
	s->total.pages.value = size / PAGE;
	s->total.file_pages = 4;
	EXPECT_EQ(IMAGE / PAGE,
		  end_at_level(WSET_LEVEL_TOTAL)->level.last.pages.value);
	EXPECT_EQ(2, wset_report_total(&s->recording->report)->file_pages);
	EXPECT_EQ(IMAGE, table->touched);
	EXPECT_EQ(WSET_KIND_EXACT, table->kind);
}

TEST(hints_stay_with_their_pages)
{
	uint64_t lines[] = { 0, 0x7 };
	struct wset_range range = { .pid = SCRIPT_PID,
				    .address = GIB,
				    .bitmap = { 0xc },
				    .lines = lines };

	LOAD(PRELOAD, LIBC);
	range.time_ns = s->open.start_ns + WINDOW_NS;
	wset_write_range(s->writer, &range);
	s->open.pages.value = 2;
	script_tick(s);
	end_at_level(0);
	EXPECT_EQ(PAGE, table->touched);
	EXPECT_EQ(3 * WSET_LINE_SIZE, usage_of(table, LIBC)->lines);
}

/* As with --sizes, there are no stacks to make a report load the mappings. */
TEST(a_report_that_asks_for_no_parts_deducts_too)
{
	origin = WSET_HEAP_NONE;
	LOAD(PRELOAD, LIBC);
	s->parts = 0;
	EXPECT_EQ(IMAGE, touch_all(2 * IMAGE));
	EXPECT_EQ(1, wset_spaces_count(s->recording->spaces));
}

/* As the module counts them: with our pages. */
static void set_parts(struct wset_sample *sample, uint64_t live, uint64_t cold)
{
	sample->has_live = true;
	sample->live =
		(struct wset_figure){ WSET_KIND_EXACT, live, live, live };
	sample->cold =
		(struct wset_figure){ WSET_KIND_EXACT, cold, cold, cold };
}

#define EXPECT_PARTS(in_live, in_cold, sample)            \
	do {                                              \
		EXPECT_EQ(in_live, (sample)->live.value); \
		EXPECT_EQ(in_live, (sample)->live.high);  \
		EXPECT_EQ(in_cold, (sample)->cold.value); \
		EXPECT_EQ(in_cold, (sample)->cold.low);   \
	} while (0)

TEST(samples_have_it_neither_live_nor_cold)
{
	uint64_t size = LOAD(PRELOAD, LIBC);
	const struct wset_series *series;
	struct wset_overview overview;

	script_touch(s, FIRST + PAGE, IMAGE);
	script_resident(s, FIRST, size);
	set_parts(&s->open, 3 + 1, 1 + 3);
	script_tick(s);
	for (int i = 0; i < 2; i++) {
		script_touch(s, FIRST + IMAGE - PAGE, 3 * PAGE);
		set_parts(&s->open, 1 + 2, 3 + 2);
		script_tick(s);
	}
	s->total.pages.value = 3 + 2;
	set_parts(&s->total, 3 + 2, 1 + 2);
	series = end_at_level(0);
	EXPECT_PARTS(1, 3, &series->samples[0]);
	EXPECT_PARTS(2, 2, &series->samples[1]);
	EXPECT_PARTS(2, 2, &series->level.last);
	EXPECT_PARTS(2, 2, wset_report_total(&s->recording->report));
	EXPECT_EQ(2, series->level.peak_live);
	wset_overview_compute(&overview, s->recording);
	EXPECT_EQ(IMAGE, overview.cold[0].resident_bytes);
	EXPECT_EQ(2 * PAGE, overview.cold[0].cold_bytes);
}

TEST(what_left_with_a_process_is_not_deducted_again)
{
	const struct wset_series *series;

	LOAD(PRELOAD, LIBC);
	script_fork(s, 101);
	script_touch(s, FIRST, PAGE);
	script_touch(s, FIRST + IMAGE, IMAGE);
	s->pid = 101;
	script_touch(s, FIRST + PAGE, PAGE);
	s->repeats = true;
	script_touch(s, FIRST, PAGE);
	s->repeats = false;
	set_parts(&s->open, 2 + 4, 0);
	script_tick(s);
	script_at(s, 8);
	wset_write_process(s->writer,
			   &(struct wset_process){ s->now_ns, s->pid,
						   .origin = WSET_ORIGIN_EXIT,
						   "program" });
	s->pid = SCRIPT_PID;
	script_touch(s, FIRST + IMAGE, PAGE);
	set_parts(&s->open, 1, 1 + 3);
	script_tick(s);
	series = end_at_level(0);
	EXPECT_PARTS(4, 0, &series->samples[0]);
	EXPECT_PARTS(1, 3, &series->samples[1]);
}

TEST(live_stays_within_pages_when_a_child_has_a_copy)
{
	const struct wset_series *series;

	LOAD(PRELOAD, LIBC);
	script_fork(s, 101);
	script_touch(s, FIRST + IMAGE - PAGE, 2 * PAGE);
	s->pid = 101;
	script_touch(s, FIRST + IMAGE - PAGE, PAGE);
	set_parts(&s->open, 2 + 1, 0);
	script_tick(s);
	series = end_at_level(0);
	EXPECT_PARTS(1, 0, &series->samples[0]);
}

/* Seed 0 draws tick 0x2f of 64, after three lead-ins. */
TEST(only_windows_that_thinning_omits_keep_it)
{
	const struct wset_series *series;

	thinning.shift = 6;
	LOAD(PRELOAD, LIBC);
	script_resident(s, FIRST, 2 * IMAGE);
	for (int i = 0; i <= 0x2f; i++) {
		if (i >= 0x2c)
			script_touch(s, FIRST + IMAGE - PAGE, 2 * PAGE);
		s->open.pages.value = 1 + 1;
		set_parts(&s->open, 1 + 1, 3 + 3);
		script_tick(s);
	}
	series = end_at_level(0);
	EXPECT_PARTS(2, 6, &series->samples[0x2b]);
	EXPECT_PARTS(1, 3, &series->samples[0x2c]);
	EXPECT_PARTS(1, 3, &series->samples[0x2f]);
	EXPECT_EQ(PAGE, table->touched);
}

TEST_HARNESS_MAIN
