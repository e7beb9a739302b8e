/* SPDX-License-Identifier: GPL-2.0 */
/* A seeded generator, one per thread. */
#ifndef HARDEN_RANDOM_H
#define HARDEN_RANDOM_H

#include <stdbool.h>
#include <stdint.h>

#include "lib/util.h"

#define random_of(array) ((array)[random_below(ARRAY_SIZE(array))])

/* Threads that share a @seed take different values of @stream. */
void random_seed(uint32_t seed, uint16_t stream);
uint64_t random_u64(void);
uint64_t random_below(uint64_t limit);
bool one_in(uint64_t n);

#endif /* HARDEN_RANDOM_H */
