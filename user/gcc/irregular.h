/* SPDX-License-Identifier: GPL-2.0 */
/* Instructions whose bytes are known only when they run. */
#ifndef WSET_GCC_IRREGULAR_H
#define WSET_GCC_IRREGULAR_H

#include "emit.h"

/*
 * If @mem is the operand of a rep prefix, a gather, a scatter or a masked move,
 * hint what that will access and return true.
 */
bool irregular_hint(const struct site *site, rtx mem);

#endif /* WSET_GCC_IRREGULAR_H */
