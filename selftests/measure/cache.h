/* SPDX-License-Identifier: GPL-2.0 */
/* What the tests of the page cache share. */
#ifndef SELFTESTS_CACHE_H
#define SELFTESTS_CACHE_H

#include <fcntl.h>

#include "measure.h"

#define NO_READ_TRACEPOINT "reads of the page cache are seen from Linux 6.12"

static inline bool cache_is_seen(void)
{
	uint64_t id = track_manual(getpid(), .options = WSET_OPT_OWNED);
	bool seen = total_of(id).has_cache;

	untrack(id);
	return seen;
}

static inline void run_if_seen(TEST_PARAMETERS, void (*test)(TEST_PARAMETERS))
{
	if (!cache_is_seen())
		SKIP(return, NO_READ_TRACEPOINT);
	test(_metadata, puppet);
}

/* As TEST_PUPPET(), where the page cache is seen. */
#define TEST_CACHE(name)                                     \
	static void name(TEST_PARAMETERS);                   \
	TEST_F_TIMEOUT(wset, name, TEST_SECONDS)             \
	{                                                    \
		run_if_seen(_metadata, &self->puppet, name); \
	}                                                    \
	static void name(TEST_PARAMETERS)

#define EXPECT_CACHE(count, sample) EXPECT_EXACT(count, 0, (sample).cache)
#define EXPECT_WRITTEN(count, sample) EXPECT_EXACT(count, 0, (sample).written)

/* Holes are read through the page cache too, and need no disk. */
static inline int sparse_file(size_t size)
{
	int fd = scratch_file(0);

	if (ftruncate(fd, (off_t)size))
		fatal("cannot size a file: %m");
	return fd;
}

static inline long step_pread(const unsigned long *arg)
{
	static char buffer[256 * KIB];
	size_t chunk = arg[3] < sizeof(buffer) ? arg[3] : sizeof(buffer);

	for (size_t done = 0; done < arg[2]; done += chunk)
		if (pread((int)arg[0], buffer, chunk, (off_t)(arg[1] + done)) <
		    0)
			return -errno;
	return 0;
}

/* @fd is the puppet's. */
static inline void puppet_pread(struct puppet *puppet, int fd, size_t offset,
				size_t size)
{
	puppet_succeeded(puppet_run(puppet, step_pread, fd, offset, size, size),
			 "pread");
}

#endif /* SELFTESTS_CACHE_H */
