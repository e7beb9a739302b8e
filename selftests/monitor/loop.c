// SPDX-License-Identifier: GPL-2.0
/* loop HOT COLD: fills that many MiB, prints "ready", and keeps writing the hot. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define PAGE 4096
#define REST_US 10000

static void touch(volatile char *memory, size_t size)
{
	for (size_t offset = 0; offset < size; offset += PAGE)
		memory[offset] = 1;
}

int main(int argc, char **argv)
{
	size_t hot = argc > 2 ? (size_t)atoi(argv[1]) << 20 : 0;
	size_t size = argc > 2 ? hot + ((size_t)atoi(argv[2]) << 20) : 0;
	char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		abort();
	madvise(memory, size, MADV_NOHUGEPAGE);
	touch(memory, size);
	puts("ready");
	fflush(stdout);
	for (;;) {
		touch(memory, hot);
		usleep(REST_US);
	}
}
