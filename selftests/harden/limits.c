// SPDX-License-Identifier: GPL-2.0
/* Each limit holds against a greedy target, and reaching it is reported. */
#include "common/thread.h"
#include "harden.h"

/* At a node of over 512 bytes for each, these need more than 1 MiB. */
#define SPARSE_PAGES 2048
#define MANY_MAPPINGS (kernel_is_checking() ? 6000 : 60000)
#define MODEST_PAGES 256
#define WRITERS 6
#define WRITER_SIZE (8 * MIB)

static void expect_track_refused(TEST_PARAMETERS, int error, const char *limit)
{
	EXPECT_EQ(-error, wset_client_track(client(), puppet->pid, NULL, NULL));
	EXPECT_NE(NULL, strstr(wset_client_message(client()), limit))
	TH_LOG("\"%s\"", wset_client_message(client()));
	EXPECT_EQ(-ENOENT,
		  wset_client_untrack(client(), WSET_BY_PID(puppet->pid)));
}

TEST_PUPPET(max_targets)
{
	uint64_t limit = status_of_module().running + 2, first;
	struct puppet others[2];

	puppet_start(&others[0]);
	puppet_start(&others[1]);
	setting_change(WSET_PARAMETER("max_targets"), "%lu", limit);
	first = track_manual(others[0].pid);
	track_manual(others[1].pid);
	EXPECT_EQ(limit, status_of_module().max_targets);
	EXPECT_EQ(limit, status_of_module().running);
	expect_track_refused(_metadata, puppet, ENOSPC, "max_targets");

	/* A target that has exited leaves room. */
	exit_and_await(&others[0], first);
	track_manual(puppet->pid);
	EXPECT_EQ(limit, status_of_module().running);
}

TEST_PUPPET(max_exited)
{
	uint64_t evicted = status_of_module().evicted, running, ids[5];
	struct wset_target target;

	if (known_targets())
		SKIP(return, IN_USE);
	setting_change(WSET_PARAMETER("max_exited"), "2");
	running = track_manual(puppet->pid);
	for (size_t i = 0; i < ARRAY_SIZE(ids); i++) {
		struct puppet mortal;

		puppet_start(&mortal);
		ids[i] = track_manual(mortal.pid);
		exit_and_await(&mortal, ids[i]);
	}
	WAIT_UNTIL(status_of_module().evicted >= evicted + 3);
	EXPECT_EQ(evicted + 3, status_of_module().evicted);
	EXPECT_EQ(2U, status_of_module().exited);
	EXPECT_EQ(2U, status_of_module().max_exited);
	for (size_t i = 0; i < ARRAY_SIZE(ids); i++)
		EXPECT_EQ(i < 3 ? -ENOENT : 0,
			  wset_client_target(client(), WSET_BY_ID(ids[i]),
					     &target));
	EXPECT_EQ(WSET_STATE_RUNNING, target_of(running).state);
}

static void expect_limited(struct __test_metadata *_metadata,
			   struct wset_sample sample, uint64_t truth)
{
	EXPECT_TRUE(right_or_flagged(_metadata, sample, truth, OWN_PAGES,
				     WSET_SAMPLE_LIMITED));
}

static uint64_t memory_of(uint64_t id)
{
	struct wset_target target = target_of(id);

	return target.node_bytes + target.series_bytes;
}

/* One page makes a table cost as much as all 512 would. */
TEST_PUPPET(dense_use_takes_a_two_thousandth_at_most)
{
	unsigned long start = puppet_map(puppet, GIB, THP_OFF);
	uint64_t id = track_manual(puppet->pid), before;

	tick(id);
	before = target_of(id).node_bytes;
	puppet_write(puppet, start, GIB, HUGE_PAGE);
	EXPECT_PAGES(GIB / HUGE_PAGE, tick(id));
	EXPECT_BETWEEN(before + 1, before + GIB / 2000,
		       target_of(id).node_bytes);
}

/* Runs a new target into a limit of 1 MiB. */
static uint64_t overreach(TEST_PARAMETERS)
{
	const size_t size = SPARSE_PAGES * HUGE_PAGE;
	unsigned long start = puppet_map(puppet, size, THP_OFF);
	uint64_t hits = status_of_module().limit_hits;
	uint64_t id = track_manual(puppet->pid);

	puppet_write(puppet, start, size, HUGE_PAGE);
	expect_limited(_metadata, tick(id), SPARSE_PAGES);
	expect_limited(_metadata, total_of(id), SPARSE_PAGES);
	EXPECT_LT(hits, status_of_module().limit_hits);
	EXPECT_BETWEEN(MIB / 2, MIB, memory_of(id));
	return id;
}

static void expect_measured_right(TEST_PARAMETERS)
{
	uint64_t id = track_manual(puppet->pid);

	fill(puppet, MODEST_PAGES * PAGE);
	EXPECT_PAGES(MODEST_PAGES, tick(id));
	EXPECT_EQ(0U, total_of(id).flags);
}

TEST_PUPPET(max_memory_mb)
{
	struct puppet latecomer;
	uint64_t id;

	if (known_targets())
		SKIP(return, IN_USE);
	await_no_memory();
	puppet_start(&latecomer);
	setting_change(WSET_PARAMETER("max_memory_mb"), "1");
	id = overreach(_metadata, puppet);
	EXPECT_EQ(MIB, status_of_module().max_memory_bytes);
	EXPECT_GE(MIB, status_of_module().memory_bytes);
	/* The last quarter is for small targets, until the limit takes that too. */
	setting_change(WSET_PARAMETER("max_memory_mb"), "0");
	expect_track_refused(_metadata, &latecomer, ENOMEM, "max_memory_mb");
	setting_change(WSET_PARAMETER("max_memory_mb"), "1");

	untrack(id);
	await_no_memory();
	expect_measured_right(_metadata, &latecomer);
}

