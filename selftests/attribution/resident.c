// SPDX-License-Identifier: GPL-2.0
/* Programs that give memory back, and what reports then call resident or cold. */
#include "lib/recording/cold.h"
#include "script.h"
#include "common/harness.h"
#include "common/tracking.h"

#define ANONYMOUS "[anonymous]"
#define HOT ARENA
#define IDLE (ARENA + GIB)
#define SCRATCH (ARENA + 2 * GIB)
#define PART (8 * MIB)
/* In RSS and in no census, as the preloaded library's ring is. */
#define OVERHEAD (3 * MIB)

static struct script story, *const s = &story;
static struct wset_table *stacks, *maps;

static void end_at_level(unsigned int level)
{
	script_end(s);
	stacks = wset_table_of_stacks(&s->owners, level);
	maps = wset_table_of_mappings(&s->owners, level);
}

/* One window, in which the program has all but left. */
static void tear_down(void)
{
	script_touch(s, HOT, PAGE);
	script_resident(s, HOT, PAGE);
	script_rss(s, PAGE + OVERHEAD);
	s->open.flags = WSET_SAMPLE_PARTIAL;
	script_at(s, 8);
	script_exit(s);
	script_tick(s);
}

/*
 * In each of 32 windows it loops over one part, and fills and gives back one of
 * eight others. @idle bytes are filled once. Every twelfth has a census, and
 * those of windows 0 and 24 may have @caught the same part, still resident.
 */
static void purge(uint64_t idle, bool caught)
{
	script_begin(s, WSET_HEAP_ALLOCATIONS, NULL);
	script_malloc(s, "hot", HOT, PART);
	script_malloc(s, "idle", IDLE, GIB);
	script_malloc(s, "scratch", SCRATCH, 8 * PART);
	script_touch(s, IDLE, idle);
	for (int i = 0; i < 32; i++) {
		uint64_t part = SCRATCH + i % 8 * PART;

		script_touch(s, HOT, PART);
		script_touch(s, part, PART);
		if (!(i % 12)) {
			script_resident(s, HOT, PART);
			script_resident(s, IDLE, idle);
		}
		if (caught && !(i % 24))
			script_resident(s, part, PART);
		script_rss(s, (1 + (caught && !(i % 24))) * PART + idle +
				      OVERHEAD);
		script_tick(s);
	}
	tear_down();
	end_at_level(0);
}

TEST(what_is_purged_is_not_resident)
{
	purge(0, false);
	EXPECT_EQ(2 * PART, usage_of(maps, ANONYMOUS)->touched);
	EXPECT_EQ(PART, usage_of(maps, ANONYMOUS)->resident);
	EXPECT_EQ(0, usage_of(maps, ANONYMOUS)->cold);
	EXPECT_EQ(0, usage_of(stacks, "scratch")->resident_cold);
	EXPECT_TRUE(maps->resident_stale);
}

TEST(a_census_that_catches_a_buffer_does_not_make_it_cold)
{
	purge(0, true);
	EXPECT_EQ(PART + 2 * PART / 32, usage_of(maps, ANONYMOUS)->resident);
	EXPECT_EQ(0, usage_of(stacks, "scratch")->resident_cold);
}

/* Of the 31 windows in which it is cold, two censuses vouch for the first 12. */
TEST(cold_memory_shows_beside_a_purge)
{
	const uint64_t idle = 64 * MIB;

	purge(idle, false);
	EXPECT_EQ(PART + idle, usage_of(maps, ANONYMOUS)->resident);
	EXPECT_BETWEEN(idle * 12 / 32, idle * 31 / 32,
		       usage_of(stacks, "idle")->resident_cold);
	/* In the others, a window's touched part is taken to be resident. */
	EXPECT_BETWEEN((idle - PART) * 31 / 32, idle * 31 / 32,
		       usage_of(maps, ANONYMOUS)->cold);
}

