/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the unwind tables say of one frame. They are read by a private copy of
 * libgcc's unwinder, which takes no lock, allocates nothing and makes no system
 * call. The program's own copy would take a lock once a JIT has registered code.
 */
#ifndef WSET_PRELOAD_FRAME_RULE_H
#define WSET_PRELOAD_FRAME_RULE_H

#include <stdbool.h>
#include <stdint.h>

struct frame {
	uintptr_t pc, sp, bp;
};

enum rule_kind {
	RULE_NO_TABLE,
	RULE_FROM_SP,
	RULE_FROM_BP,
	RULE_SIGNAL, /* the kernel's context is at the stack pointer */
	RULE_INTRICATE, /* only frame_step_intricate() can follow it */
	RULE_OUTERMOST,
	RULE_TRAMPOLINE, /* Python's: no table, and a frame of two words */
};

#define RULE_TOP_BITS 21
#define RULE_BP_BITS 8

/* In words. The frame's top is just above its return address. */
struct frame_rule {
	uint32_t kind : 3;
	uint32_t top : RULE_TOP_BITS; /* above the register that @kind names */
	uint32_t saved_bp : RULE_BP_BITS; /* below the top; 0 if it is kept */
};

/* Once, before the others. */
void frame_rules_start(void);

struct frame_rule frame_rule_at(uintptr_t instruction);

/* Goes to the caller. All frames inside @frame must have tables. */
bool frame_step_intricate(struct frame *frame);

#endif /* WSET_PRELOAD_FRAME_RULE_H */
