// SPDX-License-Identifier: GPL-2.0
/* The rules of docs/reference/stacks.md, each on the smallest story for it. */
#include <sys/mman.h>

#include "lib/symbols/globals.h"
#include "script.h"
#include "common/harness.h"

#define UNOWNED "[no allocation];[anonymous]"
#define READ_WRITE (PROT_READ | PROT_WRITE)

static struct script story, *const s = &story;
static struct wset_table *table;

static void end_at_level(unsigned int level)
{
	script_end(s);
	table = wset_table_of_stacks(&s->owners, level);
}

static const struct wset_usage *of(const char *name)
{
	return usage_of(table, name);
}

TEST(a_shared_page_is_divided_by_bytes)
{
	script_begin(s, WSET_HEAP_ALLOCATIONS, NULL);
	script_malloc(s, "a", ARENA + 16, 1000);
	script_malloc(s, "b", ARENA + 1024, 2 * PAGE);
	script_touch(s, ARENA, PAGE);
	script_tick(s);
	end_at_level(0);
	EXPECT_EQ(1000, of("a")->touched);
	EXPECT_EQ(3072, of("b")->touched);
	EXPECT_EQ(5120, of("b")->cold);
	EXPECT_EQ(24, of(UNOWNED)->touched);
	EXPECT_EQ(PAGE, table->touched);
}

TEST(a_hinted_page_is_divided_by_lines_used)
{
	script_begin(s, WSET_HEAP_ALLOCATIONS, NULL);
	script_malloc(s, "three", ARENA, 1024);
	script_malloc(s, "one", ARENA + 1024, 1024);
	script_malloc(s, "none", ARENA + 2048, 2048);
	s->lines = 0x10007;
	script_touch(s, ARENA, PAGE);
	script_tick(s);
	end_at_level(0);
	EXPECT_EQ(3072, of("three")->touched);
	EXPECT_EQ(192, of("three")->lines);
	EXPECT_EQ(0, of("three")->cold);
	EXPECT_EQ(1024, of("one")->touched);
	EXPECT_EQ(0, of("none")->touched);
	EXPECT_EQ(2048, of("none")->cold);
}

TEST(a_reused_address_goes_to_its_owner_in_each_window)
{
	const struct wset_point *point;
	const struct wset_row *row;

	script_begin(s, WSET_HEAP_ALLOCATIONS, NULL);
	script_malloc(s, "first", ARENA, PAGE);
	script_touch(s, ARENA, PAGE);
	script_tick(s);
	script_free(s, ARENA);
	script_malloc(s, "second", ARENA, 3 * PAGE);
	script_touch(s, ARENA, 3 * PAGE);
	script_tick(s);
	end_at_level(0);
	EXPECT_EQ(PAGE / 2, of("first")->touched);
	EXPECT_EQ(3 * PAGE / 2, of("second")->touched);
	row = table->rows->pdata[0];
	ASSERT_EQ(1, row->points->len);
	point = (void *)row->points->data;
	EXPECT_EQ(1, point->window);
	EXPECT_EQ(3 * PAGE, point->bytes);
}

TEST(several_owners_in_a_window_share_by_time)
{
	script_begin(s, WSET_HEAP_ALLOCATIONS, NULL);
	script_malloc(s, "long", ARENA, 2 * PAGE);
	script_at(s, 3);
	script_free(s, ARENA);
	script_at(s, 8);
	script_malloc(s, "short", ARENA + PAGE, 2 * PAGE);
	script_at(s, 9);
	script_free(s, ARENA + PAGE);
	script_touch(s, ARENA, 3 * PAGE);
	script_tick(s);
	end_at_level(0);
	EXPECT_EQ(PAGE + 3072, of("long")->touched);
	EXPECT_EQ(PAGE + 1024, of("short")->touched);
	EXPECT_EQ(PAGE + 1024, of("short")->held);
	EXPECT_EQ(0, of("short")->cold);
	EXPECT_EQ(0, of(UNOWNED)->touched);
}

TEST(a_hole_in_a_mapping_leaves_both_ends)
{
	script_begin(s, WSET_HEAP_ALLOCATIONS, NULL);
	script_event(s, WSET_HEAP_MAP, ARENA, 8 * PAGE, script_stack(s, "map"));
	script_event(s, WSET_HEAP_UNMAP, ARENA + PAGE, 2 * PAGE, WSET_NO_STACK);
	script_free(s, ARENA);
	script_touch(s, ARENA, 4 * PAGE);
	script_tick(s);
	end_at_level(0);
	EXPECT_EQ(2 * PAGE, of("map")->touched);
	EXPECT_EQ(6 * PAGE, of("map")->held);
	EXPECT_EQ(2 * PAGE, of(UNOWNED)->touched);
}

