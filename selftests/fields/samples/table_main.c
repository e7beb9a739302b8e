// SPDX-License-Identifier: GPL-2.0
/* With its two parts, this makes structs whose counts and ratios are known. */
#include <stdlib.h>

#include "table.h"

static struct nest nest;

int main(void)
{
	struct lopsided *lopsided = malloc(sizeof(*lopsided));
	struct skewed skewed;
	struct twin {
		long used, unused;
	} twin;

	nest.inner.x = 1;
	nest.inner.y = 2;
	nest.choice.narrow = 3;
	nest.choice.wide = 4;
	nest.text[2] = 5;
	skewed.once = 6;
	first_part(&skewed);
	second_part(&skewed);
	lopsided->once = 7;
	for (int i = 0; i < 1 << 21; i++)
		lopsided->often = i;
	twin.used = 8;
	return 0;
}
