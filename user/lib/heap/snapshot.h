/* SPDX-License-Identifier: GPL-2.0 */
/* Unwinds, with libdw, a copy of a thread's registers and of its stack's top. */
#ifndef WSET_LIB_HEAP_SNAPSHOT_H
#define WSET_LIB_HEAP_SNAPSHOT_H

#include "lib/heap/stack_store.h"
#include "lib/recording/spaces.h"
#include "lib/symbols/generated.h"

/* As DWARF numbers them for x86-64. */
#define WSET_REGISTER_SP 7
#define WSET_REGISTER_PC 16
#define WSET_REGISTERS 17

struct wset_snapshot {
	uint64_t time_ns;
	uint64_t registers[WSET_REGISTERS];
	const uint8_t *stack; /* from the stack pointer up */
	size_t stack_size;
};

/* A return address, and where in a snapshot's stack it lay. */
struct wset_link {
	uint64_t offset, value;
};

struct wset_unwound {
	struct wset_stack stack; /* addresses inside instructions */
	unsigned int link_count;
	struct wset_link links[WSET_STACK_DEPTH];
};

/* It is for one address space, and holds its objects open. */
struct wset_unwinder;

struct wset_unwinder *wset_unwinder_new(const struct wset_space *space,
					struct wset_generated *generated);
void wset_unwinder_free(struct wset_unwinder *unwinder);

/* Gives one frame at least. */
void wset_unwind(struct wset_unwinder *unwinder,
		 const struct wset_snapshot *snapshot,
		 struct wset_unwound *unwound);

#endif /* WSET_LIB_HEAP_SNAPSHOT_H */
