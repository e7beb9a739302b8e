/* SPDX-License-Identifier: GPL-2.0 */
/* The sizes and numbers in the actor's steps. */
#ifndef SELFTESTS_RECORDING_ACTOR_H
#define SELFTESTS_RECORDING_ACTOR_H

#include "common/check.h"

#define ACTOR_FILLED (8 * MIB)
#define ACTOR_HOT (2 * MIB)
#define ACTOR_MOVED 0x500000000000UL
/* More mappings than the rings of two CPUs hold. */
#define ACTOR_FLOOD 12000
#define ACTOR_FAILURE 7

#endif /* SELFTESTS_RECORDING_ACTOR_H */
