// SPDX-License-Identifier: GPL-2.0
/*
 * workload MIB exit STATUS | workload MIB raise SIGNAL | workload MIB wait
 *
 * Writes to that much fresh memory, unmaps it, prints "ready", and ends so.
 */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	int number = argc > 3 ? atoi(argv[3]) : 0;
	size_t size = argc > 2 ? (size_t)atoi(argv[1]) << 20 : 0;
	volatile char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
				     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		abort();
	madvise((void *)memory, size, MADV_NOHUGEPAGE);
	for (size_t offset = 0; offset < size; offset += 4096)
		memory[offset] = 1;
	munmap((void *)memory, size);
	if (write(STDOUT_FILENO, "ready\n", 6) != 6)
		abort();
	if (!strcmp(argv[2], "raise"))
		raise(number);
	while (!strcmp(argv[2], "wait"))
		pause();
	return number;
}