TEST_PUPPET(max_target_mb)
{
	struct puppet neighbour;

	if (known_targets())
		SKIP(return, IN_USE);
	puppet_start(&neighbour);
	setting_change(WSET_PARAMETER("max_target_mb"), "1");
	overreach(_metadata, puppet);
	EXPECT_EQ(MIB, status_of_module().max_target_bytes);
	expect_measured_right(_metadata, &neighbour);
}

TEST_PUPPET(hints_count_against_the_limit)
{
	/* A block of lines takes 4 KiB, and these pages need one each. */
	const size_t pages = 512, stride = 64 * PAGE;
	unsigned long start = puppet_map(puppet, pages * stride, THP_OFF);
	uint64_t id;

	if (known_targets())
		SKIP(return, IN_USE);
	setting_change(WSET_PARAMETER("max_target_mb"), "1");
	shadow_start(puppet, 0);
	id = track_manual(puppet->pid);
	shadow_write(puppet, start, pages * stride, stride);
	expect_limited(_metadata, tick(id), pages);
	EXPECT_BETWEEN(MIB / 2, MIB, memory_of(id));
}

/* Never holds more than a page, and never uses an address twice. */
static long step_spray(const unsigned long *arg)
{
	for (unsigned long at = arg[0]; puppet_next_pass(); at += HUGE_PAGE) {
		if (at == arg[0] + arg[1])
			at = arg[0];
		if (mmap((void *)at, PAGE, PROT_READ | PROT_WRITE,
			 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1,
			 0) == MAP_FAILED)
			return -errno;
		*(volatile char *)at = 1;
		munmap((void *)at, HUGE_PAGE);
	}
	return 0;
}

TEST_PUPPET(endless_spray_of_sparse_pages)
{
	const size_t size = 1024 * GIB;
	unsigned long start = puppet_map(puppet, size, THP_OFF);
	uint64_t id;

	if (known_targets())
		SKIP(return, IN_USE);
	setting_change(WSET_PARAMETER("max_target_mb"), "1");
	id = track_timed(puppet->pid, WSET_PERIOD_MIN_NS);
	puppet_begin(puppet, step_spray, start, size);
	while (total_of(id).pages.value < 4 * SPARSE_PAGES)
		ASSERT_GE(MIB, status_of_module().memory_bytes);

	untrack(id);
	await_no_memory();
	puppet_await_pass(puppet);
	puppet_stop_loop(puppet);
}

static long step_protect_every_other_page(const unsigned long *arg)
{
	for (size_t offset = PAGE; offset < arg[1]; offset += 2 * PAGE)
		if (mprotect((void *)(arg[0] + offset), PAGE, PROT_READ))
			return -errno;
	return 0;
}

TEST_PUPPET(very_many_mappings)
{
	const size_t size = MANY_MAPPINGS * PAGE, stride = 60 * PAGE;
	unsigned long start = puppet_map(puppet, size, THP_OFF);
	uint64_t id;

	puppet_write(puppet, start, size, stride);
	ASSERT_EQ(0, puppet_run(puppet, step_protect_every_other_page, start,
				size));
	id = track_manual(puppet->pid);
	puppet_write(puppet, start, size, stride);
	EXPECT_PAGES(size / stride, tick(id));
	/* Memory follows the page tables, 118 at most, not the mappings. */
	EXPECT_GE(MIB / 4, memory_of(id));
	untrack(id);

	/* Each scan now outlasts the period, and untrack must still get in. */
	id = track_timed(puppet->pid, WSET_PERIOD_MIN_NS,
			 .options = WSET_OPT_NO_IDLE_SKIP);
	puppet_loop(puppet, start, size, stride);
	WAIT_UNTIL(target_of(id).scans >= 3);
	untrack(id);
	puppet_stop_loop(puppet);
}

/* Each call holds the mmap lock for writing while it changes every entry. */
static void *protect_for_ever(void *start)
{
	while (!mprotect(start, WRITER_SIZE, PROT_READ) &&
	       !mprotect(start, WRITER_SIZE, PROT_READ | PROT_WRITE))
		;
	_exit(1);
}

static long step_start_writer(const unsigned long *arg)
{
	pthread_t thread;

	return -start_small_thread(&thread, protect_for_ever, (void *)arg[0]);
}

/* A lock that has waiters refuses every trylock, however often it is tried. */
TEST_PUPPET(mmap_lock_that_always_has_waiters)
{
	const size_t size = MODEST_PAGES * PAGE;
	unsigned long start = fill(puppet, size), areas[WRITERS];
	uint64_t id;

	for (int i = 0; i < WRITERS; i++)
		areas[i] = fill(puppet, WRITER_SIZE);
	for (int i = 0; i < WRITERS; i++)
		ASSERT_EQ(0, puppet_run(puppet, step_start_writer, areas[i]));
	id = track_manual(puppet->pid);
	for (int i = 0; i < 3; i++) {
		puppet_write(puppet, start, size, PAGE);
		EXPECT_PAGES_BESIDE(MODEST_PAGES, (1 + WRITERS) * OWN_PAGES,
				    tick(id));
	}
	untrack(id);

	id = track_timed(puppet->pid, WSET_PERIOD_MIN_NS);
	WAIT_UNTIL(level_of(id, 0).taken >= 3);
	untrack(id);
}

TEST_HARNESS_MAIN
