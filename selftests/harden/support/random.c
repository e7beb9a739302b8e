// SPDX-License-Identifier: GPL-2.0
#include "random.h"

#include <stdlib.h>

static __thread unsigned short state[3];

void random_seed(uint32_t seed, uint16_t stream)
{
	state[0] = stream;
	state[1] = (uint16_t)seed;
	state[2] = seed >> 16;
}

uint64_t random_u64(void)
{
	uint64_t low = (uint32_t)jrand48(state);

	return low | (uint64_t)jrand48(state) << 32;
}

/* The generator's lowest bits have short periods, so they are left out. */
uint64_t random_below(uint64_t limit)
{
	return (random_u64() >> 16) % limit;
}

bool one_in(uint64_t n)
{
	return !random_below(n);
}
