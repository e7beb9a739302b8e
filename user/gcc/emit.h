/* SPDX-License-Identifier: GPL-2.0 */
/* The instructions that store hints. */
#ifndef WSET_GCC_EMIT_H
#define WSET_GCC_EMIT_H

#include "gcc.h"

/* Where hints go: just before @insn. */
struct site {
	rtx_insn *insn;
	bool keep_flags; /* the condition codes are live there */
};

/* An asm template in AT&T syntax, made fit for -masm=intel if need be. */
const char *in_units_dialect(const char *text);

/* These return a new register, which the hint_*() functions then use up. */
rtx emit_value(const struct site *site, rtx value);
rtx emit_address(const struct site *site, rtx mem, long offset);

void emit_store(const struct site *site, rtx mem, rtx value);

void hint_byte(const struct site *site, rtx address);
/* @size is a power of two, and @address is probably a multiple of it. */
void hint_likely_aligned(const struct site *site, rtx address, long size);
/* Hint from @start up to @end, if @mask is NULL or has bit number @bit set. */
void hint_range(const struct site *site, rtx start, rtx end, rtx mask, int bit);

#endif /* WSET_GCC_EMIT_H */
