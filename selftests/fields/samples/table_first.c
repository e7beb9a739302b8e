// SPDX-License-Identifier: GPL-2.0
#include "table.h"

static struct twin {
	int used, unused;
} twin;

void first_part(struct skewed *skewed)
{
	for (int i = 0; i < 1024; i++)
		skewed->often = i;
	twin.used++;
}
