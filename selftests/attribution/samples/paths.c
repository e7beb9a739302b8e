// SPDX-License-Identifier: GPL-2.0
/*
 * paths MIB [FIFO]: three call paths allocate and fill that much each, in a window
 * of its own. Four more windows then touch all, a quarter and none of it. With a
 * FIFO, it fills one more block, says "ready", and waits for a writer first.
 */
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>

#include "wset.h"

#define PAGE 4096
#define LOOPS 4
#define GLOBAL_BYTES (256 * PAGE)
#define THREAD_BYTES (128 * PAGE)
#define KEEP_FRAME __attribute__((noipa, optimize("no-optimize-sibling-calls")))

static char hot_global[GLOBAL_BYTES] __attribute__((aligned(PAGE)));
static char cold_global[GLOBAL_BYTES] __attribute__((aligned(PAGE)));
static size_t size;

static KEEP_FRAME void touch(volatile char *memory, size_t bytes)
{
	for (size_t at = 0; at < bytes; at += PAGE)
		memory[at] = 1;
}

/* Aligned, so that the answers are exact to the byte. */
static KEEP_FRAME char *make(void)
{
	char *memory = aligned_alloc(PAGE, size);

	if (!memory)
		abort();
	touch(memory, size);
	return memory;
}

static KEEP_FRAME char *path_all(void)
{
	return make();
}

static KEEP_FRAME char *path_quarter(void)
{
	return make();
}

static KEEP_FRAME char *path_none(void)
{
	return make();
}

static void *use_stack(void *unused)
{
	char buffer[THREAD_BYTES];

	touch(buffer, sizeof(buffer));
	return unused;
}

static void await_recorder(const char *fifo)
{
	make();
	puts("ready");
	fflush(stdout);
	if (open(fifo, O_RDONLY) < 0)
		abort();
}

int main(int argc, char **argv)
{
	char *all, *quarter;
	pthread_t thread;

	if (argc < 2 || prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0))
		return 2;
	size = strtoul(argv[1], NULL, 10) << 20;
	if (argc > 2)
		await_recorder(argv[2]);
	all = path_all();
	quarter = path_quarter();
	path_none();
	touch(cold_global, GLOBAL_BYTES);
	pthread_create(&thread, NULL, use_stack, NULL);
	pthread_join(thread, NULL);
	wset_tick();
	for (int i = 0; i < LOOPS; i++) {
		touch(all, size);
		touch(quarter, size / 4);
		touch(hot_global, GLOBAL_BYTES);
		wset_tick();
	}
	return 0;
}
