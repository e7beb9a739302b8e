// SPDX-License-Identifier: GPL-2.0
#include "table.h"

static __thread struct twin {
	int x, y, z;
} twin;

void second_part(struct skewed *skewed)
{
	for (int i = 0; i < 1024; i++)
		skewed->often = i;
	twin.x = 1;
	twin.y = 2;
}
