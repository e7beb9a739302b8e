/* SPDX-License-Identifier: GPL-2.0 */
/* Which fields a statement uses. */
#ifndef WSET_GCC_USES_H
#define WSET_GCC_USES_H

#include "gcc.h"

/* How much to add to each counter, by its offset. */
typedef std::map<long, long> increments_t;
/* The temporaries of a function that point at a field, and that field. */
typedef std::map<tree, tree> pointers_t;

/* Call it for the statements of a function in their order. */
void uses_collect(gimple *statement, pointers_t *pointers,
		  increments_t *increments);

#endif /* WSET_GCC_USES_H */
