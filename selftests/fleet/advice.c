// SPDX-License-Identifier: GPL-2.0
/* report --advise, on recordings whose sums are worked out by hand. */
#include <stdlib.h>
#include <sys/mman.h>

#include "cli/invoke.h"
#include "kselftest_harness.h"
#include "lib/cgroup/counters.h"

#define SECOND (1000 * MSEC)
#define PAGES(mib) ((mib)*MIB / PAGE)

FIXTURE(advice)
{
	struct wset_writer *writer;
	int fd;
};

FIXTURE_SETUP(advice)
{
	const struct wset_info info = {
		.start_ns = SECOND, .command = "/db", .run = 1, .runs = 1
	};

	self->fd = memfd_create("recording", 0);
	self->writer = wset_writer_new(self->fd);
	wset_write_info(self->writer, &info);
}

FIXTURE_TEARDOWN(advice)
{
	close(self->fd);
}

static void write_target(struct wset_writer *writer, uint32_t unseen)
{
	const struct wset_target target = {
		.id = 1,
		.is_group = true,
		.processes = 2,
		.cgroup = "/db",
		.period_ns = 20 * MSEC,
		.step = 2,
		.start_ns = SECOND,
		.end_ns = 200 * SECOND,
		.unseen = unseen,
	};

	wset_write_target(writer, &target, NULL);
}

static void write_window(struct wset_writer *writer, unsigned int level,
			 uint64_t index, uint64_t memory_mib, uint64_t file_mib)
{
	uint64_t pages = PAGES(memory_mib + file_mib);
	const struct wset_sample sample = {
		.index = index,
		.start_ns = (1 + 80 * index) * SECOND,
		.end_ns = (81 + 80 * index) * SECOND,
		.pages = { WSET_KIND_EXACT, pages, pages, pages },
		.lines = { WSET_KIND_BOUND, 64 * pages, pages, 64 * pages },
		.file_pages = PAGES(file_mib),
	};

	wset_write_sample(writer, level, &sample);
}

/* 300 MiB anonymous, 100 shared, 20 of mapped files, 50 read, 10 in the kernel. */
static struct wset_counters steady(void)
{
	return (struct wset_counters){ .values = {
					       [WSET_COUNTER_CURRENT] = 480 *
									MIB,
					       [WSET_COUNTER_PEAK] = 480 * MIB,
					       [WSET_COUNTER_ANON] = 300 * MIB,
					       [WSET_COUNTER_FILE] = 170 * MIB,
					       [WSET_COUNTER_FILE_MAPPED] =
						       120 * MIB,
					       [WSET_COUNTER_SHMEM] = 100 * MIB,
					       [WSET_COUNTER_KERNEL] = 8 * MIB,
					       [WSET_COUNTER_SOCK] = 2 * MIB,
					       [WSET_COUNTER_MAX] = 5,
				       } };
}

/* Two windows of level 6, between a steady reading and @last. */
static void write_service(struct wset_writer *writer, struct wset_counters last)
{
	struct wset_counters first = steady();

	write_window(writer, 0, 0, 30, 1);
	write_window(writer, 6, 0, 130, 4);
	write_window(writer, 6, 1, 100, 11);
	write_target(writer, 0);
	wset_write_counters(writer, &first);
	wset_write_counters(writer, &last);
}

static struct invocation advise(FIXTURE_DATA(advice) * self,
				const char *options)
{
	const struct wset_ending ending = { .end_ns = 200 * SECOND };

	if (self->writer && wset_writer_close(self->writer, &ending))
		fatal("cannot write the recording");
	self->writer = NULL;
	return wsetctl("report --advise %s /proc/self/fd/%d", options,
		       self->fd);
}

static json_t *advice_of(FIXTURE_DATA(advice) * self, const char *options)
{
	struct invocation report = advise(self, text_of("--json %s", options));

	if (report.status)
		fatal("%s", report.err);
	return json_at(parse_json(report.out), "advice");
}

#define EXPECT_MIB(mib, path) \
	EXPECT_EQ((mib)*MIB, integer_at(advice, path "_bytes"))

TEST_F(advice, adds_what_is_unseen_to_our_peak)
{
	json_t *advice;

	write_service(self->writer, steady());
	advice = advice_of(self, "");
	EXPECT_MIB(130, "with_swap.touched_memory");
	EXPECT_MIB(11, "with_swap.touched_file");
	EXPECT_MIB(50, "with_swap.page_cache");
	EXPECT_MIB(10, "with_swap.kernel");
	EXPECT_MIB(201, "with_swap.sum");
	EXPECT_MIB(222, "with_swap.memory_high");
	EXPECT_MIB(252, "with_swap.memory_max");
	EXPECT_MIB(270, "without_swap.cold");
	EXPECT_MIB(471, "without_swap.sum");
	EXPECT_MIB(519, "without_swap.memory_high");
	EXPECT_MIB(589, "without_swap.memory_max");
	EXPECT_MIB(480, "peak_current");
	/* The events from before the recording are not its own. */
	EXPECT_EQ(0U, integer_at(advice, "limit_hits"));
	EXPECT_SAYS(" 201 MiB       471 MiB\nmemory.high",
		    advise(self, "").out);
	EXPECT_SAYS(" 252M          589M\n", advise(self, "").out);
}

TEST_F(advice, takes_another_level_only_if_it_has_samples)
{
	json_t *advice;

	write_service(self->writer, steady());
	advice = advice_of(self, "--level 0");
	EXPECT_MIB(91, "with_swap.sum");
	EXPECT_MIB(461, "without_swap.sum");
	EXPECT_STATUS(1, advise(self, "--level 3"));
}

