// SPDX-License-Identifier: GPL-2.0
/* archive SECONDS: builds 32 MiB that it never reads, and loops over 8 MiB. */
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define ARCHIVE_BYTES (32 << 20)
#define HOT_BYTES (8 << 20)
#define PAGE_BYTES 4096

static void *volatile archive;

/* Every page is first touched inside libc. */
static __attribute__((noinline)) void load_archive(void)
{
	archive = malloc(ARCHIVE_BYTES);
	archive = memset(archive, 1, ARCHIVE_BYTES);
}

static __attribute__((noinline)) void serve(time_t until)
{
	static volatile char hot[HOT_BYTES];

	do {
		for (size_t offset = 0; offset < sizeof(hot);
		     offset += PAGE_BYTES)
			hot[offset]++;
	} while (time(NULL) < until);
}

int main(int argc, char **argv)
{
	load_archive();
	serve(time(NULL) + (argc > 1 ? strtol(argv[1], NULL, 10) : 0));
	return 0;
}
