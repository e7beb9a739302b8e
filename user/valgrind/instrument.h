/* SPDX-License-Identifier: GPL-2.0 */
#ifndef WSET_VALGRIND_INSTRUMENT_H
#define WSET_VALGRIND_INSTRUMENT_H

#include "pub_tool_basics.h"
#include "pub_tool_tooliface.h"

/* Returns a copy of a flat superblock, with hints before its accesses. */
IRSB *instrument_block(const IRSB *in);

#endif /* WSET_VALGRIND_INSTRUMENT_H */
