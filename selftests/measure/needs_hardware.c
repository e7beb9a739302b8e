// SPDX-License-Identifier: GPL-2.0
/*
 * Mistakes that only a real MMU shows. An emulator has a TLB, but no PCIDs and
 * no paging-structure caches, so there these can fail but not pass. Run them on
 * hardware or KVM, with pti=on and pti=off.
 *
 * Complete hints keep the puppet's own pages out, so one lost page shows.
 */
#include <poll.h>

#include "measure.h"

#define TINY_PAGES 8 /* fits any first-level TLB, with its shadow */
#define TINY (TINY_PAGES * PAGE)
#define ROUNDS 48
#define RACE_TABLES 128
#define RACE_PAGES 4 /* in each table */
#define RACE_ROUNDS 8
#define RACE_SPINS 65536 /* between two pages: of the order of one scan */

#define TEST_HARDWARE(name)                                        \
	static void check_##name(TEST_PARAMETERS);                 \
	TEST_PUPPET(name)                                          \
	{                                                          \
		check_##name(_metadata, puppet);                   \
		if (cpu_is_emulated() && __test_passed(_metadata)) \
			SKIP(return, NO_MMU);                      \
	}                                                          \
	static void check_##name(TEST_PARAMETERS)

#define NO_MMU \
	"the emulator has no PCIDs or paging-structure caches: set WSET_ACCEL=kvm"

static uint64_t track_tightly(struct puppet *puppet, bool flush_all_cpus)
{
	setting_change(WSET_PARAMETER("flush_all_cpus"), "%d", flush_all_cpus);
	shadow_start(puppet, WSET_HINTS_COMPLETE);
	return track_manual(puppet->pid);
}

static long step_hinted_loop(const unsigned long *arg)
{
	do {
		step_hinted_write(arg);
	} while (puppet_next_pass());
	return 0;
}

/* The flush finds the target running, now and then just after a move. */
static void check_spinning(TEST_PARAMETERS, bool flush_all_cpus)
{
	unsigned long start = fill(puppet, TINY);
	uint64_t id = track_tightly(puppet, flush_all_cpus);

	puppet_begin(puppet, step_hinted_loop, start, TINY, PAGE);
	for (unsigned int round = 0; round < ROUNDS; round++) {
		if (round % 4 == 0)
			puppet_pin(puppet, round / 4);
		puppet_await_pass(puppet);
		EXPECT_PAGES_BESIDE(TINY_PAGES, 0, tick(id));
	}
}

TEST_HARDWARE(a_tiny_loop_that_migrates_is_always_seen)
{
	check_spinning(_metadata, puppet, false);
}

TEST_HARDWARE(a_tiny_loop_that_migrates_is_seen_when_all_cpus_flush)
{
	check_spinning(_metadata, puppet, true);
}

/*
 * The flush finds the target asleep. The CPU that it last ran on is lazy, the
 * one before still holds its PCID, and it wakes on each in turn.
 */
static void check_sleeping(TEST_PARAMETERS, bool flush_all_cpus)
{
	unsigned long start = fill(puppet, TINY);
	uint64_t id = track_tightly(puppet, flush_all_cpus);

	for (unsigned int round = 0; round < ROUNDS; round++) {
		for (unsigned int i = 0; i < 2; i++) {
			puppet_pin(puppet, round / 2 + i);
			shadow_write(puppet, start, TINY, PAGE);
		}
		EXPECT_PAGES_BESIDE(TINY_PAGES, 0, tick(id));
		puppet_pin(puppet, round / 2 + round % 2);
		shadow_write(puppet, start, TINY, PAGE);
		EXPECT_PAGES_BESIDE(TINY_PAGES, 0, tick(id));
	}
}

TEST_HARDWARE(a_sleeper_is_seen_on_whichever_cpu_it_wakes)
{
	check_sleeping(_metadata, puppet, false);
}

TEST_HARDWARE(a_sleeper_is_seen_when_all_cpus_flush)
{
	check_sleeping(_metadata, puppet, true);
}

/*
 * Touches each page once. A table's first page caches its PMD entry, and the
 * others may go through that copy after the scan has cleared the real one.
 */
static long step_wake_tables(const unsigned long *arg)
{
	unsigned int seed = arg[1];

	for (size_t i = 0; i < (size_t)RACE_TABLES * RACE_PAGES; i++) {
		/* Entries far apart, which no TLB merges or prefetches. */
		unsigned long page = arg[0] + i * (HUGE_PAGE / RACE_PAGES);

		step_hinted_write((unsigned long[]){ page, 1, 1 });
		for (int spins = rand_r(&seed) % RACE_SPINS; spins; spins--)
			asm volatile("");
	}
	return 0;
}

TEST_HARDWARE(a_table_that_wakes_during_a_scan_strands_no_page)
{
	const size_t size = RACE_TABLES * HUGE_PAGE;
	struct pollfd done = { .fd = puppet->socket, .events = POLLIN };
	unsigned long start = puppet_map(puppet, size, THP_OFF);
	uint64_t id = track_tightly(puppet, false);

	/* Faults, which would walk the tables afresh, are got over with. */
	shadow_write(puppet, start, size, HUGE_PAGE / RACE_PAGES);
	ticks(id, 4);
	for (int round = 0; round < RACE_ROUNDS; round++) {
		uint64_t pages = 0;

		puppet_begin(puppet, step_wake_tables, start, round);
		while (!poll(&done, 1, 0))
			pages += tick(id).pages.value;
		puppet_finish(puppet);
		for (int i = 0; i < 4; i++)
			pages += tick(id).pages.value;
		EXPECT_EQ(RACE_TABLES * RACE_PAGES, pages);
	}
	exit_and_await(puppet, id);
	EXPECT_EQ(0, target_of(id).stranded);
}

TEST_HARNESS_MAIN
