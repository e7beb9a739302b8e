/* SPDX-License-Identifier: GPL-2.0 */
/* The frame of every test here: a fresh puppet, and a clean machine after. */
#ifndef SELFTESTS_MEASURE_H
#define SELFTESTS_MEASURE_H

#include <sys/mman.h>

#include "common/common.h"
#include "kselftest_harness.h"

/* clang-format off */
FIXTURE(wset) {
	struct puppet puppet;
};

/* clang-format on */
FIXTURE_SETUP(wset)
{
	stop_damon_stat();
	puppet_start(&self->puppet);
}

FIXTURE_TEARDOWN(wset)
{
	undo_all();
}

/* The first parameters of a function that holds checks. */
#define TEST_PARAMETERS struct __test_metadata *_metadata, struct puppet *puppet

/* Defines a test, whose body has @puppet at hand. */
#define TEST_PUPPET(name)                        \
	static void name(TEST_PARAMETERS);       \
	TEST_F_TIMEOUT(wset, name, TEST_SECONDS) \
	{                                        \
		name(_metadata, &self->puppet);  \
	}                                        \
	static void name(TEST_PARAMETERS)

/* Touches every page of a new mapping without THP, and returns its start. */
static inline unsigned long fill(struct puppet *puppet, size_t size)
{
	unsigned long start = puppet_map(puppet, size, THP_OFF);

	puppet_write(puppet, start, size, PAGE);
	return start;
}

static inline void allow_thp(void)
{
	setting_change(THP_SETTING("enabled"), "madvise");
	setting_change(THP_SETTING("defrag"), "madvise");
}

/* As fill(), but every page is part of a transparent huge page. */
static inline unsigned long fill_huge(struct puppet *puppet, size_t size)
{
	unsigned long start;

	allow_thp();
	start = puppet_map(puppet, size, THP_ON);
	puppet_write(puppet, start, size, HUGE_PAGE);
	if (smaps_pages(puppet->tid, start, "AnonHugePages:") * PAGE != size)
		fatal("the kernel has no %zu MiB of huge pages", size / MIB);
	return start;
}

#define GIB_ALIGNED (1024 * GIB) /* an address that nothing else uses */
#define NO_GIGANTIC_PAGE "needs a free 1 GiB page: hugepagesz=1G hugepages=1"

static inline bool gigantic_page_available(void)
{
	const char *spare =
		"/sys/kernel/mm/hugepages/hugepages-1048576kB/free_hugepages";

	return !access(spare, R_OK) && setting_number(spare);
}

/* Pin the puppet first: pages in another CPU's LRU batch cannot be evicted. */
static inline void page_out(struct puppet *puppet, unsigned long start,
			    size_t size)
{
	WAIT_UNTIL(!puppet_syscall(puppet, SYS_madvise, start, size,
				   MADV_PAGEOUT) &&
		   smaps_pages(puppet->tid, start, "Swap:") * PAGE == size);
}

/* Returns level 0's sample of the last of them. */
static inline struct wset_sample ticks(uint64_t id, unsigned int count)
{
	while (--count)
		if (wset_client_tick(client(), WSET_BY_ID(id)))
			fatal("tick: %s", wset_client_message(client()));
	return tick(id);
}

/* On the timer: waits for a window that holds a whole pass of the loop. */
static inline struct wset_sample whole_window(struct puppet *puppet,
					      uint64_t id, unsigned int level)
{
	uint64_t since_ns = monotonic_ns();
	struct wset_sample *samples, window;
	size_t count;

	for (;;) {
		uint64_t open = level_of(id, level).taken, passed_ns;

		puppet_await_pass(puppet);
		passed_ns = monotonic_ns();
		WAIT_UNTIL(level_of(id, level).taken > open);
		samples = samples_of(id, level, &count);
		window = samples[open];
		free(samples);
		if (passed_ns < window.end_ns)
			return window;
		wait_more(since_ns, "a pass within one window");
	}
}

static inline void exit_and_await(struct puppet *puppet, uint64_t id)
{
	puppet_exit(puppet);
	await_exit(id);
}

#define EXPECT_FLAG(flag, sample) EXPECT_NE(0U, (sample).flags &(flag))
#define EXPECT_NO_FLAG(flag, sample) EXPECT_EQ(0U, (sample).flags &(flag))

/* The sample has @count huge pages of 2 MiB, and else only the puppet's own. */
#define EXPECT_HUGE_PAGES(count, sample)                             \
	do {                                                         \
		const struct wset_sample __huge = (sample);          \
		const uint64_t spanned = HUGE_PAGE / PAGE * (count); \
                                                                     \
		EXPECT_EQ(spanned, __huge.huge_pages);               \
		EXPECT_EQ(WSET_KIND_BOUND, __huge.pages.kind);       \
		EXPECT_BETWEEN(spanned, spanned + OWN_PAGES,         \
			       __huge.pages.value);                  \
		EXPECT_EQ(__huge.pages.value, __huge.pages.high);    \
		EXPECT_EQ(__huge.pages.value - spanned + (count),    \
			  __huge.pages.low);                         \
	} while (0)

#endif /* SELFTESTS_MEASURE_H */
