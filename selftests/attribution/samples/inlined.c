// SPDX-License-Identifier: GPL-2.0
/* symbols.sh finds the lines that it expects by their comments. */
#include <stdlib.h>

static void *volatile kept;

static inline __attribute__((always_inline)) void innermost(void)
{
	kept = malloc(1234567); /* in innermost */
}

static inline __attribute__((always_inline)) void middle(void)
{
	innermost(); /* in middle */
}

static __attribute__((noinline)) void host(void)
{
	middle(); /* in host */
}

int main(void)
{
	host(); /* in main */
	return 0;
}
