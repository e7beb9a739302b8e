/* SPDX-License-Identifier: GPL-2.0 */
/* Ties compiled code to the runtime. */
#ifndef WSET_GCC_LINKAGE_H
#define WSET_GCC_LINKAGE_H

#include "gcc.h"

bool linkage_is_resolver(tree function);
/* If the current function is an ifunc resolver, make it start the runtime. */
bool linkage_start_in_resolver(void);
/* Make a link without the runtime fail, where the program would crash. */
void linkage_require_runtime(void);
/* Point the unit's uses of memcpy, read and the like at their wrappers. */
void linkage_redirect_libc(void);

#endif /* WSET_GCC_LINKAGE_H */
