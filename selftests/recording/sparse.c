// SPDX-License-Identifier: GPL-2.0
/* Loops over one page in 32 of 64 MiB, in huge pages if it can, until it is killed. */
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/check.h"

#define BYTES (64 * MIB)
#define PAUSE_US 2000

int main(void)
{
	char *area = mmap(NULL, BYTES + HUGE_PAGE, PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	volatile char *start = area + -(unsigned long)area % HUGE_PAGE;

	if (area == MAP_FAILED || madvise((void *)start, BYTES, MADV_HUGEPAGE))
		fatal("cannot map huge pages: %m");
	for (int pass = 0;; pass++) {
		for (size_t at = 0; at < BYTES; at += 32 * PAGE)
			start[at] = 1;
		if (!pass && (puts("ready") < 0 || fflush(stdout)))
			fatal("cannot write: %m");
		usleep(PAUSE_US);
	}
}
