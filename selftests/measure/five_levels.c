// SPDX-License-Identifier: GPL-2.0
/* Addresses that only 5-level paging has. */
#include "measure.h"

#define FOUR_LEVELS_END (1UL << 47)
#define PGD_SPAN (1UL << 48)
#define P4D_SPAN (1UL << 39)
#define FIVE_LEVELS_END ((1UL << 56) - PAGE)

#define SIZE (4 * MIB)
#define PAGES (SIZE / PAGE)
#define NO_FIVE_LEVELS "needs 5-level paging: selftests/guest/run -5"

/* The kernel hides the flag unless it uses all five. */
static bool has_five_levels(void)
{
	char text[8 * KIB];

	if (!file_read("/proc/cpuinfo", text, sizeof(text)))
		fatal("cannot read /proc/cpuinfo: %m");
	return strstr(text, " la57");
}

static void map_at(struct puppet *puppet, unsigned long start, int advice)
{
	puppet_syscall(puppet, SYS_mmap, start, SIZE, PROT_READ | PROT_WRITE,
		       MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1,
		       0);
	puppet_syscall(puppet, SYS_madvise, start, SIZE, advice);
}

TEST_PUPPET(memory_above_47_bits_counts_by_the_page)
{
	/* The first two are the same to a walk that drops the top bits. */
	const unsigned long starts[] = {
		GIB_ALIGNED,
		GIB_ALIGNED + PGD_SPAN,
		FOUR_LEVELS_END,
		FOUR_LEVELS_END + P4D_SPAN - SIZE / 2,
		2 * PGD_SPAN - SIZE / 2,
		FIVE_LEVELS_END - SIZE,
	};
	const size_t count = ARRAY_SIZE(starts);
	uint64_t id;

	if (!has_five_levels())
		SKIP(return, NO_FIVE_LEVELS);
	for (size_t i = 0; i < count; i++) {
		map_at(puppet, starts[i], MADV_NOHUGEPAGE);
		puppet_write(puppet, starts[i], SIZE, PAGE);
	}
	id = track_manual(puppet->pid);
	EXPECT_PAGES(0, tick(id));

	for (size_t i = 0; i < count; i++) {
		puppet_read(puppet, starts[i], SIZE, 2 * PAGE);
		EXPECT_PAGES(PAGES / 2, tick(id));
	}
	EXPECT_PAGES(count * PAGES / 2, total_of(id));

	for (size_t i = 0; i < count; i++) {
		puppet_write(puppet, starts[i], SIZE, PAGE);
		puppet_syscall(puppet, SYS_munmap, starts[i], SIZE);
	}
	EXPECT_PAGES(count * PAGES, tick(id));
	EXPECT_PAGES(count * PAGES, total_of(id));
}

TEST_PUPPET(huge_pages_above_47_bits_are_a_bound)
{
	uint64_t id;

	if (!has_five_levels())
		SKIP(return, NO_FIVE_LEVELS);
	allow_thp();
	map_at(puppet, PGD_SPAN, MADV_HUGEPAGE);
	id = track_manual(puppet->pid);
	puppet_write(puppet, PGD_SPAN, SIZE, HUGE_PAGE);
	EXPECT_HUGE_PAGES(SIZE / HUGE_PAGE, tick(id));
}

TEST_PUPPET(memory_above_47_bits_is_seen_at_exit)
{
	uint64_t id;

	if (!has_five_levels())
		SKIP(return, NO_FIVE_LEVELS);
	id = track_manual(puppet->pid);
	map_at(puppet, PGD_SPAN, MADV_NOHUGEPAGE);
	puppet_write(puppet, PGD_SPAN, SIZE, PAGE);
	exit_and_await(puppet, id);
	EXPECT_PAGES(PAGES, total_of(id));
}

TEST_HARNESS_MAIN
