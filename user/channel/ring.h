/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where the preloaded library logs. Each process makes a ring in shared memory and
 * hands it over, so what it has logged outlives it.
 */
#ifndef WSET_CHANNEL_RING_H
#define WSET_CHANNEL_RING_H

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define RING_VERSION 2
#define RING_SLOTS (1U << 16)
#define RING_SLOT_WORDS 4
#define RING_STACK_DEPTH 128
#define RING_PATH_SIZE 4096
#define RING_CACHE_LINE 64

/* With the words of each. A key stands for a stack that was sent before. */
enum ring_kind {
	RING_SKIP, /* a call that failed, or the rest of a longer record */
	RING_ALLOC, /* time, address, size, key */
	RING_FREE, /* time, address */
	RING_MAP, /* time, address, size, key */
	RING_UNMAP, /* time, address, size */
	RING_STACK, /* key, cut, return addresses */
	RING_OBJECT, /* start, end, load bias, path with a NUL */
};

#define RING_STACK_HEAD 2
#define RING_OBJECT_HEAD 3
#define RING_MAX_WORDS (RING_OBJECT_HEAD + RING_PATH_SIZE / sizeof(uint64_t))

struct ring_slot {
	_Atomic uint32_t filled; /* its position plus 1, stored last */
	uint16_t kind; /* enum ring_kind */
	uint16_t count; /* of words in the record that begins here */
	uint64_t words[RING_SLOT_WORDS];
};

/* What a process counts because it cannot log it. */
enum ring_gap {
	RING_GAP_SANDBOX, /* descendants forked under a seccomp filter */
	RING_GAP_BYPASS, /* libraries that will not call the wrappers */
	RING_GAP_UNHEARD, /* descendants that could not reach the recorder */
	RING_GAP_OWN_MALLOC, /* 1 if the program has a malloc ahead of the wrappers */
	RING_GAPS
};

struct ring {
	uint32_t version;
	uint32_t misplaced; /* it lies where the module counts it */
	uint64_t id, parent_id; /* the latter is 0 after an exec */
	uint64_t start_ns;
	uint64_t made_ns; /* by its own clock; after a fork, @start_ns is the parent's */

	/* The recorder's. Positions count slots, and never wrap. */
	_Alignas(RING_CACHE_LINE) _Atomic uint64_t tail;
	_Atomic uint32_t closed; /* nobody will read any more */

	_Alignas(RING_CACHE_LINE) _Atomic uint64_t head;
	_Atomic uint64_t lost;
	_Atomic uint32_t gaps[RING_GAPS];

	_Alignas(RING_CACHE_LINE) struct ring_slot slots[RING_SLOTS];
};

static inline unsigned int ring_slots_for(unsigned int words)
{
	return words ? (words + RING_SLOT_WORDS - 1) / RING_SLOT_WORDS : 1;
}

#endif /* WSET_CHANNEL_RING_H */
