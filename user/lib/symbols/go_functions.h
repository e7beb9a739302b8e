/* SPDX-License-Identifier: GPL-2.0 */
/* The names that a Go program keeps for its tracebacks, even when it is stripped. */
#ifndef WSET_LIB_SYMBOLS_GO_FUNCTIONS_H
#define WSET_LIB_SYMBOLS_GO_FUNCTIONS_H

#include "lib/symbols/object.h"

/* Adds a span for each function, if Go 1.18 or later built @elf. The data are names. */
void wset_go_functions_read(GArray *spans, Elf *elf);

#endif /* WSET_LIB_SYMBOLS_GO_FUNCTIONS_H */
