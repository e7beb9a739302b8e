/* SPDX-License-Identifier: GPL-2.0 */
/* Adds the code that counts the uses of fields. */
#ifndef WSET_GCC_COUNT_H
#define WSET_GCC_COUNT_H

#include "gcc.h"

/* In every function of the source file. */
void count_fields(void);
/* Whether @insn is such code. */
bool count_is_counting(const rtx_insn *insn);

#endif /* WSET_GCC_COUNT_H */
