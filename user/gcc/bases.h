/* SPDX-License-Identifier: GPL-2.0 */
/* Which addresses are a constant distance apart, as registers change. */
#ifndef WSET_GCC_BASES_H
#define WSET_GCC_BASES_H

#include "gcc.h"

#include "runtime/merge.h"

#define MAX_BASES 32

/* @value is now @offset past the address that is numbered @number. */
struct base {
	rtx value;
	unsigned long number;
	long offset;
};

struct bases {
	struct base known[MAX_BASES];
	unsigned int count;
};

struct merge_access bases_locate(struct bases *bases, rtx mem);
void bases_step_over(struct bases *bases, rtx_insn *insn);
void bases_intersect(struct bases *bases, const struct bases *other);

#endif /* WSET_GCC_BASES_H */
