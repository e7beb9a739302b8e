// SPDX-License-Identifier: GPL-2.0
/* Accesses memory at each early moment. Exits with 0 if each one was hinted. */
#include <stdbool.h>

#include "uapi/wset_hints.h"

static struct {
	long value;
} __attribute__((aligned(64))) moments[4];

static bool is_hinted(const void *address)
{
	return *(volatile char *)(WSET_HINTS_SHADOW + ((unsigned long)address >>
						       WSET_HINTS_LINE_SHIFT));
}

static int chosen(void)
{
	return 0;
}

static int (*resolve(void))(void)
{
	moments[0].value = 1;
	return chosen;
}

int resolved(void) __attribute__((ifunc("resolve")));

static __attribute__((constructor(101))) void construct(void)
{
	moments[1].value = 1;
}

/* GCC writes a resolver for this. */
static __attribute__((target_clones("avx2", "default"))) void cloned(void)
{
	moments[2].value = 1;
}

int check_early(void)
{
	cloned();
	for (int i = 0; i < 3; i++)
		if (!is_hinted(&moments[i]) || !moments[i].value)
			return 1;
	return resolved() || is_hinted(&moments[3]);
}
