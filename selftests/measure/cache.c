// SPDX-License-Identifier: GPL-2.0
/* The page cache: distinct pages that were used through read() and its kin. */
#include <linux/io_uring.h>
#include <sys/sendfile.h>
#include <sys/uio.h>

#include "cache.h"

#define SIZE (256 * MIB)
#define SCATTERED 1000
#define HOT (24 * MIB)

enum call {
	CALL_PREAD,
	CALL_READV,
	CALL_SENDFILE,
	CALL_SPLICE,
	CALL_COPY,
	CALL_URING,
};

/* What a puppet reads with, and into. */
static struct {
	int pipe[2], sink, ring;
	struct io_uring_params params;
	char *queues;
	struct io_uring_sqe *entry;
	char page[PAGE];
} tools;

static long step_open_ring(const unsigned long *arg __attribute__((unused)))
{
	tools.ring = (int)syscall(SYS_io_uring_setup, 1, &tools.params);
	if (tools.ring < 0)
		return -errno;
	tools.queues = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED,
			    tools.ring, IORING_OFF_SQ_RING);
	tools.entry = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED,
			   tools.ring, IORING_OFF_SQES);
	return 0;
}

static long read_by_ring(int fd, off_t offset)
{
	const struct io_uring_params *params = &tools.params;
	unsigned int *head = (void *)(tools.queues + params->cq_off.head);
	struct io_uring_cqe *done =
		(void *)(tools.queues + params->cq_off.cqes);

	*tools.entry = (struct io_uring_sqe){ .opcode = IORING_OP_READ,
					      .fd = fd,
					      .off = offset,
					      .addr = (uintptr_t)tools.page,
					      .len = PAGE };
	++*(unsigned int *)(tools.queues + params->sq_off.tail);
	if (syscall(SYS_io_uring_enter, tools.ring, 1, 1,
		    IORING_ENTER_GETEVENTS, NULL, 0) != 1)
		return -1;
	return done[(*head)++ % params->cq_entries].res;
}

static long read_page(enum call call, int fd, off_t offset)
{
	struct iovec halves[] = { { tools.page, PAGE / 2 },
				  { tools.page + PAGE / 2, PAGE / 2 } };
	off_t start = 0;
	long got;

	switch (call) {
	case CALL_PREAD:
		return pread(fd, tools.page, PAGE, offset);
	case CALL_READV:
		lseek(fd, offset, SEEK_SET);
		return readv(fd, halves, 2);
	case CALL_COPY:
		return copy_file_range(fd, &offset, tools.sink, &start, PAGE,
				       0);
	case CALL_URING:
		return read_by_ring(fd, offset);
	case CALL_SENDFILE:
		got = sendfile(tools.pipe[1], fd, &offset, PAGE);
		break;
	default:
		got = splice(fd, &offset, tools.pipe[1], NULL, PAGE, 0);
	}
	return got > 0 ? read(tools.pipe[0], tools.page, PAGE) : got;
}

/* Each page twice, far apart: the step is odd, so no two of the others meet. */
static long step_scatter(const unsigned long *arg)
{
	tools.sink = (int)arg[2];
	if (!tools.pipe[1] && pipe(tools.pipe))
		return -errno;
	for (size_t i = 0; i < 2 * SCATTERED; i++) {
		size_t page = i % SCATTERED * 40503 % (SIZE / PAGE);

		if (read_page(arg[0], (int)arg[1], (off_t)(page * PAGE)) !=
		    PAGE)
			return -EIO;
	}
	return 0;
}

static void scatter(TEST_PARAMETERS, enum call first, enum call last)
{
	int fd = sparse_file(SIZE), lent = puppet_lend(puppet, fd);
	int sink = puppet_lend(puppet, scratch_file(PAGE));
	uint64_t id = track_manual(puppet->pid);

	/* The first round reads ahead into a cold cache, and the second is warm. */
	for (enum call call = first; call <= last; call++) {
		ASSERT_EQ(0, posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED));
		for (int round = 0; round < 2; round++) {
			ASSERT_EQ(0, puppet_run(puppet, step_scatter, call,
						lent, sink));
			EXPECT_CACHE(SCATTERED, tick(id));
		}
	}
	EXPECT_CACHE(SCATTERED, total_of(id));
}

TEST_CACHE(scattered_pages_by_each_system_call)
{
	scatter(_metadata, puppet, CALL_PREAD, CALL_COPY);
}

TEST_CACHE(scattered_pages_by_io_uring)
{
	if (puppet_run(puppet, step_open_ring, 0))
		SKIP(return, "the kernel has no io_uring");
	scatter(_metadata, puppet, CALL_URING, CALL_URING);
}

