// SPDX-License-Identifier: GPL-2.0
/* phased FILLED HOT PASSES: fills so many KiB, and then loops over the first HOT. */
#include <stdlib.h>
#include <sys/mman.h>

#define PAGE_KIB 4

static __attribute__((noinline)) void touch(volatile char *memory, long kib)
{
	for (long at = 0; at < kib; at += PAGE_KIB)
		memory[at << 10]++;
}

int main(int argc, char **argv)
{
	long filled = argc == 4 ? atol(argv[1]) : 0;
	char *memory = mmap(NULL, filled << 10, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		return 2;
	madvise(memory, filled << 10, MADV_NOHUGEPAGE);
	touch(memory, filled);
	/* It allocates too, so that --stacks has work to do. */
	for (long pass = atol(argv[3]); pass > 0; pass--) {
		char *volatile block = malloc(100);

		touch(memory, atol(argv[2]));
		free(block);
	}
	return 0;
}