TEST(what_a_child_inherits_counts_once)
{
	script_begin(s, WSET_HEAP_ALLOCATIONS, NULL);
	script_malloc(s, "shared", ARENA, 4 * PAGE);
	script_fork(s, 101);
	script_touch(s, ARENA, 2 * PAGE);
	s->pid = 101;
	script_touch(s, ARENA + 2 * PAGE, PAGE);
	s->repeats = true;
	script_touch(s, ARENA, 2 * PAGE);
	script_tick(s);
	end_at_level(0);
	EXPECT_EQ(3 * PAGE, of("shared")->touched);
	EXPECT_EQ(4 * PAGE, of("shared")->held);
	EXPECT_EQ(PAGE, of("shared")->cold);
	EXPECT_EQ(3 * PAGE, table->touched);
}

TEST(a_child_keeps_what_its_parent_frees)
{
	script_begin(s, WSET_HEAP_ALLOCATIONS, NULL);
	script_malloc(s, "old", ARENA, PAGE);
	script_fork(s, 101);
	script_tick(s);
	script_free(s, ARENA);
	script_malloc(s, "new", ARENA, 2 * PAGE);
	script_touch(s, ARENA, 2 * PAGE);
	s->pid = 101;
	script_touch(s, ARENA, PAGE);
	script_tick(s);
	end_at_level(0);
	EXPECT_EQ(PAGE / 2, of("old")->touched);
	EXPECT_EQ(PAGE, of("new")->touched);
}

TEST(exit_and_exec_give_memory_up)
{
	script_begin(s, WSET_HEAP_ALLOCATIONS, NULL);
	script_fork(s, 101);
	script_malloc(s, "execs", ARENA, 4 * PAGE);
	s->pid = 101;
	script_malloc(s, "exits", ARENA, 8 * PAGE);
	script_at(s, 8);
	script_exit(s);
	s->pid = SCRIPT_PID;
	script_event(s, WSET_HEAP_EXEC, 0, 0, WSET_NO_STACK);
	for (int i = 0; i < 4; i++)
		script_tick(s);
	end_at_level(0);
	EXPECT_EQ(PAGE, of("execs")->held);
	EXPECT_EQ(2 * PAGE, of("exits")->held);
}

TEST(a_huge_page_is_a_bound)
{
	script_begin(s, WSET_HEAP_ALLOCATIONS, NULL);
	script_malloc(s, "huge", ARENA, HUGE_PAGE);
	script_malloc(s, "small", ARENA + HUGE_PAGE, PAGE);
	script_touch(s, ARENA + HUGE_PAGE, PAGE);
	s->range_flags = WSET_RANGE_HUGE;
	script_touch(s, ARENA, HUGE_PAGE);
	script_tick(s);
	end_at_level(0);
	EXPECT_EQ(WSET_KIND_BOUND, table->kind);
	EXPECT_EQ(HUGE_PAGE, of("huge")->huge);
	EXPECT_EQ(0, of("small")->huge);
	EXPECT_EQ(HUGE_PAGE + PAGE, table->touched);
}

TEST(lost_ranges_get_a_row)
{
	script_begin(s, WSET_HEAP_ALLOCATIONS, NULL);
	script_touch(s, ARENA, PAGE);
	s->open.pages.value += 5;
	script_tick(s);
	end_at_level(0);
	EXPECT_EQ(5 * PAGE, of("[ranges lost]")->touched);
	EXPECT_EQ(6 * PAGE, table->touched);
	EXPECT_EQ(WSET_KIND_ESTIMATE, table->kind);
}

TEST(sampled_and_partial_windows_are_left_out)
{
	script_begin(s, WSET_HEAP_ALLOCATIONS, NULL);
	script_touch(s, ARENA, 2 * PAGE);
	script_tick(s);
	script_touch(s, ARENA, 64 * PAGE);
	s->open.shift = 2;
	script_tick(s);
	script_touch(s, ARENA, 64 * PAGE);
	s->open.flags = WSET_SAMPLE_PARTIAL;
	script_tick(s);
	end_at_level(0);
	EXPECT_EQ(1, table->windows->len);
	EXPECT_EQ(1, table->sampled);
	EXPECT_EQ(1, table->left_irregular);
	EXPECT_EQ(2 * PAGE, table->touched);
}

TEST(the_total_is_the_union)
{
	script_begin(s, WSET_HEAP_ALLOCATIONS, NULL);
	script_malloc(s, "a", ARENA, 8 * PAGE);
	script_touch(s, ARENA, 3 * PAGE);
	script_tick(s);
	script_touch(s, ARENA + PAGE, 4 * PAGE);
	script_tick(s);
	s->total.pages.value = 5;
	end_at_level(WSET_LEVEL_TOTAL);
	EXPECT_EQ(5 * PAGE, of("a")->touched);
	EXPECT_EQ(3 * PAGE, of("a")->cold);
	EXPECT_EQ(WSET_KIND_EXACT, table->kind);
}