TEST_CACHE(a_scan_and_then_a_loop)
{
	int fd = puppet_lend(puppet, sparse_file(SIZE));
	uint64_t id = track_manual(puppet->pid, .has_step = true, .step = 1);

	puppet_pread(puppet, fd, 0, SIZE);
	EXPECT_CACHE(SIZE / PAGE, tick(id));
	for (int i = 0; i < 3; i++) {
		puppet_pread(puppet, fd, MIB, HOT);
		EXPECT_CACHE(HOT / PAGE, tick(id));
	}
	EXPECT_CACHE(HOT / PAGE, last_of(id, 1));
	EXPECT_CACHE(SIZE / PAGE, last_of(id, 2));
	EXPECT_CACHE(SIZE / PAGE, total_of(id));
	EXPECT_EQ(SIZE / PAGE, level_of(id, 0).peak_cache);
	EXPECT_BETWEEN(SIZE / PAGE, SIZE / PAGE + 64 + OWN_PAGES,
		       level_of(id, 0).peak_sum);
	EXPECT_CACHE(0, tick(id));
}

TEST_CACHE(one_long_read_stops_at_the_end_of_the_file)
{
	int fd = puppet_lend(puppet, sparse_file(8 * MIB + 1));
	unsigned long buffer = puppet_map(puppet, 64 * MIB, THP_OFF);
	uint64_t id = track_manual(puppet->pid);

	EXPECT_EQ((long)(8 * MIB + 1),
		  puppet_syscall(puppet, SYS_pread64, fd, buffer, 64 * MIB, 0));
	EXPECT_CACHE(8 * MIB / PAGE + 1, tick(id));
	EXPECT_EQ(0, puppet_syscall(puppet, SYS_pread64, fd, buffer, MIB,
				    9 * MIB));
	EXPECT_CACHE(0, tick(id));
}

TEST_CACHE(direct_reads_and_writes_are_nothing)
{
	int fd = puppet_lend(puppet, scratch_file(MIB));
	unsigned long buffer = fill(puppet, MIB);
	uint64_t id = track_manual(puppet->pid);
	struct wset_sample window;

	puppet_syscall(puppet, SYS_fcntl, fd, F_SETFL, O_DIRECT);
	EXPECT_EQ((long)MIB,
		  puppet_try(puppet, SYS_pread64, fd, buffer, MIB, 0));
	EXPECT_EQ((long)MIB,
		  puppet_try(puppet, SYS_pwrite64, fd, buffer, MIB, 0));
	window = tick(id);
	EXPECT_CACHE(0, window);
	EXPECT_WRITTEN(0, window);
}

TEST_CACHE(a_page_that_is_mapped_and_read_counts_once)
{
	int fd = puppet_lend(puppet, scratch_file(8 * MIB));
	/* From an offset that puts each table across two nodes of the file. */
	unsigned long start = puppet_map(puppet, 4 * MIB, THP_OFF);
	struct wset_sample window;
	uint64_t id;

	puppet_syscall(puppet, SYS_mmap, start, 4 * MIB, PROT_READ,
		       MAP_SHARED | MAP_FIXED, fd, 3 * PAGE);
	puppet_read(puppet, start, 4 * MIB, PAGE);
	id = track_manual(puppet->pid, .has_step = true, .step = 1);

	puppet_read(puppet, start, 3 * MIB, PAGE);
	puppet_pread(puppet, fd, 0, 8 * MIB);
	window = tick(id);
	EXPECT_PAGES_BESIDE(3 * MIB / PAGE, 64 + OWN_PAGES, window);
	EXPECT_CACHE(5 * MIB / PAGE, window);

	/* Mapped in one window and read in another, it is one in their parent. */
	puppet_read(puppet, start + 3 * MIB, MIB, PAGE);
	puppet_syscall(puppet, SYS_munmap, start, 4 * MIB);
	EXPECT_CACHE(0, tick(id));
	EXPECT_CACHE(4 * MIB / PAGE, last_of(id, 1));
	EXPECT_CACHE(4 * MIB / PAGE, total_of(id));
}

TEST_CACHE(sampled_mappings_leave_the_truth_between_the_ends)
{
	int fd = puppet_lend(puppet, scratch_file(8 * MIB));
	int other = puppet_lend(puppet, sparse_file(MIB));
	unsigned long start = puppet_map_file(puppet, 4 * MIB, MAP_SHARED, fd);
	uint64_t id;

	puppet_read(puppet, start, 4 * MIB, PAGE);
	id = track_manual(puppet->pid, .has_shift = true, .shift = 4);
	puppet_read(puppet, start, 4 * MIB, PAGE);
	puppet_pread(puppet, fd, 0, 8 * MIB);
	EXPECT_ENCLOSED(4 * MIB / PAGE, 0, tick(id).cache);
	puppet_pread(puppet, other, 0, MIB);
	EXPECT_CACHE(MIB / PAGE, tick(id));
}

