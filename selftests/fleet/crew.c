// SPDX-License-Identifier: GPL-2.0
/*
 * crew loop       loops over 64 MiB
 * crew shared     4 workers read one shared 128 MiB, and write 16 MiB each
 * crew inherited  the same, but the 128 MiB are private and come through fork
 * crew named      for each line of input: writes an array of 4 MiB and a new
 *                 mapping of 8 MiB, then prints a line
 *
 * These loop over 8 MiB for a second at each line of input, and answer with one:
 *
 * crew spike         has needed 96 MiB to start
 * crew lazy          has filled 88 MiB more, and freed each MiB with MADV_FREE
 * crew lazy-at-once  the same, but freed them only when all were filled
 * crew hugetlb       has 32 MiB of hugetlb pages too
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "common/check.h"

#define WORKERS 4
#define COMMON_BYTES (128 * MIB)

static volatile char crew_table[4 * MIB] __attribute__((aligned(PAGE)));

static volatile char *map(size_t size, int sharing)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
			    sharing | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		abort();
	return memory;
}

static __attribute__((noipa)) void crew_write(volatile char *memory,
					      size_t size)
{
	for (size_t at = 0; at < size; at += PAGE)
		memory[at] = 1;
}

static void work(const volatile char *common)
{
	for (size_t at = 0; at < COMMON_BYTES; at += PAGE)
		if (common[at] != 1)
			abort();
	crew_write(map(16 * MIB, MAP_PRIVATE), 16 * MIB);
}

static void lead_workers(int sharing)
{
	volatile char *common = map(COMMON_BYTES, sharing);
	int status;

	crew_write(common, COMMON_BYTES);
	for (int i = 0; i < WORKERS; i++)
		if (!fork()) {
			work(common);
			_exit(0);
		}
	for (int i = 0; i < WORKERS; i++)
		if (wait(&status) < 0 || status)
			abort();
}

static void serve_lines(void (*serve)(void))
{
	char line[8];

	do {
		puts("ready");
		fflush(stdout);
		if (!fgets(line, sizeof(line), stdin))
			return;
		serve();
	} while (true);
}

static void write_named(void)
{
	crew_write(crew_table, sizeof(crew_table));
	crew_write(map(8 * MIB, MAP_PRIVATE), 8 * MIB);
}

static void loop_for_a_second(void)
{
	static volatile char *hot;
	clock_t end = clock() + CLOCKS_PER_SEC;

	hot = hot ?: map(8 * MIB, MAP_PRIVATE);
	while (clock() < end)
		crew_write(hot, 8 * MIB);
}

static void serve_after_freeing(size_t size, size_t piece, int advice)
{
	volatile char *memory = map(size, MAP_PRIVATE);

	for (size_t at = 0; at < size; at += piece) {
		crew_write(memory + at, piece);
		if (madvise((void *)(memory + at), piece, advice))
			abort();
	}
	serve_lines(loop_for_a_second);
}

int main(int argc, char **argv)
{
	const char *job = argc > 1 ? argv[1] : "";

	/* A huge page's one bit would make each figure a bound. */
	prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
	if (!strcmp(job, "loop")) {
		volatile char *memory = map(64 * MIB, MAP_PRIVATE);

		for (int pass = 0; pass < 3; pass++)
			crew_write(memory, 64 * MIB);
	} else if (!strcmp(job, "shared")) {
		lead_workers(MAP_SHARED);
	} else if (!strcmp(job, "inherited")) {
		lead_workers(MAP_PRIVATE);
	} else if (!strcmp(job, "named")) {
		serve_lines(write_named);
	} else if (!strcmp(job, "spike")) {
		serve_after_freeing(96 * MIB, 96 * MIB, MADV_DONTNEED);
	} else if (!strcmp(job, "lazy")) {
		serve_after_freeing(88 * MIB, MIB, MADV_FREE);
	} else if (!strcmp(job, "lazy-at-once")) {
		serve_after_freeing(88 * MIB, 88 * MIB, MADV_FREE);
	} else if (!strcmp(job, "hugetlb")) {
		crew_write(map(32 * MIB, MAP_PRIVATE | MAP_HUGETLB), 32 * MIB);
		serve_lines(loop_for_a_second);
	} else {
		return EXIT_FAILURE;
	}
	return EXIT_SUCCESS;
}