TEST(the_total_may_have_two_frames_at_an_address)
{
	script_begin(s, WSET_HEAP_ALLOCATIONS, NULL);
	for (int i = 0; i < 2; i++) {
		script_touch(s, ARENA, PAGE);
		script_tick(s);
	}
	s->total.pages.value = 2;
	end_at_level(WSET_LEVEL_TOTAL);
	EXPECT_EQ(PAGE, of("[replaced pages]")->touched);
	EXPECT_EQ(WSET_KIND_EXACT, table->kind);
}

TEST(older_pages_are_before_attach)
{
	script_begin(s, WSET_HEAP_FAULTS, NULL);
	script_at(s, 1);
	script_event(s, WSET_HEAP_TOUCH, ARENA, PAGE, script_stack(s, "first"));
	script_event(s, WSET_HEAP_TOUCH, ARENA + 3 * PAGE, PAGE,
		     script_stack(s, "first"));
	script_map(s, "/data", GIB, PAGE, PROT_READ);
	script_touch(s, ARENA, 3 * PAGE);
	script_touch(s, GIB, PAGE);
	script_resident(s, ARENA, 9 * PAGE);
	script_tick(s);
	end_at_level(0);
	EXPECT_EQ(PAGE, of("first")->touched);
	EXPECT_EQ(PAGE, of("first")->cold);
	EXPECT_EQ(2 * PAGE, of("[before attach];[anonymous]")->touched);
	EXPECT_EQ(5 * PAGE, of("[before attach];[anonymous]")->cold);
	EXPECT_EQ(PAGE, of("[no fault seen];/data")->touched);
}

TEST(without_levels_there_are_bytes_allocated)
{
	script_begin(s, WSET_HEAP_ALLOCATIONS, NULL);
	for (int i = 0; i < 3; i++) {
		script_malloc(s, "...;f", ARENA, 100);
		script_malloc(s, "...;f", ARENA + 128, 50);
		script_free(s, ARENA);
		script_free(s, ARENA + 128);
	}
	end_at_level(WSET_LEVEL_TOTAL);
	EXPECT_EQ(0, table->windows->len);
	EXPECT_EQ(450, of("[cut];f")->allocated);
	EXPECT_EQ(6, of("[cut];f")->allocations);
	EXPECT_EQ(150, of("[cut];f")->peak);
}

TEST(a_site_is_outside_the_wrappers)
{
	const struct wset_row *row;

	script_begin(s, WSET_HEAP_ALLOCATIONS, NULL);
	script_malloc(s, "main;alloc_table;xcalloc;zmalloc", ARENA, 1);
	end_at_level(0);
	row = table->rows->pdata[0];
	EXPECT_STREQ("alloc_table", row->frames[wset_row_site(row)]->function);
}

/* The names are as rustc and libiberty spell them. */
TEST(a_site_is_outside_the_standard_library)
{
	static const struct {
		const char *function, *file;
		bool standard;
	} cases[] = {
		{ "alloc::alloc::alloc", "", true },
		{ "__rustc::__rdl_alloc", "", true },
		{ "<alloc::vec::Vec<T> as core::clone::Clone>::clone", "",
		  true },
		{ "<u8 as alloc::vec::spec_from_elem::SpecFromElem>::from_elem",
		  "", true },
		{ "{closure#0}", "/rustc/4d91de4e/library/core/src/option.rs",
		  true },
		{ "<shop::Basket as core::clone::Clone>::clone", "", false },
		{ "<T as shop::Fill>::fill", "", false },
		{ "shop::Cache<alloc::string::String>::fill", "/src/shop.rs",
		  false },
		{ "core::Engine::load(int)", "/src/engine.cc", false },
		{ "core::load(std::vector<int>)", "", false },
		{ "<hashbrown::map::HashMap<K,V> as core::iter::Extend<(K,V)>>::extend",
		  "", true },
		{ "__memset_avx2_unaligned_erms", "", true },
		{ "memcpy", "", true },
		{ "read", "", true },
		{ "read_archive", "", false },
		{ "memset_rows", "", false },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		const struct wset_frame inner = { .function = cases[i].function,
						  .file = cases[i].file,
						  .object = "" };
		const struct wset_frame outer = { .function = "main",
						  .file = "",
						  .object = "" };
		const struct wset_frame *frames[] = { &inner, &outer };
		const struct wset_row row = { .frames = frames, .depth = 2 };

		EXPECT_EQ(cases[i].standard, wset_row_site(&row))
		TH_LOG("%s", inner.function);
	}
}