/* A block of 16 MiB is at a new address in each window, and is read whole. */
TEST(a_block_that_moves_is_resident_once)
{
	const uint64_t size = 16 * MIB;

	script_begin(s, WSET_HEAP_ALLOCATIONS, NULL);
	script_resident(s, SCRATCH, size);
	for (int i = 0; i < 10; i++) {
		script_at(s, 1);
		script_free(s, SCRATCH + (i - 1) * size);
		script_malloc(s, "grow", SCRATCH + i * size, size);
		script_touch(s, SCRATCH + i * size, size);
		script_rss(s, size + OVERHEAD);
		script_tick(s);
	}
	tear_down();
	end_at_level(0);
	EXPECT_EQ(size, usage_of(maps, ANONYMOUS)->resident);
	EXPECT_EQ(0, usage_of(maps, ANONYMOUS)->cold);
	EXPECT_EQ(size, usage_of(stacks, "grow")->resident);
	EXPECT_EQ(0, usage_of(stacks, "[no allocation];" ANONYMOUS)->cold);
}

/* No census sees the 32 MiB: they are filled, kept for 4 windows, and freed. */
TEST(memory_is_cold_until_rss_falls)
{
	script_begin(s, WSET_HEAP_ALLOCATIONS, NULL);
	script_resident(s, HOT, PAGE);
	for (int i = 0; i < 8; i++) {
		script_touch(s, HOT, PAGE);
		if (i == 1)
			script_touch(s, IDLE, 32 * MIB);
		script_rss(s, (i >= 1 && i <= 5) * 32 * MIB + PAGE + OVERHEAD);
		script_tick(s);
	}
	tear_down();
	end_at_level(0);
	EXPECT_EQ(PAGE + 32 * MIB * 5 / 8, usage_of(maps, ANONYMOUS)->resident);
	EXPECT_EQ(32 * MIB * 4 / 8, usage_of(maps, ANONYMOUS)->cold);
}

TEST(the_total_has_what_was_resident_at_the_end)
{
	script_begin(s, WSET_HEAP_ALLOCATIONS, NULL);
	script_touch(s, SCRATCH, 8 * PART);
	script_resident(s, SCRATCH, PART);
	script_tick(s);
	s->total.pages.value = 8 * PART / PAGE;
	end_at_level(WSET_LEVEL_TOTAL);
	EXPECT_EQ(8 * PART, usage_of(maps, ANONYMOUS)->touched);
	EXPECT_EQ(PART, usage_of(maps, ANONYMOUS)->resident);
	EXPECT_FALSE(maps->resident_stale);
}

/* Ten children, one after another in the first of @windows. */
static void take_turns(int windows)
{
	script_begin(s, WSET_HEAP_ALLOCATIONS, NULL);
	for (int i = 1; i <= 10; i++) {
		script_at(s, i);
		script_fork(s, SCRIPT_PID + i);
		s->pid = SCRIPT_PID + i;
		script_touch(s, SCRATCH, PART);
		script_resident(s, SCRATCH, PART);
		script_exit(s);
		s->pid = SCRIPT_PID;
	}
	script_resident(s, HOT, PAGE);
	s->manual = true;
	s->peak_rss_bytes = PART + PAGE;
	for (int i = 0; i < windows; i++)
		script_tick(s);
	end_at_level(0);
}

TEST(processes_that_have_left_are_not_resident)
{
	take_turns(2);
	EXPECT_EQ(PAGE, usage_of(maps, ANONYMOUS)->resident);
}

TEST(those_of_the_last_tick_stay_within_the_peak)
{
	struct wset_cold cold[WSET_LEVEL_TOTAL];

	take_turns(1);
	EXPECT_EQ(PART + PAGE, usage_of(maps, ANONYMOUS)->resident);
	wset_cold_compute(cold, s->recording);
	EXPECT_EQ(PART + PAGE, cold[0].resident_bytes);
}

TEST_HARNESS_MAIN
