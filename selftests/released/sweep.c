// SPDX-License-Identifier: GPL-2.0
/*
 * For each number on its input: writes to 4 lines in each of that many pages,
 * calls wset_tick(), and prints the number.
 */
#include <stdio.h>
#include <sys/prctl.h>

#include "wset.h"

#define PAGE 4096
#define PAGES 2048
#define LINES 4

static volatile char memory[PAGES][PAGE] __attribute__((aligned(PAGE)));

int main(void)
{
	unsigned int pages;

	if (prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0))
		return 2;
	while (scanf("%u", &pages) == 1 && pages <= PAGES) {
		for (unsigned int page = 0; page < pages; page++)
			for (int line = 0; line < LINES; line++)
				memory[page][line * (PAGE / LINES)] = 1;
		wset_tick();
		printf("%u\n", pages);
		fflush(stdout);
	}
	return !feof(stdin);
}
