// SPDX-License-Identifier: GPL-2.0
/* Built twice, with the same addresses but another NAME and size of frame. */
#include <stdlib.h>

#include "subject.h"

static KEPT void NAME(size_t size)
{
	char ballast[BALLAST];

	USE(ballast);
	USE(malloc(size));
}

void enter(size_t size)
{
	NAME(size);
	USE(size);
}
