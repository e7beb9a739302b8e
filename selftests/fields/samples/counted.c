// SPDX-License-Identifier: GPL-2.0
/* Part of a program or a library, in C or C++. */
#include <stdbool.h>

struct pair {
	long hot;
	bool cold;
	struct pair *next;
};

void count(long times) __asm__("count");

void count(long times)
{
	volatile struct pair pair;

	pair.cold = true;
	while (times--)
		pair.hot = times;
}