TEST_CACHE(what_is_only_written_is_apart)
{
	int fd = puppet_lend(puppet, scratch_file(0));
	unsigned long buffer = fill(puppet, 4 * MIB);
	uint64_t id = track_manual(puppet->pid);
	struct wset_sample window;

	puppet_syscall(puppet, SYS_write, fd, buffer, 4 * MIB);
	window = tick(id);
	EXPECT_CACHE(0, window);
	EXPECT_WRITTEN(4 * MIB / PAGE, window);
	puppet_pread(puppet, fd, 0, MIB);
	EXPECT_WRITTEN(0, tick(id));
	EXPECT_CACHE(MIB / PAGE, total_of(id));
	EXPECT_WRITTEN(3 * MIB / PAGE, total_of(id));
}

TEST_CACHE(the_last_reads_of_a_process_that_exits)
{
	int fd = puppet_lend(puppet, sparse_file(MIB));
	uint64_t id = track_timed(puppet->pid, WSET_PERIOD_MAX_NS);

	puppet_pread(puppet, fd, 0, MIB);
	exit_and_await(puppet, id);
	for (unsigned int level = 0; level < WSET_LEVELS; level++)
		EXPECT_CACHE(MIB / PAGE, last_of(id, level));
}

TEST_CACHE(nothing_counts_before_the_awaited_exec)
{
	int fd = puppet_lend(puppet, sparse_file(8 * MIB));
	uint64_t id = track_manual(puppet->pid, .options = WSET_OPT_FROM_EXEC);

	puppet_pread(puppet, fd, 0, 8 * MIB);
	puppet_exec(puppet);
	/* The loader reads its own cache, and the libraries' headers. */
	EXPECT_EXACT(0, 64, tick(id).cache);
}

TEST_CACHE(the_total_alone)
{
	int fd = puppet_lend(puppet, sparse_file(4 * MIB));
	uint64_t id =
		track_manual(puppet->pid, .options = WSET_OPT_NO_SNAPSHOTS);

	puppet_pread(puppet, fd, 0, 3 * MIB);
	puppet_pread(puppet, fd, MIB, 3 * MIB);
	tick(id);
	EXPECT_CACHE(4 * MIB / PAGE, total_of(id));
}

TEST_CACHE(a_parked_target_has_it_in_one_window)
{
	int fd = puppet_lend(puppet, sparse_file(MIB));
	uint64_t id = track_timed(puppet->pid, 5 * MSEC), pages = 0, taken;
	struct wset_sample *windows;
	size_t count;

	WAIT_UNTIL(level_of(id, 0).taken > 16);
	puppet_pread(puppet, fd, 0, PAGE);
	taken = level_of(id, 0).taken;
	WAIT_UNTIL(level_of(id, 0).taken > taken + 16);
	windows = samples_of(id, 0, &count);
	while (count--)
		pages += windows[count].cache.value;
	free(windows);
	EXPECT_EQ(1U, pages);
}

TEST_CACHE(a_file_of_tmpfs_leaves_no_high_end)
{
	int fd = memfd_create("data", 0), lent;
	uint64_t id = track_manual(puppet->pid);

	ASSERT_EQ(0, ftruncate(fd, MIB));
	puppet_syscall(puppet, SYS_getpid);
	EXPECT_CACHE(0, tick(id));
	EXPECT_EQ(0U, target_of(id).unseen);

	lent = puppet_lend(puppet, fd);
	puppet_pread(puppet, lent, 0, MIB);
	EXPECT_EQ(WSET_UNBOUNDED, tick(id).cache.high);
	EXPECT_EQ((uint32_t)WSET_UNSEEN_TMPFS, target_of(id).unseen);

	puppet_syscall(puppet, SYS_close, lent);
	EXPECT_CACHE(0, tick(id));
	EXPECT_EQ(WSET_UNBOUNDED, total_of(id).cache.high);
}

TEST_PUPPET(reads_that_are_not_seen_are_told_of)
{
	int fd = puppet_lend(puppet, sparse_file(MIB));
	uint64_t id = track_manual(
		puppet->pid,
		.options = cache_is_seen() ? WSET_OPT_NO_CACHE : 0);

	puppet_syscall(puppet, SYS_getpid);
	tick(id);
	EXPECT_EQ(0U, target_of(id).unseen);
	puppet_pread(puppet, fd, 0, 2 * PAGE);
	EXPECT_FALSE(tick(id).has_cache);
	EXPECT_EQ((uint32_t)WSET_UNSEEN_READS, target_of(id).unseen);
}

TEST_HARNESS_MAIN
