// SPDX-License-Identifier: GPL-2.0
/*
 * crew loop       loops over 64 MiB
 * crew shared     4 workers read one shared 128 MiB, and write 16 MiB each
 * crew inherited  the same, but the 128 MiB are private and come through fork
 * crew named      for each line of input: writes an array of 4 MiB and a new
 *                 mapping of 8 MiB, then prints a line
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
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

static void serve_lines(void)
{
	char line[8];

	do {
		puts("ready");
		fflush(stdout);
		if (!fgets(line, sizeof(line), stdin))
			return;
		crew_write(crew_table, sizeof(crew_table));
		crew_write(map(8 * MIB, MAP_PRIVATE), 8 * MIB);
	} while (true);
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
		serve_lines();
	} else {
		return EXIT_FAILURE;
	}
	return EXIT_SUCCESS;
}
