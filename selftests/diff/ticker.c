// SPDX-License-Identifier: GPL-2.0
/*
 * ticker PAGES [forked|waiting]: gives up any privilege, and for i from 1 to 8
 * touches i * PAGES pages and then calls wset_tick(). It may do so in a child,
 * or after a byte on its standard input.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "wset.h"

#define NOBODY 65534
#define PAGE 4096
#define WINDOWS 8

int main(int argc, char **argv)
{
	size_t pages = strtoul(argv[1], NULL, 10),
	       size = WINDOWS * pages * PAGE;
	const char *mode = argc > 2 ? argv[2] : "";
	volatile char *memory;
	int status;
	char go;

	if (!geteuid() && setuid(NOBODY))
		return EXIT_FAILURE;
	if (!strcmp(mode, "forked") && fork())
		return wait(&status) < 0 || status;
	if (!strcmp(mode, "waiting") && read(STDIN_FILENO, &go, 1) != 1)
		return EXIT_FAILURE;
	memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
		      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	madvise((void *)memory, size, MADV_NOHUGEPAGE);
	for (size_t i = 1; i <= WINDOWS; i++) {
		for (size_t page = 0; page < i * pages; page++)
			memory[page * PAGE] = 1;
		wset_tick();
	}
	return EXIT_SUCCESS;
}
