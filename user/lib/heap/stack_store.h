/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Holds each distinct call stack once, under ids that count up from 0. Frames
 * lie end to end in blocks; a full block is packed, and unpacked when read.
 */
#ifndef WSET_LIB_HEAP_STACK_STORE_H
#define WSET_LIB_HEAP_STACK_STORE_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define WSET_STACK_DEPTH 128
#define WSET_STACK_BLOCK_FRAMES (1U << 20)
#define WSET_NO_STACK UINT32_MAX

struct wset_stack_store;

/* In a recording, a frame is the number that lib/symbols gave its address. */
struct wset_stack {
	uint32_t depth;
	bool cut; /* its outer frames are missing */
	uint64_t frames[WSET_STACK_DEPTH]; /* innermost first */
};

struct wset_stack_sizes {
	uint64_t stacks, frames, blocks;
	uint64_t raw_blocks; /* not packed, wholly or in part */
	uint64_t raw_bytes; /* 8 a frame */
	uint64_t stored_bytes;
};

struct wset_stack_store *wset_stack_store_new(void);
void wset_stack_store_free(struct wset_stack_store *store);

/* Returns the id, or WSET_NO_STACK once ids have run out. */
uint32_t wset_stack_store_add(struct wset_stack_store *store,
			      const struct wset_stack *stack);
uint32_t wset_stack_store_count(const struct wset_stack_store *store);

/* Returns false if there is no such @id. */
bool wset_stack_store_get(struct wset_stack_store *store, uint32_t id,
			  struct wset_stack *stack);

/*
 * Appends to @out stacks that no earlier call has, packed. Returns false if
 * there were none; call it until then.
 */
bool wset_stack_store_export(struct wset_stack_store *store, GByteArray *out);

/*
 * Takes one export, in order, into a store that is never added to. Returns 0,
 * or -EBADMSG and leaves the store as it was.
 */
int wset_stack_store_import(struct wset_stack_store *store, const uint8_t *data,
			    size_t size);

struct wset_stack_sizes
wset_stack_store_sizes(const struct wset_stack_store *store);

#endif /* WSET_LIB_HEAP_STACK_STORE_H */
