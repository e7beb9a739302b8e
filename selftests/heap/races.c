// SPDX-License-Identifier: GPL-2.0
/*
 * The runtime and the reader of its ring, under TSan, which fails the test if it
 * sees a race. Both use one mapping of the ring, or TSan could not relate them.
 */
#include <dlfcn.h>
#include <pthread.h>
#include <sys/mman.h>

#include "common/check.h"
#include "kselftest_harness.h"
#include "lib/channel/listener.h"
#include "lib/heap/ring_reader.h"
#include "preload/events.h"
#include "preload/preload.h"
#include "preload/session.h"
#include "subject.h"

#define ROUNDS 150
#define FREES 200 /* a round; cheap, and all of them fill the ring twice */
#define RARE_EVERY 50

typeof(malloc) wrapped_malloc;
typeof(realloc) wrapped_realloc;
typeof(free) wrapped_free;
typeof(mmap) wrapped_mmap;
typeof(munmap) wrapped_munmap;
typeof(dlclose) wrapped_dlclose;

static struct wset_channel listener;
static atomic_int working = THREADS;

const char *__tsan_default_options(void)
{
	return "halt_on_error=1:atexit_sleep_ms=0";
}

void sizes_allocation(enum allocator_call call G_GNUC_UNUSED,
		      size_t size G_GNUC_UNUSED,
		      const void *caller G_GNUC_UNUSED)
{
}

/* Ahead of the runtime's own constructor. */
static __attribute__((constructor(101))) void listen_early(void)
{
	if (!wset_channel_offer_rings(&listener))
		wset_channel_export(&listener);
}

static void fork_and_allocate(void)
{
	pid_t child = fork();
	int status;

	if (!child)
		_exit(!wrapped_malloc(1));
	if (waitpid(child, &status, 0) != child || status)
		fatal("a child failed");
}

static void *work(void *is_first)
{
	static void *_Atomic shelf;

	for (int i = 0; i < ROUNDS; i++) {
		void *memory = wrapped_realloc(wrapped_malloc(24), 100);

		wrapped_free(atomic_exchange(&shelf, memory));
		wrapped_munmap(wrapped_mmap(NULL, PAGE, PROT_NONE,
					    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
			       PAGE);
		for (int j = 0; j < FREES; j++)
			event_free(&shelf);
		if (is_first && !(i % RARE_EVERY)) {
			wrapped_dlclose(dlopen(TOP "/selftests/heap/small.so",
					       RTLD_NOW));
			fork_and_allocate();
		}
	}
	working--;
	return NULL;
}

static void count(enum ring_kind kind, const uint64_t *words G_GNUC_UNUSED,
		  unsigned int size G_GNUC_UNUSED, void *counts)
{
	((size_t *)counts)[kind]++;
}

FIXTURE(ring)
{
	struct wset_ring_reader reader;
};

FIXTURE_SETUP(ring)
{
	ASSERT_NE(NULL, session_get());
	self->reader.ring = session_get()->channel.ring;
}

FIXTURE_TEARDOWN(ring)
{
	wset_channel_close(&listener);
}

TEST_F_TIMEOUT(ring, threads_share_it_without_a_race, TEST_SECONDS)
{
	size_t counts[RING_OBJECT + 1] = { 0 };
	pthread_t threads[THREADS];
	bool last = false;

	for (int i = 0; i < THREADS; i++)
		ASSERT_EQ(0, pthread_create(&threads[i], NULL, work,
					    i ? NULL : threads));
	while (!last) {
		last = !working;
		wset_ring_drain(&self->reader, 1, last, count, counts);
		sleep_ns(MSEC);
	}
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	EXPECT_EQ(2U * THREADS * ROUNDS, counts[RING_ALLOC]);
	EXPECT_EQ((2U + FREES) * THREADS * ROUNDS - 1, counts[RING_FREE]);
	EXPECT_EQ(THREADS * ROUNDS, counts[RING_MAP]);
	EXPECT_EQ(THREADS * ROUNDS, counts[RING_UNMAP]);
	EXPECT_EQ(0U, self->reader.skipped + self->reader.ring->lost);
}

TEST_HARNESS_MAIN