TEST_F(advice, counts_swap_tmpfs_and_a_spike)
{
	struct wset_counters last = steady();
	json_t *advice;

	last.values[WSET_COUNTER_SWAP] = 45 * MIB;
	last.values[WSET_COUNTER_SWAP_CACHED] = 5 * MIB;
	last.values[WSET_COUNTER_FILE_MAPPED] = 70 * MIB;
	last.values[WSET_COUNTER_PEAK] = 1000 * MIB;
	last.values[WSET_COUNTER_MAX] = 8;
	write_service(self->writer, last);
	advice = advice_of(self, "");
	EXPECT_MIB(30, "with_swap.tmpfs");
	EXPECT_MIB(70, "with_swap.page_cache");
	EXPECT_MIB(520, "with_swap.spike");
	EXPECT_MIB(440 - 130 - 30, "without_swap.cold");
	EXPECT_SAYS("met its present limit 3 times", advise(self, "").out);
}

TEST_F(advice, leaves_out_memory_that_was_freed_within_a_window)
{
	json_t *advice;

	write_service(self->writer, steady());
	write_window(self->writer, 6, 2, 5000, 0);
	advice = advice_of(self, "");
	EXPECT_MIB(471, "with_swap.sum");
	EXPECT_MIB(471, "without_swap.sum");
}

TEST_F(advice, without_the_module_counts_all_that_is_mapped)
{
	struct wset_counters reading = steady();
	json_t *advice;

	wset_write_counters(self->writer, &reading);
	advice = advice_of(self, "");
	EXPECT_MIB(480, "with_swap.sum");
	EXPECT_TRUE(json_is_null(json_at(advice, "level")));
	EXPECT_SAYS("has no working set", advise(self, "").out);
}

/* By its series, 270 MiB of the guest's memory would be sent to swap. */
TEST_F(advice, takes_nothing_from_the_series_of_a_virtual_machine)
{
	struct wset_counters reading = steady();
	json_t *advice;

	write_window(self->writer, 6, 0, 130, 11);
	write_target(self->writer, WSET_UNSEEN_GUEST);
	wset_write_counters(self->writer, &reading);
	advice = advice_of(self, "");
	EXPECT_MIB(480, "with_swap.sum");
	EXPECT_MIB(0, "without_swap.cold");
	EXPECT_TRUE(json_is_null(json_at(advice, "level")));
	EXPECT_MIB(480, "without_swap.sum");
	advice = advice_of(self, "--level 6");
	EXPECT_MIB(480, "with_swap.sum");
	EXPECT_SAYS("guest is not seen", advise(self, "").out);
}

TEST_F(advice, needs_counters)
{
	EXPECT_STATUS(1, advise(self, ""));
	EXPECT_SAYS("wsetctl record --cgroup PATH", advise(self, "").err);
}

TEST_F(advice, refuses_a_reading_that_is_cut_short)
{
	wset_writer_block(self->writer, WSET_BLOCK_CGROUP, "\x01\x02\x03\x04",
			  4);
	EXPECT_STATUS(1, advise(self, ""));
	EXPECT_SAYS("counters are malformed", advise(self, "").err);
}

static void put_file(const char *directory, const char *name, const char *text)
{
	if (!g_file_set_contents(text_of("%s/%s", directory, name), text, -1,
				 NULL))
		fatal("cannot write %s", name);
}

TEST(counters_are_found_by_their_whole_names)
{
	static const char *const files[] = { "memory.current", "memory.stat",
					     "memory.events" };
	char directory[] = "/tmp/wset-counters-XXXXXX";
	struct wset_counters counters;

	ASSERT_NE(NULL, mkdtemp(directory));
	EXPECT_FALSE(wset_counters_read(&counters, directory));
	put_file(directory, files[0], "4096\n");
	put_file(
		directory, files[1],
		"active_anon 1\nanon_thp 2\nanon 3\nfile_mapped 4\nfile 5\ninactive_file 7\nhugetlb 9\n");
	put_file(directory, files[2], "oom 6\noom_group_kill 7\noom_kill 8\n");
	EXPECT_TRUE(wset_counters_read(&counters, directory));
	EXPECT_EQ(4096U, counters.values[WSET_COUNTER_CURRENT]);
	EXPECT_EQ(0U, counters.values[WSET_COUNTER_SWAP]);
	EXPECT_EQ(3U, counters.values[WSET_COUNTER_ANON]);
	EXPECT_EQ(5U, counters.values[WSET_COUNTER_FILE]);
	EXPECT_EQ(9U, counters.values[WSET_COUNTER_HUGETLB]);
	EXPECT_EQ(2U, wset_counters_lazy_bound(&counters));
	EXPECT_EQ(8U, counters.values[WSET_COUNTER_OOM_KILL]);
	for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
		unlink(text_of("%s/%s", directory, files[i]));
	rmdir(directory);
}

/* The quarter that is written again stays on reclaim's lists, but is in use. */
TEST(a_process_tells_what_it_has_freed_lazily_and_what_it_has_released)
{
	char *memory = mmap(NULL, 64 * MIB, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	ASSERT_NE(MAP_FAILED, memory);
	madvise(memory, 64 * MIB, MADV_NOHUGEPAGE);
	memset(memory, 1, 64 * MIB);
	EXPECT_EQ(0U, wset_lazy_free_bytes(getpid()));
	ASSERT_EQ(0, madvise(memory, 64 * MIB, MADV_FREE));
	memset(memory, 1, 16 * MIB);
	/* Each CPU keeps some pages, and some of its count of RSS, to itself. */
	EXPECT_BETWEEN(47 * MIB, 48 * MIB, wset_lazy_free_bytes(getpid()));
	munmap(memory, 64 * MIB);
	EXPECT_BETWEEN(56 * MIB, 80 * MIB, wset_released_bytes(getpid()));
}

TEST_HARNESS_MAIN