TEST(cold_is_not_resident_less_touched)
{
	script_begin(s, WSET_HEAP_NONE, NULL);
	script_touch(s, ARENA, 4 * PAGE);
	script_resident(s, ARENA + 3 * PAGE, 5 * PAGE);
	script_tick(s);
	script_end(s);
	table = wset_table_of_mappings(&s->owners, 0);
	EXPECT_EQ(4 * PAGE, of("[anonymous]")->cold);
	EXPECT_FALSE(table->resident_stale);
}

TEST(pages_touched_since_a_census_are_resident)
{
	script_begin(s, WSET_HEAP_NONE, NULL);
	script_resident(s, ARENA, PAGE);
	script_tick(s);
	script_touch(s, ARENA + PAGE, 3 * PAGE);
	script_tick(s);
	script_tick(s);
	script_end(s);
	table = wset_table_of_mappings(&s->owners, 0);
	EXPECT_EQ((1 + 4 + 4) * PAGE / 3, of("[anonymous]")->resident);
	EXPECT_EQ((1 + 1 + 4) * PAGE / 3, of("[anonymous]")->cold);
	EXPECT_TRUE(table->resident_stale);
}

/* A page of code, one of data, and two of bss; and a thread's stack. */
static void load_library(void)
{
	static const struct wset_variable variables[] = {
		{ "counter", PAGE + 8, 8 },
		{ "buffer", 2 * PAGE - 96, 2 * PAGE },
	};
	struct wset_image image = { 1,	 SCRIPT_PID,	 s->now_ns,
				    GIB, GIB + 4 * PAGE, GIB };

	script_map(s, "/lib/z.so", GIB, 2 * PAGE, PROT_READ | PROT_EXEC);
	script_map(s, "", GIB + 2 * PAGE, 3 * PAGE, READ_WRITE);
	script_map(s, "", 2 * GIB, 9 * PAGE, PROT_NONE);
	script_map(s, "", 2 * GIB + PAGE, 8 * PAGE, READ_WRITE);
	wset_image_encode(wset_writer_record(s->writer, WSET_BLOCK_GLOBALS),
			  &image);
	for (size_t i = 0; i < ARRAY_SIZE(variables); i++)
		wset_variable_encode(wset_writer_record(s->writer,
							WSET_BLOCK_GLOBALS),
				     1, &variables[i]);
}

TEST(mappings_and_variables_have_names)
{
	script_begin(s, WSET_HEAP_NONE, NULL);
	load_library();
	script_touch(s, GIB + PAGE, 2 * PAGE);
	script_touch(s, GIB + 4 * PAGE, PAGE);
	script_touch(s, 2 * GIB + 8 * PAGE, PAGE);
	script_resident(s, GIB, 5 * PAGE);
	script_tick(s);
	script_end(s);
	table = wset_table_of_mappings(&s->owners, 0);
	EXPECT_EQ(2 * PAGE, of("/lib/z.so")->touched);
	EXPECT_EQ(4 * PAGE, of("/lib/z.so")->resident);
	EXPECT_EQ(PAGE, of("[anonymous]")->touched);
	EXPECT_EQ(PAGE, of("[thread stacks]")->touched);
	wset_table_free(table);
	table = wset_table_of_globals(&s->owners, 0);
	EXPECT_EQ(8, of("counter")->touched);
	EXPECT_EQ(PAGE + 96, of("buffer")->touched);
	EXPECT_EQ(PAGE - 96, of("buffer")->cold);
}

TEST(an_unloaded_library_has_no_variables)
{
	script_begin(s, WSET_HEAP_NONE, NULL);
	load_library();
	script_at(s, 1);
	script_map(s, "", GIB, 4 * PAGE, READ_WRITE);
	script_touch(s, GIB, 4 * PAGE);
	script_tick(s);
	script_end(s);
	table = wset_table_of_globals(&s->owners, 0);
	EXPECT_EQ(0, table->rows->len);
}

static unsigned int default_level(size_t ticks, unsigned int sampled_levels)
{
	static struct wset_sample exact[1000], sampled[1000];
	struct wset_recording recording = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(sampled); i++)
		sampled[i].shift = 2;
	for (unsigned int level = 0; level < WSET_LEVEL_TOTAL; level++) {
		recording.report.series[level].count = ticks >> 2 * level;
		recording.report.series[level].samples =
			level < sampled_levels ? sampled : exact;
	}
	return wset_default_level(&recording);
}

TEST(the_default_level_grows_with_the_run)
{
	EXPECT_EQ(WSET_LEVEL_TOTAL, default_level(1, 0));
	EXPECT_EQ(0, default_level(2, 0));
	EXPECT_EQ(0, default_level(39, 0));
	EXPECT_EQ(1, default_level(40, 0));
	EXPECT_EQ(3, default_level(1000, 0));
	EXPECT_EQ(4, default_level(1000, 4));
}

TEST_HARNESS_MAIN
