/* SPDX-License-Identifier: GPL-2.0 */
/* The structs that a source file uses, and the table that describes them. */
#ifndef WSET_GCC_LAYOUTS_H
#define WSET_GCC_LAYOUTS_H

#include "gcc.h"

#include "runtime/layouts.h"

/* Whether @field is a struct with no name, whose fields are its owner's. */
bool layouts_is_dissolved(tree field);

/* Where the counters of @field of @owner are, or -1 if it is not reported. */
long layouts_counters(tree owner, tree field);

/* Notes that the program has arrays of @type, which may be no struct. */
void layouts_note_indexed(tree type);

/* Defines the table of every struct that was asked about. */
tree layouts_define_table(void);

#endif /* WSET_GCC_LAYOUTS_H */
