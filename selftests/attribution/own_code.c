// SPDX-License-Identifier: GPL-2.0
/* The preloaded library, and what only it needs, is not the program's memory. */
#include <sys/mman.h>

#include "lib/recording/cold.h"
#include "script.h"
#include "common/harness.h"

#define PRELOAD "/usr/lib/wset/preload/libwset-preload.so"
#define LIBC "/lib/libc.so.6"
#define UNWIND "/lib/libunwind.so.8.0.1"
#define GCC "/lib/libgcc_s.so.1"
#define LZMA "/lib/liblzma.so.5.4.1"
#define OTHER "/lib/libxml2.so.2"

/* Two pages of code, one of data, one of bss. The first lies across two ranges. */
#define IMAGE (4 * PAGE)
#define FIRST (GIB - PAGE)
#define LOAD(...) load((const char *[]){ __VA_ARGS__, NULL })

static struct script story, *const s = &story;
static struct wset_table *table;

/* Maps them end to end, as the loader does. Returns their size. */
static uint64_t load(const char **paths)
{
	uint64_t at = FIRST;

	script_begin(s, WSET_HEAP_ALLOCATIONS, NULL);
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

TEST_HARNESS_MAIN
