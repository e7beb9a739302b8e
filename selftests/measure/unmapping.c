// SPDX-License-Identifier: GPL-2.0
/* Memory that goes away, or moves, between two ticks. */
#include "measure.h"

/* Three tables, of which the last is partly used. */
#define SIZE (5 * MIB)
#define PAGES (SIZE / PAGE)

/*
 * Touches every other page of @start, and makes the system call @call. The
 * pages between are present, but were last touched before tracking began.
 */
static void check_removal(TEST_PARAMETERS, unsigned long start,
			  const unsigned long *call)
{
	uint64_t id;

	puppet_write(puppet, start, SIZE, PAGE);
	id = track_manual(puppet->pid);
	puppet_write(puppet, start, SIZE, 2 * PAGE);
	puppet_send(puppet, step_syscall, call);
	ASSERT_LE(0, puppet_finish(puppet));

	EXPECT_PAGES(PAGES / 2, tick(id));
	puppet_syscall(puppet, SYS_getpid);
	EXPECT_PAGES(0, tick(id));
	EXPECT_PAGES(PAGES / 2, total_of(id));
}

#define CHECK_REMOVAL(start, ...)               \
	check_removal(_metadata, puppet, start, \
		      (unsigned long[PUPPET_ARGS]){ __VA_ARGS__ })

TEST_PUPPET(munmap_loses_nothing)
{
	unsigned long start = puppet_map(puppet, SIZE, THP_OFF);

	CHECK_REMOVAL(start, SYS_munmap, start, SIZE);
}

TEST_PUPPET(a_hole_across_two_tables_loses_nothing)
{
	unsigned long start = puppet_map(puppet, SIZE, THP_OFF);

	CHECK_REMOVAL(start, SYS_munmap, start + 333 * PAGE, 401 * PAGE);
}

TEST_PUPPET(mapping_over_memory_loses_nothing)
{
	unsigned long start = puppet_map(puppet, SIZE, THP_OFF);

	CHECK_REMOVAL(start, SYS_mmap, start, SIZE, PROT_READ,
		      MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1);
}

TEST_PUPPET(madv_dontneed_loses_nothing)
{
	unsigned long start = puppet_map(puppet, SIZE, THP_OFF);

	CHECK_REMOVAL(start, SYS_madvise, start, SIZE, MADV_DONTNEED);
}

TEST_PUPPET(madv_free_loses_nothing)
{
	unsigned long start = puppet_map(puppet, SIZE, THP_OFF);

	CHECK_REMOVAL(start, SYS_madvise, start, SIZE, MADV_FREE);
}

TEST_PUPPET(shrinking_with_mremap_loses_nothing)
{
	unsigned long start = puppet_map(puppet, SIZE, THP_OFF);

	CHECK_REMOVAL(start, SYS_mremap, start, SIZE, PAGE);
}

TEST_PUPPET(truncation_loses_nothing)
{
	int fd = puppet_lend(puppet, scratch_file(SIZE));

	CHECK_REMOVAL(puppet_map_file(puppet, SIZE, MAP_PRIVATE, fd),
		      SYS_ftruncate, fd, 0);
}

TEST_PUPPET(punching_a_hole_in_shmem_loses_nothing)
{
	unsigned long start =
		puppet_map_file(puppet, SIZE, MAP_SHARED | MAP_ANONYMOUS, -1);

	CHECK_REMOVAL(start, SYS_madvise, start, SIZE, MADV_REMOVE);
}

TEST_PUPPET(truncation_by_another_process_loses_nothing)
{
	int fd = scratch_file(MIB);
	unsigned long start = puppet_map_file(puppet, MIB, MAP_SHARED,
					      puppet_lend(puppet, fd));
	uint64_t id = track_manual(puppet->pid);

	puppet_read(puppet, start, MIB, PAGE);
	ASSERT_EQ(0, ftruncate(fd, 0));
	EXPECT_PAGES(256, tick(id));
}

TEST_PUPPET(an_address_that_is_used_again_counts_once)
{
	unsigned long start = puppet_map(puppet, MIB, THP_OFF);
	uint64_t id = track_manual(puppet->pid);

	for (int i = 0; i < 3; i++) {
		puppet_syscall(puppet, SYS_madvise, start, MIB, MADV_DONTNEED);
		puppet_write(puppet, start, MIB, PAGE);
	}
	EXPECT_PAGES(256, tick(id));
	EXPECT_PAGES(256, total_of(id));
}

static unsigned long move(struct puppet *puppet, unsigned long start)
{
	return puppet_syscall(puppet, SYS_mremap, start, SIZE, SIZE,
			      MREMAP_MAYMOVE | MREMAP_FIXED,
			      puppet_map(puppet, SIZE, THP_OFF));
}

TEST_PUPPET(moving_memory_is_not_touching_it)
{
	unsigned long start = fill(puppet, SIZE);
	uint64_t id = track_manual(puppet->pid);

	start = move(puppet, start);
	EXPECT_PAGES(0, tick(id));
	puppet_write(puppet, start, SIZE, 2 * PAGE);
	EXPECT_PAGES(PAGES / 2, tick(id));
}

/* Pages are known by address, and these have had two. */
TEST_PUPPET(touched_pages_that_move_count_once_or_twice)
{
	uint64_t id = track_manual(puppet->pid);
	uint64_t pages;

	move(puppet, fill(puppet, SIZE));
	pages = tick(id).pages.value;
	EXPECT_BETWEEN(1, 2, pages / PAGES);
	EXPECT_GE(OWN_PAGES, pages % PAGES);
	puppet_syscall(puppet, SYS_getpid);
	EXPECT_PAGES(0, tick(id));
}

TEST_HARNESS_MAIN
